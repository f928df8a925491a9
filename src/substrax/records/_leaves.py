"""The core schemas of the types that hold no others: scalars, text and choices.

They take parsed JSON, and accept what pydantic's strict JSON mode accepts of the same text.
"""

import contextlib
import datetime
import decimal
import pathlib
import uuid
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from pydantic_core import PydanticKnownError, SchemaValidator
from pydantic_core import core_schema as cs

from substrax._spec.choices import choice_key, has_fallback
from substrax._spec.tree import Choice, Form, Node
from substrax.records import _jax_values, _json
from substrax.records._errors import Refused, invalid

type Schema = Any

CLASSES: dict[Form, type] = {
    Form.NONE: type(None),
    Form.BOOL: bool,
    Form.INT: int,
    Form.FLOAT: float,
    Form.STR: str,
    Form.DATETIME: datetime.datetime,
    Form.DATE: datetime.date,
    Form.TIME: datetime.time,
    Form.TIMEDELTA: datetime.timedelta,
    Form.UUID: uuid.UUID,
    Form.DECIMAL: decimal.Decimal,
    Form.PATH: pathlib.Path,
    Form.LIST: list,
    Form.TUPLE: tuple,
    Form.FIXED_TUPLE: tuple,
    Form.SET: set,
    Form.FROZENSET: frozenset,
    Form.MAPPING: dict,
}


def failing_as(error_type: str, schema: Schema, **context: Any) -> Schema:
    return cs.custom_error_schema(schema, error_type, custom_error_context=context or None)


def guarded(
    classes: type | tuple[type, ...], error_type: str, schema: Schema, **context: Any
) -> Schema:
    """Lax schemas take more than JSON has, such as a set for a tuple, so the class comes first."""
    return cs.chain_schema(
        [failing_as(error_type, cs.is_instance_schema(classes), **context), schema]
    )


def function(validate: Callable[[Any], Any]) -> Schema:
    return cs.no_info_plain_validator_function(validate)


def _string() -> Schema:
    # Any constraint makes pydantic-core decode the text, and so refuse a lone surrogate.
    return cs.str_schema(strict=True, min_length=0)


def _parsed(schema: Schema, type_error: str, *checks: Schema) -> Schema:
    parse = partial(SchemaValidator(schema).validate_strings, strict=True)
    return guarded(str, type_error, cs.chain_schema([*checks, function(parse)]))


def _calendar(schema: Schema, name: str) -> Schema:
    # pydantic would read "20240102" as seconds since 1970.
    dated = cs.str_schema(pattern=r"^\d+-", strip_whitespace=False)
    error = "expected ISO 8601 text, which starts with YYYY-MM-DD"
    return _parsed(schema, f"{name}_type", failing_as(f"{name}_parsing", dated, error=error))


def _refusing(read: Callable[[Any], object]) -> Schema:
    def validate(value: object) -> object:
        try:
            return read(value)
        except Refused as refused:
            raise invalid("value", refused.lines) from None

    return function(validate)


SCHEMAS: dict[Form, Callable[[], Schema]] = {
    Form.NONE: cs.none_schema,
    Form.BOOL: lambda: cs.bool_schema(strict=True),
    Form.INT: lambda: cs.int_schema(strict=True),
    # Even a strict float takes whatever has `__float__`, such as `np.True_`.
    Form.FLOAT: lambda: guarded((float, int), "float_type", cs.float_schema(strict=True)),
    Form.STR: _string,
    Form.DATETIME: lambda: _calendar(cs.datetime_schema(), "datetime"),
    Form.DATE: lambda: _calendar(cs.date_schema(), "date"),
    Form.TIME: lambda: _parsed(cs.time_schema(), "time_type"),
    Form.TIMEDELTA: lambda: _parsed(cs.timedelta_schema(), "time_delta_type"),
    Form.UUID: lambda: guarded(str, "uuid_type", cs.uuid_schema(strict=False)),
    Form.DECIMAL: lambda: guarded(
        (str, int, float), "decimal_type", cs.decimal_schema(strict=False)
    ),
    Form.PATH: lambda: cs.chain_schema([_string(), function(pathlib.Path)]),
    Form.DTYPE: lambda: _refusing(_jax_values.read_dtype),
    Form.PARTITION: lambda: _refusing(_jax_values.read_partition),
    Form.JSON: lambda: _refusing(_json.copy_for_reading),
}


def member_of(choice: Choice) -> object:
    """What a choice reads as."""
    cls: Any = choice.enum
    return choice.value if cls is None else cls(choice.value)


def listed(choices: Sequence[Choice]) -> str:
    *most, last = [repr(choice.value) for choice in choices]
    return f"{', '.join(most)} or {last}" if most else last


def choice_error(node: Node) -> tuple[Any, str]:
    """The error type and the `expected` text for a value that is none of the choices."""
    return "literal_error" if node.form is Form.LITERAL else "enum", listed(node.choices)


def choice_schema(node: Node) -> Schema:
    error_type, expected = choice_error(node)
    fallback = has_fallback(node)
    if not fallback and all(isinstance(choice.value, str) for choice in node.choices):
        by_text = {choice.value: member_of(choice) for choice in node.choices}
        known = failing_as(error_type, cs.literal_schema(list(by_text)), expected=expected)
        plain = all(choice.enum is None for choice in node.choices)
        return known if plain else cs.chain_schema([known, function(by_text.__getitem__)])

    # JSON may spell the float 1.0 as 1.
    members = {
        choice_key(int(choice.value)): member_of(choice)
        for choice in node.choices
        if isinstance(choice.value, float) and choice.value.is_integer()
    }
    members |= {choice_key(choice.value): member_of(choice) for choice in node.choices}
    kinds = {key[0] for key in members if key is not None}

    def choose(value: object) -> object:
        key = choice_key(value)
        if key in members:
            return members[key]
        if fallback and key is not None and (key[0] is str or key[0] in kinds):
            with contextlib.suppress(ValueError, TypeError):
                return node.source(value)
        raise PydanticKnownError(error_type, {"expected": expected})

    return function(choose)
