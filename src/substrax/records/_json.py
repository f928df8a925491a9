"""Free-form JSON values: checking them, copying them and limiting their depth."""

import sys
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeGuard, cast

from substrax.records._errors import Refused, refuse
from substrax.typing import JsonValue

# pydantic-core stops at 255 levels. A record nested 100 deep through tuples takes 200.
MAX_DEPTH = 250

_FLAT = frozenset({int, float, bool, type(None)})
_SCALARS = _FLAT | {str}


def is_mapping(value: object) -> TypeGuard[Mapping[Any, Any]]:
    return type(value) is dict or isinstance(value, Mapping)


def checked_text(value: str) -> str:
    """An exact `str` that UTF-8 can hold."""
    try:
        return str.encode(value).decode()
    except UnicodeEncodeError:
        raise refuse("string_unicode", value) from None


def unboxed(value: Any) -> Any:
    """The Python scalar inside a NumPy scalar or a 0-d array of any library."""
    jax = sys.modules.get("jax")
    if jax is not None and isinstance(value, jax.core.Tracer):
        message = "Input is a JAX tracer, which has no value yet. Dump the record outside jax.jit"
        raise refuse("traced_value", value, message)
    try:
        item = value.item() if value.shape == () and value.dtype.kind in "biufV" else None
    except (AttributeError, TypeError, NotImplementedError):
        item = None
    # A masked value has an item that it does not equal.
    if isinstance(item, int | float) and (item != item or value == item):
        return item
    raise not_json(value)


def not_json(value: object) -> Refused:
    message = f"Input is of type {type(value).__name__}, which is not a JSON value"
    return refuse("invalid-json-value", value, message)


def _copier(arrays: tuple[type, ...], other: Callable[[Any], Any]) -> Callable[[Any], JsonValue]:
    def copy(value: Any) -> JsonValue:
        kind = value.__class__
        if kind in _FLAT or (kind is str and value.isascii()):
            return cast("JsonValue", value)
        if isinstance(value, arrays):
            return each_item(copy, cast("Iterable[Any]", value))
        if is_mapping(value):
            return each_entry(_key, copy, value)
        if isinstance(value, str):
            return checked_text(value)
        if isinstance(value, int | float):
            return int(value) if isinstance(value, int) else float(value)
        return cast("JsonValue", other(value))

    return copy


def _key(key: object) -> str:
    if not isinstance(key, str):
        raise refuse("string_type", key)
    return key if type(key) is str and key.isascii() else checked_text(key)


def _not_json(value: object) -> None:
    raise not_json(value)


copy_for_reading = _copier((list, tuple), _not_json)
# A tuple would read back as a list, which it does not equal.
copy_for_writing = _copier((list,), unboxed)


def each_item(convert: Callable[[Any], JsonValue], items: Iterable[Any]) -> list[JsonValue]:
    converted: list[JsonValue] = []
    refused = None
    for item in items:
        try:
            converted.append(convert(item))
        except Refused as error:
            refused = error.under(len(converted), refused)
            converted.append(None)
    if refused is not None:
        raise refused
    return converted


def each_entry(
    convert_key: Callable[[Any], str],
    convert: Callable[[Any], JsonValue],
    entries: Mapping[Any, Any],
) -> dict[str, JsonValue]:
    converted: dict[str, JsonValue] = {}
    refused = None
    for key, value in entries.items():
        try:
            text = convert_key(key)
        except Refused as error:
            refused = error.under("[key]").under(key, refused)
            continue
        try:
            converted[text] = convert(value)
        except Refused as error:
            refused = error.under(key, refused)
    if refused is not None:
        raise refused
    if len(converted) != len(entries):
        raise refuse("duplicate_key", entries, "Two keys would be written as the same text")
    return converted


def _inside(value: Any) -> Iterable[Any] | None:
    if isinstance(value, list | tuple):
        return cast("Iterable[Any]", value)
    return value.values() if is_mapping(value) else None


def _deeper_than(limit: int, value: object) -> bool:
    level: Iterable[Any] = [value]
    for _ in range(limit + 1):
        # Keyed by identity, so that a cycle with many branches does not multiply.
        containers = {id(each): each for each in level if type(each) not in _SCALARS}
        contents = [inside for each in containers.values() if (inside := _inside(each)) is not None]
        if not contents:
            return False
        level = [each for inside in contents for each in inside]
    return True


def too_deep() -> Refused:
    message = f"Input contains itself, or is nested more than {MAX_DEPTH} levels deep"
    return refuse("recursion_loop", "...", message)


def check_depth(data: Any) -> None:
    if _deeper_than(MAX_DEPTH, data):
        entries = data.items() if is_mapping(data) else ()
        deep = (key for key, value in entries if _deeper_than(MAX_DEPTH - 1, value))
        raise next((too_deep().under(key) for key in deep), too_deep())
