"""Reads files and overrides, and says of each error which line or override caused it."""

import datetime
import re
from collections.abc import Callable, Iterator, Sequence
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from pydantic_core import ErrorDetails, ValidationError

from substrax._spec import words
from substrax._spec.marks import MISSING
from substrax._spec.places import Place
from substrax._spec.tree import Node
from substrax.records import _doubts, _files, _folders, _merging, _overrides
from substrax.records._adapted import UNKNOWN_KEY
from substrax.records._codec import Codec
from substrax.records._containers import without_schema
from substrax.records._errors import Line, Refused, as_line, followed, invalid, reworded, steps_of
from substrax.records._json import copy_for_reading, too_deep
from substrax.records._overrides import Override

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
        lambda value: isinstance(value, str) and isinstance(words.spelled(value), int | float),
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


def load(codec: Codec, names: list[str], overrides: Sequence[str]) -> Any:
    try:
        parsed = _overrides.parse(overrides)
        documents = [_document(codec, name) for name in names]
        given, is_settled, origin = _combined(documents, codec.readable_root)
        given = given if is_settled else codec.settler.settled(given, codec.readable_root)
        data = _overridden(codec, given, parsed)
        folders = _array_folders(codec, names, given, origin)
    except (Refused, RecursionError) as error:
        raise _unreadable(codec, names, error) from None
    try:
        if parsed or not is_settled:
            _doubts.check(data, codec.readable_root)
        return _folders.read(codec.read_config, data, folders)
    except Refused as refused:
        errors = invalid(_title(codec, names), refused.lines).errors()
    except ValidationError as error:
        errors = error.errors()
    sources = _Sources(names, [_places(each, errors) for each in documents], origin)
    raise invalid(_title(codec, names), [_located(each, data, sources, parsed) for each in errors])


class _Sources(NamedTuple):
    names: list[str]
    places: list[Place]
    origin: _merging.Origin

    def where(self, path: list[str]) -> str:
        """The title names a single file. Of several, none is to blame for what all of them lack."""
        file = self.origin.file_of(path)
        line = self.places[file].line_of(path)
        at_line = [f"line {line}"] if line else []
        if len(self.names) == 1:
            return "".join(at_line)
        return "" if self.origin.inside and not path else ", ".join([self.names[file], *at_line])


def _title(codec: Codec, names: list[str]) -> str:
    return f"{codec.root.name} in {', '.join(names)}"


def _unreadable(codec: Codec, names: list[str], error: Refused | RecursionError) -> ValidationError:
    refused = error if isinstance(error, Refused) else too_deep()
    return invalid(_title(codec, names), refused.lines)


def _document(codec: Codec, name: str) -> _files.Document:
    """Its words are left unsettled, as another file may say which member of a union has them."""
    try:
        document = _files.load(Path(name))
        data = without_schema(document.data)
        document = document if data is document.data else document._replace(data=data)
        return _as_saved_by_0_1(codec, document) or document
    except (Refused, RecursionError) as error:
        raise _unreadable(codec, [name], error) from None


def _combined(documents: list[_files.Document], root: Node) -> tuple[Any, bool, _merging.Origin]:
    """The data, whether it is settled, and which file gave what."""
    if len(documents) == 1:
        return documents[0].data, documents[0].is_settled, _merging.FIRST
    data, origin = _merging.merged([each.data for each in documents], root)
    return data, all(each.is_settled for each in documents), origin


def _as_saved_by_0_1(codec: Codec, document: _files.Document) -> _files.Document | None:
    """Release 0.1 saved "${" and "???" unquoted, always with every field and in one layout."""
    if document.format.NAME != "YAML" or not ("${" in document.text or MISSING in document.text):
        return None
    data = codec.settler.settled(document.data, codec.readable_root)
    if not (_doubts.has_doubt(data) and _doubts.has_every_field(data, codec.readable_root)):
        return None
    as_text = copy_for_reading(data)
    has_layout = import_module("substrax.records._yaml_file").has_layout_of_0_1
    return document._replace(data=as_text) if has_layout(as_text, document.text) else None


def _array_folders(
    codec: Codec, names: list[str], data: Any, origin: _merging.Origin
) -> list[tuple[object, Path]]:
    if len(names) == 1 or not codec.may_name_files:
        return []
    folders = [Path(name).resolve().parent for name in names]
    holders = _merging.array_holders(data, origin, codec.readable_root)
    return [(value, folders[file]) for value, file in holders]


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


def _located(error: ErrorDetails, data: Any, sources: _Sources, overrides: list[Override]) -> Line:
    path, _ = followed(data, error["loc"])
    causes = [each.blame for each in overrides if _caused(each, path, error)]
    cause = causes[-1] if causes else sources.where(path)
    where = f" ({cause})" if cause else ""
    hints = (
        hint for types, fits, hint in _HINTS if error["type"] in types and fits(error["input"])
    )
    hint = next((f". {each}" for each in chain(_key_hints(error), hints)), "")
    return reworded(error, error["msg"] + where + hint) if where or hint else as_line(error)
