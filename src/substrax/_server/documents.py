"""An open file or notebook at one moment, and its places as the client counts them."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import quote

from lsprotocol import types
from pygls.uris import to_fs_path
from pygls.workspace import Workspace

from substrax._analysis.finding import Span
from substrax._analysis.project.files import NOTEBOOK, SUFFIXES
from substrax._analysis.project.source import Source
from substrax._server import texts


class Part(NamedTuple):
    """The text of a file, or of one cell."""

    uri: str
    version: int | None
    text: str
    is_python: bool = True
    tags: tuple[str, ...] = ()


@dataclass(frozen=True)
class Document:
    uri: str
    path: str
    folder: str
    """The workspace folder that it is checked from."""
    parts: tuple[Part, ...]
    encoding: str
    is_notebook: bool = False

    @property
    def content(self) -> bytes:
        if not self.is_notebook:
            # The client has decoded it, whatever its first lines say of that.
            text = self.parts[0].text.removeprefix("\ufeff")
            return re.sub(r"\A((?:.*\n)??[ \t\f]*#.*?)coding", r"\1CODING", text).encode(
                errors="replace"
            )
        kinds = {True: "code", False: "markdown"}
        cells = [
            {"cell_type": kinds[e.is_python], "source": e.text, "metadata": {"tags": e.tags}}
            for e in self.parts
        ]
        return json.dumps({"cells": cells}).encode()

    @cached_property
    def _lines(self) -> list[list[str]]:
        return [texts.LINE_END.split(each.text) for each in self.parts]

    def part_at(self, source: Source, line: int) -> int:
        return (source.place(line).cell or 1) - 1

    def line_text(self, source: Source, line: int) -> str:
        lines, number = self._lines[self.part_at(source, line)], source.place(line).line
        return lines[number - 1] if number <= len(lines) else ""

    def position(self, source: Source, line: int, column: int | None = None) -> types.Position:
        """`column` is in a syntax tree's bytes. None is the end of the line."""
        text = self.line_text(source, line)
        mark = int(text.startswith("\ufeff"))
        before = text if column is None else text[: source.characters_before(line, column) + mark]
        return types.Position(source.place(line).line - 1, texts.units(before, self.encoding))

    def location(self, source: Source, span: Span) -> types.Location:
        start = self.position(source, span.line, span.column)
        end = self.position(source, span.end_line, span.end_column)
        uri = self.parts[self.part_at(source, span.line)].uri
        return types.Location(uri, types.Range(start, end))


def _placed(uri: str, suffix: str, folders: Sequence[str]) -> tuple[str, str]:
    """Its path and its folder. What was never saved is taken to be in the first folder."""
    path = to_fs_path(uri)
    if path is None:
        name = quote(uri, safe="").replace(".", "_")[-100:]
        path = os.path.join(folders[0] if folders else os.getcwd(), f"{name}{suffix}")
    elif suffix == NOTEBOOK and not path.endswith(NOTEBOOK):
        path += NOTEBOOK
    holding = (each for each in folders if path.startswith(os.path.join(each, "")))
    return os.path.normpath(path), max(holding, key=len, default=os.path.dirname(path))


def _folders_of(workspace: Workspace) -> list[str]:
    uris = [each.uri for each in workspace.folders.values()] or [workspace.root_uri or ""]
    return [os.path.normpath(path) for path in map(to_fs_path, filter(None, uris)) if path]


def _part(workspace: Workspace, cell: types.NotebookCell) -> Part:
    each = workspace.get_text_document(cell.document)
    if each.version is None:  # The client keeps its text to itself.
        return Part(cell.document, None, "", is_python=False)
    is_python = cell.kind is types.NotebookCellKind.Code and each.language_id == "python"
    return Part(each.uri, each.version, each.source, is_python, _tags(cell.metadata))


def _tags(metadata: object) -> tuple[str, ...]:
    """VS Code keeps a cell's own metadata under "metadata", and its older releases in "custom"."""
    given: Any = metadata
    match given:
        case {"metadata": inner} | {"custom": inner}:
            return _tags(inner)
        case {"tags": [*tags]}:
            return tuple(map(str, tags))
        case _:
            return ()


def open_in(workspace: Workspace) -> Iterator[Document]:
    folders, encoding = _folders_of(workspace), texts.encoding_of(workspace)
    for notebook in workspace.notebook_documents.values():
        parts = tuple(_part(workspace, cell) for cell in notebook.cells)
        place = _placed(notebook.uri, NOTEBOOK, folders)
        yield Document(notebook.uri, *place, parts, encoding, is_notebook=True)
    for each in workspace.text_documents.values():
        is_python = each.language_id == "python" or each.uri.endswith(SUFFIXES)
        if is_python and workspace.get_notebook_document(cell_uri=each.uri) is None:
            part = Part(each.uri, each.version, each.source)
            yield Document(each.uri, *_placed(each.uri, ".py", folders), (part,), encoding)
