"""Holds what pydantic reads under a custom validator to the rules on undeclared keys and errors."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

from pydantic_core import ErrorDetails, SchemaValidator, ValidationError

from substrax._spec.names import closest
from substrax.records._errors import MOST_ERRORS, Refused, as_line, followed, invalid, reworded
from substrax.records._json import is_mapping

type Writer = Callable[[object, object], object]

UNKNOWN_KEY = ("unexpected_keyword_argument", "extra_forbidden")

# pydantic-core gathers either all errors of a collection or its first.
_MOST_GATHERED = 2**16
_COLLECTIONS = ("list", "tuple", "set", "frozenset", "dict")
_OBJECTS = ("dataclass", "model", "typed-dict")
_NO_SCHEMAS = ("default", "metadata", "serialization", "expected", "members", "config")


class Adapted:
    """Reads as a `TypeAdapter` does. If `closed`, a class that says nothing refuses other keys."""

    def __init__(
        self, adapter: Any, config: Mapping[str, Any], write: Writer, *, closed: bool
    ) -> None:
        self.validate_python = adapter.validate_python
        self._adapter, self._config, self._write, self._closed = adapter, config, write, closed
        self._validator = cache(self._rebuilt)
        self._names: set[str] = set()

    def validate_json(self, text: str, *, strict: bool) -> Any:
        is_large = len(text) > _MOST_GATHERED
        try:
            return self._validator(self._closed, is_large).validate_json(text, strict=strict)
        except ValidationError as error:
            if not self._closed:
                raise
            errors = error.errors()
        if all(each["type"] in UNKNOWN_KEY for each in errors):
            value = self._validator(False, is_large).validate_json(text, strict=strict)
            if not (errors := self._unwritten(value, errors)):
                return value
        raise invalid("value", [self._line(each) for each in errors[: MOST_ERRORS + 1]])

    def _unwritten(self, value: object, errors: list[ErrorDetails]) -> list[ErrorDetails]:
        """A key that the field's own serializer adds is in every saved file, and no mistake."""
        try:
            written = self._write(value, object())  # Its record is not made yet.
        except Refused:
            return errors
        return [each for each in errors if not _has_key(written, each["loc"])]

    def _line(self, error: ErrorDetails) -> dict[str, Any]:
        close = error["type"] in UNKNOWN_KEY and closest(error["loc"][-1], sorted(self._names))
        if not close or close == error["loc"][-1]:
            return as_line(error)
        return reworded(error, f'{error["msg"]}; did you mean "{close}"?')

    def _rebuilt(self, closed: bool, is_large: bool) -> Any:
        if not closed and not is_large:
            return self._adapter
        config: Any = dict(self._config)
        schema = self._copied(self._adapter.core_schema, closed, is_large)
        return SchemaValidator(schema, config, _use_prebuilt=False)

    def _copied(self, part: Any, closed: bool, is_large: bool) -> Any:
        cls: Any = part.__class__
        if cls is list or cls is tuple:
            items = [self._copied(each, closed, is_large) for each in part]
            return items if cls is list else tuple(items)
        if cls is not dict:
            return part
        kind = part["type"] if isinstance(part.get("type"), str) else None
        copy = {
            key: each if kind and key in _NO_SCHEMAS else self._copied(each, closed, is_large)
            for key, each in part.items()
        }
        self._note_names(kind, copy)
        if closed and kind in _OBJECTS and "extra_fields_behavior" not in part.get("config", ()):
            copy["config"] = part.get("config", {}) | {"extra_fields_behavior": "forbid"}
            copy.pop("extra_behavior", None)
        return copy | {"fail_fast": True} if is_large and kind in _COLLECTIONS else copy

    def _note_names(self, kind: str | None, schema: dict[str, Any]) -> None:
        if kind in ("model-fields", "typed-dict"):
            self._names.update(schema["fields"])
        elif kind == "dataclass-field":
            self._names.add(schema["name"])


def _has_key(data: Any, loc: Sequence[str | int]) -> bool:
    *way, key = loc
    _, holder = followed(data, way)
    return is_mapping(holder) and key in holder
