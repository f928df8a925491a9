"""Prints findings for people, for scripts and for GitHub."""

import json
import linecache
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Self


class Finding(NamedTuple):
    file: str
    line: int
    column: int
    """Counted from 1, as editors do."""
    code: str
    message: str
    fix: str

    @classmethod
    def from_mypy(cls, message: dict[str, Any]) -> Self:
        column = max(message["column"], 0) + 1
        fix = message["hint"] or ""
        return cls(
            message["file"], message["line"], column, message["code"], message["message"], fix
        )


def _as_text(finding: Finding) -> str:
    source = linecache.getline(finding.file, finding.line).strip()
    # A source line may hold control characters, which a terminal would obey.
    shown = "".join(each if each.isprintable() else " " for each in source)
    return (
        f"{finding.file}:{finding.line}:{finding.column}: {finding.message}  [{finding.code}]\n"
        f"    {shown}\n"
        f"  fix: {finding.fix}\n"
    )


def _as_json(finding: Finding) -> str:
    return json.dumps(finding._asdict())


_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def _as_annotation(finding: Finding) -> str:
    place = f"file={finding.file.translate(_IN_PROPERTY)},line={finding.line},col={finding.column}"
    text = f"{finding.message}\n{finding.fix}".translate(_IN_MESSAGE)
    return f"::error {place},title={finding.code}::{text}"


FORMATS: dict[str, Callable[[Finding], str]] = {
    "text": _as_text,
    "json": _as_json,
    "github": _as_annotation,
}


def show(findings: Sequence[Finding], output_format: str) -> None:
    for finding in findings:
        print(FORMATS[output_format](finding))
    if output_format == "text":
        files = len({finding.file for finding in findings})
        summary = f"{_count(len(findings), 'finding')} in {_count(files, 'file')}"
        print(summary if findings else "No findings")


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
