"""`--add-ignore`: writes comments into files, and changes nothing else of them."""

import contextlib
import io
import json
import os
import re
import shutil
import stat
import tempfile
import tokenize
from collections.abc import Sequence
from pathlib import Path

from substrax._analysis.finding import Finding
from substrax._analysis.project import ignores
from substrax._analysis.project.disk import read_bytes
from substrax._analysis.project.files import NOTEBOOK, decoded, digest_of
from substrax._analysis.project.ignores import Ignores, Insertion
from substrax._analysis.project.source import Source

_LINE_END = re.compile(r"\r\n|\r|\n")
_BETWEEN_VALUES = re.compile(r"[\s,:]*")
_JSON_CHARACTER = re.compile(r"(?i)\\ud[89ab]..\\ud[c-f]..|\\u....|\\.|[^\\]")


class RefusedError(Exception):
    """Its text gives the cause and the fix."""


def add_ignores(path: str, digest: str, findings: Sequence[Finding]) -> int:
    """The number of comments written. `digest` is that of the content that was checked."""
    try:
        _require_writable(path)
        content = _unchanged(path, digest)
        source = decoded("", path, content)
        insertions = ignores.insertions(source, findings)
        new = _with_comments(content, source, insertions)
        comments = Ignores(decoded("", path, new).text)
        for each in findings:
            if not comments.by_substrax(each.code, ignores.lines_of(each)):
                line = source.line_name(each.span.line)
                raise RefusedError(f"no comment can stand on {line}. Use per-file-ignores")
        _replace(path, digest, new)
    except OSError as error:
        raise RefusedError(f"it cannot be written: {error.strerror}") from error
    return len(insertions)


def _require_writable(path: str) -> None:
    """Links that lead to the working folder are the user's own. Others may be a repository's."""
    here, real = os.getcwd(), os.path.realpath(path)
    top = next((e for e in reversed(Path(path).parents) if os.path.realpath(e) == here), None)
    plain = os.path.join(here, os.path.relpath(path, top)) if top else path
    if os.path.normcase(plain) != os.path.normcase(real):
        raise RefusedError(f"a link leads to it. To change it, name {real}")
    if not os.access(path, os.W_OK) or not os.stat(path).st_mode & 0o222:
        raise RefusedError("it is read-only. Allow writing, or use per-file-ignores")


def _unchanged(path: str, digest: str) -> bytes:
    content = read_bytes(path)
    if digest_of(content) != digest:
        raise RefusedError("it changed while it was checked. Run the command again")
    return content


def _replace(path: str, digest: str, content: bytes) -> None:
    """In one step, so that a full disk or an interruption leaves the old file whole."""
    old = os.stat(path)
    handle, draft = tempfile.mkstemp(prefix=".substrax-", dir=os.path.dirname(path))
    try:
        with open(handle, "wb") as file:
            file.write(content)
            made = os.fstat(handle)
            if (made.st_uid, made.st_gid) != (old.st_uid, old.st_gid):
                shutil.chown(draft, old.st_uid, old.st_gid)
        os.chmod(draft, stat.S_IMODE(old.st_mode))
        _unchanged(path, digest)
        os.replace(draft, path)
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.remove(draft)


def _with_comments(content: bytes, source: Source, insertions: Sequence[Insertion]) -> bytes:
    encoding = _encoding(source.path, content)
    text = content.decode(encoding, "surrogatepass")
    if text.encode(encoding, "surrogatepass") != content:
        raise RefusedError(f"{encoding} would not give its other bytes back. Save it as UTF-8")
    is_notebook = source.path.endswith(NOTEBOOK)
    cells = _values(text, _values(text, text.index("{"))["cells"]) if is_notebook else {}
    for line, column, added in sorted(insertions, reverse=True):
        place = source.place(line)
        if place.cell is None:
            at = _line_start(text, place.line) + column
        else:
            at = _offset_in_cell(text, cells[place.cell - 1], place.line, column)
        text = text[:at] + added + text[at:]
    return text.encode(encoding, "surrogatepass")


def _encoding(path: str, content: bytes) -> str:
    if path.endswith(NOTEBOOK):
        return json.detect_encoding(content)
    return tokenize.detect_encoding(io.BytesIO(content).readline)[0]


def _line_start(text: str, line: int) -> int:
    return [0, *(each.end() for each in _LINE_END.finditer(text))][line - 1]


def _values(text: str, start: int) -> dict[str | int, int]:
    """Where each value of the JSON object or array at `start` begins, by its key or index."""
    decoder, at = json.JSONDecoder(), start + 1
    items: list[tuple[str, int]] = []
    while (gap := _BETWEEN_VALUES.match(text, at)) and text[gap.end()] not in "]}":
        value, at = decoder.raw_decode(text, gap.end())
        items.append((value, gap.end()))
    if text[start] == "[":
        return {index: begins for index, (_, begins) in enumerate(items)}
    return {key: begins for (key, _), (_, begins) in zip(items[::2], items[1::2], strict=True)}


def _offset_in_cell(text: str, cell: int, line: int, column: int) -> int:
    """A cell's source is one JSON string or a list of them, in which any character is escaped."""
    start = _values(text, cell)["source"]
    starts = _values(text, start).values() if text[start] == "[" else [start]
    ends: list[int] = []
    written = ""
    for each in starts:
        piece, end = json.JSONDecoder().raw_decode(text, each)
        written += piece
        ends += (found.end() for found in _JSON_CHARACTER.finditer(text, each + 1, end - 1))
    return ends[_line_start(written, line) + column - 1]
