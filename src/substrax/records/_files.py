"""Files in the format of their suffix: read as editors save them, and replaced in one step."""

import json
import os
import re
from collections.abc import Container
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple, Protocol, cast

from substrax._spec.marks import Parsed
from substrax._spec.places import Place
from substrax._spec.tree import Node
from substrax.records import _json_file, _replacing
from substrax.records._errors import Refused, invalid, refuse
from substrax.records._json import too_deep
from substrax.typing import JsonValue

MAX_FILE_BYTES = _json_file.MAX_BYTES

_MODULES = {".yaml": "_yaml_file", ".yml": "_yaml_file", ".toml": "_toml_file"}
_AS_JSON_STARTS = re.compile(r'\s*\{\s*["}]')


class Format(Protocol):
    """A module that `_MODULES` names. It is imported, with its library, when it is first used."""

    NAME: str
    MAX_BYTES: int

    def parse(self, text: str, /) -> Parsed: ...
    def places(self, text: str, steps: Container[str], /) -> Place: ...
    def spell(self, data: JsonValue, root: Node, /) -> str: ...


JSON = cast("Format", _json_file)


class Document(NamedTuple):
    data: Any
    is_settled: bool
    text: str
    format: Format


def _format_of(path: Path) -> Format:
    name = _MODULES.get(path.suffix.lower())
    return JSON if name is None else _imported(name)


@cache
def _imported(name: str) -> Format:
    return cast("Format", import_module(f"{__package__}.{name}"))


def _check_size(size: int, form: Format, path: Path) -> None:
    if size > form.MAX_BYTES:
        message = (
            f"The {form.NAME} is larger than the limit of {form.MAX_BYTES // 2**20} MiB. "
            "Keep bulk data in a file of its own, and its path in the record"
        )
        raise refuse("file_too_large", str(path), message)


def _content(path: Path, form: Format) -> bytes:
    with path.open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        # JSON may lie under any suffix, and has the largest limit.
        _check_size(size, JSON if file.peek(1).startswith(b"{") else form, path)
        # A pipe has no size to ask for.
        content = file.read((size or MAX_FILE_BYTES) + 1)
    _check_size(len(content), JSON, path)
    return content


def _text(content: bytes, form: Format, path: Path) -> str:
    try:
        # As in `json.loads`, which leaves a lone surrogate for the reader to refuse by its path.
        errors = "surrogatepass" if form is JSON else "strict"
        return content.decode(json.detect_encoding(content), errors)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        cause = f"line {line} is not {error.encoding.upper()} text. Save the file as UTF-8"
        if form is JSON:
            raise refuse("json_invalid", str(path), error=cause) from None
        error_type = f"{form.NAME.lower()}_invalid"
        raise refuse(error_type, str(path), f"Invalid {form.NAME}: {cause}") from None


def _parsed(text: str, form: Format, size: int, path: Path) -> Document:
    # Version 0.1 saved JSON under any suffix, and YAML would read its NaN as text.
    if form is not JSON and _AS_JSON_STARTS.match(text):
        try:
            return Document(*JSON.parse(text), text, JSON)
        except Refused:
            if form.NAME != "YAML":  # Only YAML can start like this too.
                raise
    _check_size(size, form, path)
    return Document(*form.parse(text), text, form)


def load(path: Path) -> Document:
    form = _format_of(path)
    content = _content(path, form)
    return _parsed(_text(content, form, path), form, len(content), path)


def save(data: JsonValue, root: Node, path: Path) -> None:
    form = _format_of(path)
    try:
        content = form.spell(data, root).encode()
        _check_size(len(content), form, path)
    except Refused as refused:
        raise invalid(f"{root.name} in {path}", refused.lines) from None
    except RecursionError:
        raise invalid(f"{root.name} in {path}", too_deep().lines) from None
    _replacing.replace(path, content)
