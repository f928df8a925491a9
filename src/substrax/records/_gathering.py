"""Schemas that gather errors up to the limit, where pydantic-core's own would gather them all.

They make a Python call for each item, so they run only on data that is known to be wrong.
"""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice
from typing import Any

from pydantic_core import ValidationError
from pydantic_core import core_schema as cs

from substrax.records._errors import MOST_ERRORS, Line, as_line, invalid
from substrax.records._json import is_mapping
from substrax.records._leaves import Schema


def _gathered(read: Callable[..., Any], calls: Iterable[tuple[Any, ...]]) -> list[Any]:
    values: list[Any] = []
    lines: list[Line] = []
    for arguments in calls:
        try:
            values.append(read(*arguments))
        except ValidationError as error:
            lines += map(as_line, error.errors()[: MOST_ERRORS + 1])
            if len(lines) > MOST_ERRORS:
                break
    if lines:
        raise invalid("items", lines)
    return values


def _items(cls: type, items: Any, read: Callable[..., Any]) -> Any:
    return cls(_gathered(read, ((item, index) for index, item in enumerate(items))))


def collection(cls: type, item: Schema) -> Schema:
    return cs.no_info_wrap_validator_function(partial(_items, cls), item)


def _entries(data: Any, read: Callable[..., Any]) -> Any:
    if not is_mapping(data):
        return read(data)
    parts = _gathered(read, (({key: value},) for key, value in data.items()))
    return {key: value for part in parts for key, value in part.items()}


def mapping(schema: Schema) -> Schema:
    return cs.no_info_wrap_validator_function(_entries, schema)


def _fields(declared: frozenset[str], data: Any, read: Callable[..., Any]) -> Any:
    """Each key that is left out is one more error after those that are shown."""
    most = len(declared) + MOST_ERRORS + 1
    if is_mapping(data) and len(data) > most:
        kept = declared.union(islice(data, most))
        data = {key: value for key, value in data.items() if key in kept}
    elif data.__class__ is list:
        data = data[:most]
    return _gathered(read, [(data,)])[0]


def closed_object(declared: Iterable[str], schema: Schema) -> Schema:
    """For a schema that refuses all but the declared keys."""
    return cs.no_info_wrap_validator_function(partial(_fields, frozenset(declared)), schema)
