"""Keeps what was worked out of a file for as long as all that it rests on has the same content."""

import contextlib
import json
import os
import zlib
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from substrax._analysis.finding import (
    Coverage,
    Finding,
    Home,
    Loss,
    Note,
    Related,
    Report,
    Span,
    Unchecked,
)
from substrax._analysis.project.disk import read_bytes, write_new
from substrax._analysis.project.files import digest_of
from substrax._analysis.project.modules import Module, Search
from substrax._analysis.project.source import Finder, Source
from substrax._analysis.versions import Versions


class Store:
    """JSON values in a folder, or in none. What cannot be read or written is only a miss."""

    def __init__(self, folder: str | None, version: str) -> None:
        self.folder, self._version = folder, version

    def _path(self, folder: str, key: Iterable[str]) -> str:
        return os.path.join(folder, digest_of(ascii(tuple(key)).encode()))

    def get(self, key: Iterable[str], stamp: str) -> Any:
        """None unless the value was put with this stamp."""
        if self.folder is None:
            return None
        try:
            seal, _, body = read_bytes(self._path(self.folder, key)).partition(b"\n")
        except OSError:
            return None
        return json.loads(body) if seal == self._seal(stamp, body) else None

    def put(self, key: Iterable[str], stamp: str, value: object) -> None:
        if self.folder is None:
            return
        path, body = self._path(self.folder, key), json.dumps(value).encode()
        draft = f"{path}.{os.urandom(8).hex()}"
        try:
            write_new(draft, self._seal(stamp, body) + b"\n" + body)
            os.replace(draft, path)
        except OSError:
            with contextlib.suppress(OSError):
                os.remove(draft)

    def _seal(self, stamp: str, body: bytes) -> bytes:
        """It covers the body too, so that a damaged entry is never believed."""
        return f"{self._version} {stamp} {zlib.crc32(body)}".encode()


class Analysed(NamedTuple):
    report: Report
    looked_up: tuple[str, ...]
    """What the analysis asked its finder, answered or not."""


class Reports:
    """The report of each module, without facts."""

    def __init__(self, search: Search, store: Store) -> None:
        self.search, self.store = search, store

    def kept(self, module: Module) -> Analysed | None:
        entry = self.store.get(("report", *module), self.search.files.digest(module.path))
        if entry is None:
            return None
        names, fingerprint, report = entry
        is_fresh = fingerprint == self.fingerprint(module, names)
        return Analysed(_report_of(*report), tuple(names)) if is_fresh else None

    def make(
        self, module: Module, analyse: Callable[[Source, Finder, Versions], Report]
    ) -> Analysed:
        files, finder = self.search.files, self.search.finder(module.root)
        source = files.source(module.name, module.path)
        stamp = files.digest(module.path)
        # One analysis sees one object for each module, whatever `files` lets go of meanwhile.
        answers: dict[str, Source | None] = {}

        def find(name: str, /) -> Source | None:
            if name not in answers:
                found = finder(name)
                is_itself = found and (found.name, found.path) == (source.name, source.path)
                answers[name] = source if is_itself else found
            return answers[name]

        try:
            report = analyse(source, find, self.search.versions(module.path))
        except Exception as error:
            fault = Note(Span(1, 0, 1, 0), f"substrax failed to analyse this file: {error!r}")
            return Analysed(Report(faults=(fault,)), tuple(answers))
        names = sorted(answers)
        entry = [names, self.fingerprint(module, names), [report.findings, *report[2:]]]
        self.store.put(("report", *module), stamp, entry)
        return Analysed(report, tuple(names))

    def fingerprint(self, module: Module, names: Iterable[str]) -> str:
        finder = self.search.finder(module.root)
        parts = (repr(self.search.versions(module.path)), *map(finder.fingerprint, names))
        return digest_of("\n".join(parts).encode(errors="replace"))


def _report_of(findings: Any, revealed: Any, faults: Any, coverage: Any, unchecked: Any) -> Report:
    operations, known, losses, spent = coverage
    return Report(
        findings=tuple(map(_finding_of, findings)),
        revealed=_notes_of(revealed),
        faults=_notes_of(faults),
        coverage=Coverage(operations, known, tuple(Loss(*e) for e in losses), _notes_of(spent)),
        unchecked=tuple(Unchecked(*each) for each in unchecked),
    )


def _notes_of(entries: Any) -> tuple[Note, ...]:
    return tuple(Note(Span(*span), text) for span, text in entries)


def _finding_of(entry: Any) -> Finding:
    path, span, code, text, fix, lines, related, home = entry
    others = tuple(Related(*each) for each in related)
    home = home and Home(home[0], Span(*home[1]), home[2])
    return Finding(path, Span(*span), code, text, fix, tuple(lines), others, home)
