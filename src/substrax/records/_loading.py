"""Reads a file and its overrides, and says of each error which line or override caused it."""

import datetime
import re
from collections.abc import Callable, Iterator, Sequence
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import Any

from pydantic_core import ErrorDetails, ValidationError

from substrax.records import _doubts, _files, _overrides, _words
from substrax.records._adapted import UNKNOWN_KEY
from substrax.records._codec import Codec
from substrax.records._containers import without_schema
from substrax.records._errors import Line, Refused, as_line, invalid, reworded
from substrax.records._json import copy_for_reading, too_deep
from substrax.records._overrides import Override
from substrax.records._places import Place, followed, steps_of

_NUMBERS = ("int_type", "float_type")

_HINTS: list[tuple[tuple[str, ...], Callable[[Any], object], str]] = [
    (("string_type",), lambda value: value is None, "It is empty or null. If it is text, quote it"),
    (
        ("string_type",),
        lambda value: isinstance(value, int | float | datetime.date | datetime.time),
        "To keep it as written, quote it",
    ),
    (
        _NUMBERS,
        lambda value: isinstance(value, str) and re.fullmatch(r"[-+]?0[0-7_]+", value),
        "A leading zero may mean octal. Remove it, or write 0o",
    ),
    (
        (*_NUMBERS, "bool_type"),
        lambda value: isinstance(value, str) and isinstance(_words.spelled(value), int | float),
        "It is text here. Write it as a value of that kind, without quotes",
    ),
    (
        ("int_type",),
        lambda value: isinstance(value, float) and value.is_integer(),
        "Write it with no point and no exponent",
    ),
    (
        (*_NUMBERS, "bool_type"),
        lambda value: isinstance(value, str) and value.startswith("${"),
        "Interpolations are not resolved. Load the file with OmegaConf, and call read_record",
    ),
]
_KEY_HINTS = {
    r"defaults|hydra|_target_": (
        "Hydra's keys are not read here. Compose the config with Hydra, and call read_record"
    ),
    r".+\..+": "A key is not split at its dots. Nest each part under the one before it",
}


def load(codec: Codec, path: Path, overrides: Sequence[str], title: str) -> Any:
    try:
        parsed = _overrides.parse(overrides)
        document = _files.load(path)
        data = _overridden(codec, _settled(codec, document), parsed)
    except Refused as refused:
        raise invalid(title, refused.lines) from None
    except RecursionError:
        raise invalid(title, too_deep().lines) from None
    try:
        if parsed or not document.is_settled:
            _doubts.check(data, codec.readable_root)
        return codec.read_config(data)
    except Refused as refused:
        errors = invalid(title, refused.lines).errors()
    except ValidationError as error:
        errors = error.errors()
    places = _places(document, errors)
    raise invalid(title, [_located(each, data, places, parsed) for each in errors])


def _settled(codec: Codec, document: _files.Document) -> Any:
    data, root = without_schema(document.data), codec.readable_root
    if document.is_settled:
        return data
    data = codec.settler.settled(data, root)
    if document.format.NAME != "YAML" or not _doubts.has_doubt(data):
        return data
    # Release 0.1 saved "${" and "???" unquoted, always with every field and in one layout.
    as_text = copy_for_reading(data)
    has_layout = import_module("substrax.records._yaml_file").has_layout_of_0_1
    is_saved = _doubts.has_every_field(data, root) and has_layout(as_text, document.text)
    return as_text if is_saved else data


def _overridden(codec: Codec, data: Any, overrides: list[Override]) -> Any:
    if not overrides:
        return data
    overlay = _overrides.Overlay(codec.written)
    try:
        return overlay.applied(data, codec.readable_root, overrides)
    except Refused as refused:
        errors = invalid("overrides", refused.lines).errors()
        blame = (overlay.current or overrides[0]).blame
        raise Refused([reworded(each, f"{each['msg']} ({blame})") for each in errors]) from None


def _places(document: _files.Document, errors: list[ErrorDetails]) -> Place:
    try:
        return document.format.places(document.text, steps_of(errors))
    except RecursionError:
        return Place(None)


def _caused(override: Override, path: list[str], error: ErrorDetails) -> bool:
    """It gave the value, or it started or switched the object that now lacks a field."""
    if override.path == path[: len(override.path)]:
        return True
    return error["type"] == "missing" and bool(path) and override.path[:-1] == path


def _key_hints(error: ErrorDetails) -> Iterator[str]:
    key = str(error["loc"][-1]) if error["type"] in UNKNOWN_KEY else ""
    return (hint for pattern, hint in _KEY_HINTS.items() if re.fullmatch(pattern, key))


def _located(error: ErrorDetails, data: Any, places: Place, overrides: list[Override]) -> Line:
    path, _ = followed(data, error["loc"])
    causes = [each.blame for each in overrides if _caused(each, path, error)]
    line = places.line_of(path)
    where = f" ({causes[-1]})" if causes else f" (line {line})" if line else ""
    hints = (
        hint for types, fits, hint in _HINTS if error["type"] in types and fits(error["input"])
    )
    hint = next((f". {each}" for each in chain(_key_hints(error), hints)), "")
    return reworded(error, error["msg"] + where + hint) if where or hint else as_line(error)
