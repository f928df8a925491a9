"""The annotations that have arguments, such as unions and tuples."""

from dataclasses import dataclass, field
from typing import TypeGuard

from substrax._analysis.domain.values import PYTHON_NONE, Abstract, Value


@dataclass(frozen=True, slots=True)
class Generic(Abstract):
    """A tuple, a list, a union, a `Literal` or a type variable, with its arguments."""

    form: str
    arguments: tuple[Value, ...]
    is_annotated: bool = field(default=False, compare=False)


def union(*members: Value) -> Generic:
    inside = [each.arguments if is_form(each, "Union") else (each,) for each in members]
    return Generic("Union", tuple(member for group in inside for member in group)[:64])


def is_form(value: Value, form: str) -> TypeGuard[Generic]:
    return isinstance(value, Generic) and value.form == form


def without_none(annotation: Value) -> Value:
    """`X` for `X | None`."""
    if not is_form(annotation, "Union"):
        return annotation
    others = [member for member in annotation.arguments if member != PYTHON_NONE]
    return others[0] if len(others) == 1 else Generic("Union", tuple(others))
