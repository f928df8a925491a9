"""The values of an enum's members."""

import ast
import zlib
from types import EllipsisType

from substrax._analysis.classes.definitions import Class
from substrax._analysis.classes.inference import Inference
from substrax._analysis.classes.names import Definition, Scope
from substrax._analysis.classes.types import Kind
from substrax._spec.tree import Scalar


class NotJson(Exception):
    """A member's value is certainly no JSON scalar."""


class Unknown(Exception):
    """Not even the kind of a member's value is known."""


def values_of(cls: Class) -> dict[str, Scalar]:
    is_unread = not cls.mro and not cls.ancestry[0].startswith("enum.")
    if is_unread or cls.unknown_bases or cls.definer("__new__") or cls.definer("_ignore_"):
        raise Unknown
    values: dict[str, Scalar] = {}
    for owner in cls.mro[:1]:
        for name in owner.scope.bindings:
            member = owner.scope.own(name)
            if isinstance(member, Definition) and _is_member(name, member):
                value = _value(member.value, owner.scope, values, f"{cls.name}.{name}")
                values[name] = _automatic(cls, name, values) if value is ... else value
        if not values and owner.source.path.endswith(".pyi"):
            raise Unknown
    # A mixin converts the values.
    if cls.has_base("builtins.str"):
        return {name: str(value) for name, value in values.items()}
    if cls.has_base("builtins.float"):
        return dict.fromkeys(values, float("nan"))
    return values


def _is_member(name: str, member: Definition) -> bool:
    if name.startswith("__") or name[0] == name[-1] == "_":
        return False
    if not isinstance(member.node, ast.Assign | ast.AnnAssign) or not getattr(
        member.node, "value", 0
    ):
        return False
    wrappers = ("enum.nonmember", "builtins.property", "builtins.staticmethod")
    value = member.value
    return not isinstance(value, ast.Lambda) and not (
        value and member.scope.named(value) in wrappers
    )


def _automatic(cls: Class, name: str, earlier: dict[str, Scalar]) -> Scalar:
    if cls.definer("_generate_next_value_"):
        raise Unknown
    counted = [each for each in earlier.values() if isinstance(each, int)]
    return name.lower() if cls.has_base("enum.StrEnum") else max(counted, default=0) + 1


def _value(
    node: ast.expr | None, scope: Scope, earlier: dict[str, Scalar], unique: str
) -> Scalar | EllipsisType:
    """`...` for `auto()`. One that is only known by its kind equals no other."""
    match node:
        case ast.Constant(str() | int() | float() | None as value):
            return value
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)):
            return -number
        case ast.Name(name) if name in earlier:
            return earlier[name]
        case ast.BinOp(left, ast.BitOr() | ast.LShift() | ast.Pow() | ast.Mult()):
            is_whole = type(_value(left, scope, earlier, unique)) is int
            kind = "builtins.int" if is_whole else ""
        case ast.Call() if scope.named(node) == "enum.auto":
            return ...
        case _:
            found = Inference().infer(node, scope)
            if found.kind in (Kind.TUPLE, Kind.CLASS):
                raise NotJson
            kind = found.cls.ancestry[0] if found.cls and not found.is_a("enum.Enum") else ""
    stand_ins: dict[str, Scalar] = {
        "builtins.str": f"\0{unique}",
        "builtins.int": -(2**70) - zlib.crc32(unique.encode()),
        "builtins.float": float("nan"),
    }
    if kind not in stand_ins:
        raise Unknown if kind in ("", "builtins.bool") or kind.startswith("enum.") else NotJson
    return stand_ins[kind]
