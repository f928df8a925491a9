"""The members of a project's enums, by which configs choose between kinds of layer."""

import ast
from dataclasses import dataclass

from substrax._analysis.domain import sizes, values
from substrax._analysis.domain.values import Constant, Name, Value
from substrax._analysis.interpreter.classes import Class

_PLAIN = [Name("enum.Enum")]
# The members of these are equal to their values.
_MIXED = (
    [Name("enum.IntEnum")],
    [Name("enum.StrEnum")],
    [Name("builtins.str"), *_PLAIN],
    [Name("builtins.int"), *_PLAIN],
)


@dataclass(frozen=True, slots=True)
class Member:
    cls: Class
    value: Value

    def __str__(self) -> str:
        raise TypeError("A class may give its members any text")


def _is_automatic(cls: Class, statement: ast.Assign) -> bool:
    call = statement.value
    frame = cls.members.frame()
    return isinstance(call, ast.Call) and frame.evaluate(call.func) == Name("enum.auto")


def _value_of(cls: Class, name: str, statement: ast.Assign) -> Value | None:
    if not _is_automatic(cls, statement):
        value = cls.members.get(name)
        return value if isinstance(value, Constant) or sizes.number_of(value) is not None else None
    if cls.bases == [Name("enum.StrEnum")]:
        return Constant(name.lower())
    assigned = [each for each in cls.node.body if isinstance(each, ast.Assign)]
    is_counted = Name("builtins.str") not in cls.bases
    is_counted = is_counted and all(_is_automatic(cls, each) for each in assigned)
    return sizes.exactly(assigned.index(statement) + 1) if is_counted else None


def member(cls: Class, name: str) -> Value | None:
    statement = cls.members.binding(name) if cls.bases in (_PLAIN, *_MIXED) else None
    has_hooks = any(each.startswith("_") for each in cls.members.bindings)
    if not isinstance(statement, ast.Assign) or has_hooks or statement not in cls.node.body:
        return None
    value = _value_of(cls, name, statement)
    return Constant(Member(cls, value)) if value and cls.bases == _PLAIN else value


def attribute(constant: values.Constant, name: str) -> Value | None:
    held = constant.value
    return held.value if isinstance(held, Member) and name == "value" else None
