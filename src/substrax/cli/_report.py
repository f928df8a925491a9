"""Prints findings for people, for scripts and for GitHub."""

import json
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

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


def where(file: str, cell: int | None, line: int | None) -> str:
    return ":".join(str(each) for each in (file, cell and f"cell {cell}", line) if each)


def printable(text: str) -> str:
    """Source text may hold control characters, which a terminal would obey."""
    return "".join(each if each.isprintable() else " " for each in text)


def _elsewhere(row: Row) -> list[str]:
    """The message has the lines of this file, and for other files only their modules."""
    return [each for each in row.related if not each.startswith(f"{row.file}:")]


def _as_text(row: Row) -> str:
    return (
        f"{where(row.file, row.cell, row.line)}:{row.column}: {row.message}  [{row.code}]\n"
        f"    {printable(row.source.strip())}\n"
        + "".join(f"  see: {each}\n" for each in _elsewhere(row))
        + f"  fix: {row.fix}\n"
    )


def _as_json(row: Row) -> str:
    given = row._asdict().items()
    return json.dumps({key: e for key, e in given if key != "source" and e not in (None, ())})


_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def _as_annotation(row: Row) -> str:
    place, message = f"file={row.file.translate(_IN_PROPERTY)}", row.message
    if row.cell is None:
        place += f",line={row.line},col={row.column}"
    else:  # GitHub knows only the lines of a notebook's JSON.
        message = f"Cell {row.cell}, line {row.line}: {message}"
    text = "\n".join([message, *row.related, row.fix]).translate(_IN_MESSAGE)
    return f"::error {place},title={row.code}::{text}"


FORMATS: dict[str, Callable[[Row], str]] = {
    "text": _as_text,
    "json": _as_json,
    "github": _as_annotation,
}


def show(findings: Sequence[Row], output_format: str) -> None:
    for finding in findings:
        print(FORMATS[output_format](finding))
    if output_format == "text":
        files = len({finding.file for finding in findings})
        summary = f"{_count(len(findings), 'finding')} in {_count(files, 'file')}"
        print(summary if findings else "No findings")


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def warn(warnings: Iterable[str]) -> None:
    sys.stderr.writelines(f"warning: {each}\n" for each in warnings)


def give_up(reasons: Sequence[str]) -> int:
    print("substrax could not check:", *reasons, sep="\n  ", file=sys.stderr)
    return COULD_NOT_CHECK
