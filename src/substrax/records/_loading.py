"""Reads a file and its overrides, and says of each error which line or override caused it."""

import datetime
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from pydantic_core import ErrorDetails, ValidationError

from substrax._spec.tree import Node
from substrax.records import _files, _overrides, _words
from substrax.records._codec import Codec
from substrax.records._containers import without_schema
from substrax.records._errors import Line, Refused, as_line, invalid, reworded
from substrax.records._json import too_deep
from substrax.records._overrides import Override
from substrax.records._places import Place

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


def load(codec: Codec, path: Path, overrides: Sequence[str]) -> Any:
    root = codec.readable_root
    try:
        parsed = _overrides.parse(overrides)
        document = _files.load(path)
        data = without_schema(document.data)
        if document.format is not _files.JSON:
            data = codec.settler.settled(data, root)
        data = _overridden(codec, root, data, parsed) if parsed else data
    except Refused as refused:
        raise invalid(root.name, refused.lines) from None
    except RecursionError:
        raise invalid(root.name, too_deep().lines) from None
    try:
        return codec.read(data)
    except ValidationError as error:
        places = _places(document)
        lines = [_located(each, data, places, parsed) for each in error.errors()]
        raise invalid(root.name, lines) from None


def _overridden(codec: Codec, root: Node, data: Any, overrides: list[Override]) -> Any:
    overlay = _overrides.Overlay(codec.written)
    try:
        return overlay.applied(data, root, overrides)
    except Refused as refused:
        errors = invalid(root.name, refused.lines).errors()
        blame = _blame(overlay.current or overrides[0])
        raise Refused([reworded(each, f"{each['msg']} ({blame})") for each in errors]) from None


def _blame(override: Override) -> str:
    return f'override "{override.text[:200]}"'


def _places(document: _files.Document) -> Place:
    try:
        return document.format.places(document.text)
    except RecursionError:
        return Place(None)


def _path_in(data: Any, loc: Sequence[str | int]) -> list[str]:
    """An error's path without the steps that name a member of a union, or a missing key."""
    path: list[str] = []
    for step in loc:
        is_index = data.__class__ is list and isinstance(step, int) and step < len(data)
        if is_index or (data.__class__ is dict and step in data):
            data = data[step]
            path.append(str(step))
    return path


def _caused(override: Override, path: list[str], error: ErrorDetails) -> bool:
    """It gave the value, or it started or switched the object that now lacks a field."""
    if override.path == path[: len(override.path)]:
        return True
    return error["type"] == "missing" and bool(path) and override.path[:-1] == path


def _located(error: ErrorDetails, data: Any, places: Place, overrides: list[Override]) -> Line:
    path = _path_in(data, error["loc"])
    causes = [_blame(each) for each in overrides if _caused(each, path, error)]
    line = places.line_of(path)
    where = f" ({causes[-1]})" if causes else f" (line {line})" if line else ""
    hints = (
        hint for types, fits, hint in _HINTS if error["type"] in types and fits(error["input"])
    )
    hint = next((f". {each}" for each in hints), "")
    return reworded(error, error["msg"] + where + hint) if where or hint else as_line(error)
