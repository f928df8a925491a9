"""Prints findings for people, for scripts and for GitHub."""

import json
import os
import sys
from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from substrax._analysis.finding import printable
from substrax.cli._terminal import BLUE, BOLD, CYAN, RED, Marked, Terminal

CLEAN, FINDINGS, COULD_NOT_CHECK = 0, 1, 2


class Row(NamedTuple):
    """A finding at the place where a person looks for it."""

    file: str
    cell: int | None
    line: int
    column: int
    """In characters and counted from 1, as editors do."""
    code: str
    message: str
    fix: str
    related: tuple[str, ...]
    source: str


class Failure(NamedTuple):
    """Why something could not be checked."""

    message: str
    file: str | None = None
    cell: int | None = None
    line: int | None = None

    def __str__(self) -> str:
        return f"{where(*self[1:])}: {self.message}" if self.file else self.message


def where(file: str | None, cell: int | None, line: int | None) -> str:
    return ":".join(str(each) for each in (file, cell and f"cell {cell}", line) if each)


def _elsewhere(row: Row) -> list[str]:
    """The message has the lines of this file, and for other files only their modules."""
    return [each for each in row.related if not each.startswith(f"{row.file}:")]


def _as_text(row: Row) -> str:
    lines = [
        f"{where(row.file, row.cell, row.line)}:{row.column}: {row.message}  [{row.code}]",
        f"    {row.source.strip().expandtabs(1)}",
        *(f"  see: {each}" for each in _elsewhere(row)),
        f"  fix: {row.fix}",
    ]
    return "".join(f"{printable(each)}\n" for each in lines)


def as_data(row: Row) -> dict[str, object]:
    return {key: e for key, e in row._asdict().items() if key != "source" and e not in (None, ())}


def _as_json(row: Row) -> str:
    return json.dumps(as_data(row))


_IN_MESSAGE = str.maketrans({"%": "%25", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def _from_the_repository(file: str) -> str:
    """GitHub resolves a path from the top of the repository, wherever the step runs."""
    here = Path.cwd()
    tops = (each for each in (here, *here.parents) if (each / ".git").exists())
    top = next(tops, None) or os.environ.get("GITHUB_WORKSPACE") or here
    return os.path.relpath(file, os.path.realpath(top)).replace(os.sep, "/")


def _annotation(title: str, at: Failure, column: int | None = None, *notes: str) -> str:
    message, place = at.message, {"file": at.file and _from_the_repository(at.file)}
    if at.cell is None:
        place |= {"line": str(at.line or ""), "col": str(column or "")}
    else:  # GitHub knows only the lines of a notebook's JSON.
        message = f"Cell {at.cell}, line {at.line}: {message}"
    given = (*place.items(), ("title", title))
    properties = ",".join(f"{key}={printable(e).translate(_IN_PROPERTY)}" for key, e in given if e)
    text = "\n".join(map(printable, [message, *notes])).translate(_IN_MESSAGE)
    return f"::error {properties}::{text}"


def _as_annotation(row: Row) -> str:
    place = Failure(row.message, row.file, row.cell, row.line)
    return _annotation(row.code, place, row.column, *row.related, row.fix)


FORMATS: dict[str, Callable[[Row], str]] = {
    "text": _as_text,
    "json": _as_json,
    "github": _as_annotation,
}


def on_a_terminal(row: Row, marked: Sequence[Marked], terminal: Terminal) -> str:
    paint, place = terminal.paint, f"{where(row.file, row.cell, row.line)}:{row.column}:"
    message = paint(BOLD, printable(row.message))
    lines = [
        f"{paint(BLUE, printable(place))} {message}  {paint(RED, f'[{row.code}]')}",
        *terminal.excerpt(marked),
        *(f"  {paint(CYAN, 'see:')} {printable(each)}" for each in _elsewhere(row)),
        f"  {paint(CYAN, 'fix:')} {printable(row.fix)}",
    ]
    return "".join(f"{each}\n" for each in lines)


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def headline(findings: Collection[Row]) -> str:
    files = len({finding.file for finding in findings})
    found = f"{count(len(findings), 'finding')} in {count(files, 'file')}"
    return found if findings else "No findings"


def tell(lines: Iterable[str]) -> None:
    sys.stderr.writelines(f"{printable(each)}\n" for each in lines)


def warn(warnings: Iterable[str]) -> None:
    tell(f"warning: {each}" for each in warnings)


def give_up(failures: Sequence[Failure], output_format: str = "text") -> int:
    if output_format == "github":
        print(*(_annotation("not checked", each) for each in failures), sep="\n")
    tell(["substrax could not check:", *(f"  {each}" for each in failures)])
    return COULD_NOT_CHECK
