"""Writes the types that hold no others, refusing a value that would not read back equal."""

import enum
from collections.abc import Callable
from functools import cache
from typing import Any

from pydantic_core import SchemaValidator, ValidationError, to_jsonable_python

from substrax._spec.choices import choice_key
from substrax._spec.tree import Form, Node
from substrax.records import _jax_values, _json, _leaves
from substrax.records._errors import Refused, refuse
from substrax.records._hiding import shown
from substrax.typing import JsonValue

type Writer = Callable[[Any], JsonValue]

_TEXT_ERRORS = {
    Form.DATETIME: "datetime_type",
    Form.DATE: "date_type",
    Form.TIME: "time_type",
    Form.TIMEDELTA: "time_delta_type",
    Form.UUID: "uuid_type",
    Form.DECIMAL: "decimal_type",
    Form.PATH: "path_type",
}


def changed(value: object, read_back: object) -> Refused:
    return refuse(
        "round_trip", value, f"Input would read back as {shown(repr(read_back), 'another value')}"
    )


def wrong_class(value: object, expected: str, error_type: str = "is_instance_of") -> Refused:
    message = f"Input should be {expected}, not {type(value).__name__}"
    return refuse(error_type, value, message)


def _scalar(value: object) -> object:
    """The number in an array scalar. Any other value is returned for the caller to judge."""
    if isinstance(value, int | float | str) or not hasattr(value, "shape"):
        return value
    try:
        return _json.unboxed(value)
    except Refused as refused:
        if refused.lines[0]["type"].type == "traced_value":
            raise
        return value


def _write_none(value: object) -> None:
    if value is not None:
        raise refuse("none_required", value)


def _write_bool(value: object) -> bool:
    scalar = _scalar(value)
    if not isinstance(scalar, bool):
        raise refuse("bool_type", value)
    return scalar


def _write_int(value: object) -> int:
    scalar = _scalar(value)
    if isinstance(scalar, bool) or not isinstance(scalar, int):
        raise refuse("int_type", value)
    return int(scalar)


def _write_float(value: object) -> float:
    scalar = _scalar(value)
    if isinstance(scalar, float):
        return float(scalar)
    if isinstance(scalar, bool) or not isinstance(scalar, int):
        raise refuse("float_type", value)
    try:
        number = float(scalar)
    except OverflowError:
        raise refuse("float_type", value) from None
    if number != scalar:
        raise changed(value, number)
    return number


def _write_str(value: object) -> str:
    if not isinstance(value, str):
        raise refuse("string_type", value)
    return value if type(value) is str and value.isascii() else _json.checked_text(value)


@cache
def text_writer(form: Form) -> Writer:
    cls, error_type = _leaves.CLASSES[form], _TEXT_ERRORS[form]
    read = SchemaValidator(_leaves.SCHEMAS[form]()).validate_python
    spell: Callable[[Any], str] = str if form is Form.PATH else to_jsonable_python

    def write(value: object) -> str:
        if not isinstance(value, cls):
            raise wrong_class(value, cls.__name__, error_type)
        try:
            text = spell(value)
            read_back = read(text)
        except ValidationError as error:
            raise refuse(error.errors()[0]["type"], value, error.errors()[0]["msg"]) from None
        except ValueError as error:
            raise refuse(error_type, value, str(error)) from None
        # Text drops a zone's name and seconds, which matters in an hour that a zone repeats.
        if read_back != value:
            raise changed(value, read_back)
        return text

    return write


SCALAR_WRITERS: dict[Form, Writer] = {
    Form.NONE: _write_none,
    Form.BOOL: _write_bool,
    Form.INT: _write_int,
    Form.FLOAT: _write_float,
    Form.STR: _write_str,
    Form.DTYPE: _jax_values.write_dtype,
    Form.PARTITION: _jax_values.write_partition,
    Form.JSON: _json.copy_for_writing,
}


def choice_writer(node: Node) -> Writer:
    error_type, expected = _leaves.choice_error(node)
    members = [_leaves.member_of(choice) for choice in node.choices]
    by_identity = {
        id(member): choice.value
        for member, choice in zip(members, node.choices, strict=True)
        if choice.enum
    }
    plain = {choice_key(each.value): each.value for each in node.choices if not each.enum}
    if by_identity:
        expected = " or ".join(map(repr, members))
    read = SchemaValidator(_leaves.choice_schema(node)).isinstance_python

    def write(value: Any) -> JsonValue:
        if id(value) in by_identity:
            return by_identity[id(value)]
        key = (str, value) if type(value) is str else choice_key(_scalar(value))
        if key in plain:
            return plain[key]
        # A combination of flags, or a member that `_missing_` made.
        if isinstance(value, enum.Enum) and type(value) is node.source and read(value.value):
            return _json.copy_for_writing(value.value)
        raise refuse(error_type, value, expected=expected)

    return write
