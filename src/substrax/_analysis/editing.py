"""Analyses a file again and again as it is edited, and spares what an edit cannot have changed.

A definition in which nothing was found is not checked again while its text, and that of all that it
can reach by name, stay the same. One with a finding always is, so no place is ever out of date.
The rules about classes are quick, and always see the whole file.
"""

import ast
import re
import unicodedata
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial

from substrax._analysis import api
from substrax._analysis.domain.events import Recording
from substrax._analysis.domain.places import Module
from substrax._analysis.domain.transforming import ReadAfterDonation
from substrax._analysis.finding import Fact, Report
from substrax._analysis.interpreter import checking
from substrax._analysis.interpreter.frame import Detail
from substrax._analysis.project import scopes, scripts
from substrax._analysis.project.changes import changes_in
from substrax._analysis.project.source import Finder, Source
from substrax._analysis.versions import Versions


def _words(text: str) -> frozenset[str]:
    """All the names that it may use, in quoted annotations too."""
    return frozenset(re.findall(r"\w+", unicodedata.normalize("NFKC", text)))


def _text_of(source: Source, statement: ast.stmt) -> str:
    decorators: list[ast.expr] = getattr(statement, "decorator_list", [])
    first = min([statement.lineno, *(each.lineno for each in decorators)])
    return "\n".join(source.lines[first - 1 : statement.end_lineno])


def _surroundings(source: Source) -> Hashable:
    """What the interpreter asks of a module as a whole."""
    changes = changes_in(source)
    classes = [each for each in source.body if isinstance(each, ast.ClassDef)]
    members = tuple(
        (each.name, *map(ast.dump, each.bases), *scopes.bindings_in(each.body))
        for each in classes
        if each.bases
    )
    changed = (changes.rebound, changes.mutated, changes.touched, changes.attributes)
    handed = changes.handed_over & {each.name for each in (*classes, *changes.classes)}
    return members, source.imports, tuple(frozenset(each) for each in (*changed, handed))


def _setters(body: Sequence[ast.stmt], words: Sequence[frozenset[str]]) -> dict[str, list[int]]:
    """The statements that may set or change each of the module's names."""
    inert = (*scopes.DEFINITIONS, ast.Import, ast.ImportFrom)
    bound = [scopes.bindings_in([each]).keys() for each in body]
    variables = {
        n for e, names in zip(body, bound, strict=True) if type(e) not in inert for n in names
    }
    found: dict[str, list[int]] = {}
    for index, statement in enumerate(body):
        changed = () if isinstance(statement, inert) else words[index] & variables
        for name in {*bound[index], *changed}:
            found.setdefault(name, []).append(index)
    return found


def _keys(
    source: Source, texts: Sequence[str], words: Sequence[frozenset[str]]
) -> dict[ast.stmt, Hashable]:
    setters = _setters(source.body, words)
    uses = [{i for n in (*(setters.keys() & e), "*") for i in setters.get(n, ())} for e in words]

    def reached(start: int) -> Iterable[int]:
        found, pending = {start}, [start]
        while pending:
            fresh = uses[pending.pop()] - found
            found |= fresh
            pending += fresh
        return sorted(found)

    return {
        statement: (texts[index], *(texts[each] for each in reached(index)))
        for index, statement in enumerate(source.body)
        if isinstance(statement, scopes.DEFINITIONS)
    }


def _needs_all(recording: Recording) -> bool:
    """Whether a finding may be excused by what a definition that was spared does."""
    return recording.is_read_back or bool(recording.of(ReadAfterDonation))


class Session:
    """For one file, while the modules that it reads stay as they are."""

    def __init__(self, versions: Versions) -> None:
        self.versions = versions
        self._surroundings: Hashable = None
        self._words: dict[str, frozenset[str]] = {}
        self._quiet: set[Hashable] = set()
        self._others: dict[Module, Recording] = {}

    def report(self, source: Source, find: Finder, poll: Callable[[], None]) -> Report:
        """`poll` is called often, and may raise to end the work."""
        has_arrays = api.can_reach_arrays(source, find)
        report = self._interpreted(source, find, poll) if has_arrays else Report()
        poll()
        return api.with_class_rules(report, source, find)

    def _interpreted(self, source: Source, find: Finder, poll: Callable[[], None]) -> Report:
        texts = [_text_of(source, each) for each in source.body]
        self._words = {each: self._words.get(each) or _words(each) for each in texts}
        keys = _keys(source, texts, [self._words[each] for each in texts])
        surroundings = _surroundings(source)
        quiet = self._quiet if surroundings == self._surroundings else set[Hashable]()
        spared = {each for each, key in keys.items() if key in quiet}
        commands = list(scripts.commands_of(source, find))
        record = partial(
            checking.record, source, find, self.versions, is_launched=bool(commands), poll=poll
        )

        with api.deep_stack():
            recording = record(spared=spared)
            if spared and _needs_all(recording):
                recording, spared = record(), set[ast.stmt]()
            recorder = api.recorder_of(self._others, find, self.versions, poll)
            report = api.with_launches(recording, commands, find, self.versions, recorder, poll)
        known = () if _needs_all(recording) else recording.quiet | spared
        self._quiet = {key for each, key in keys.items() if each in known}
        self._surroundings = surroundings
        return report


def facts(
    source: Source,
    find: Finder,
    versions: Versions,
    poll: Callable[[], None],
    others: Sequence[api.Script] = (),
) -> Sequence[Fact]:
    """What is known wherever a value is assigned or used, in the launches of the `others` too."""
    if not api.can_reach_arrays(source, find):
        return ()
    with api.deep_stack():
        is_launched = any(scripts.commands_of(source, find))
        recording = checking.record(
            source, find, versions, detail=Detail.USES, is_launched=is_launched, poll=poll
        )
        return api.facts_of(recording, [(source, find), *others], versions, Detail.USES, poll)
