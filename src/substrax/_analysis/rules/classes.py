"""Runs the rules about records, key aliases and checkpoints, and makes findings of their claims.

Each family is imported only for a module that can have a part in it.
"""

import ast
import sys
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from substrax._analysis.finding import Claim, Finding, Span, Unchecked
from substrax._analysis.project import queries
from substrax._analysis.project.modules import LIBRARIES
from substrax._analysis.project.source import Finder, Source, statements_in
from substrax._spec.codes import Code

if TYPE_CHECKING:
    from substrax._analysis.classes.definitions import Written
    from substrax._analysis.classes.names import Program, Scope
    from substrax._analysis.classes.stateful import Hints
    from substrax._analysis.classes.uses import Use
    from substrax._analysis.project.ignores import Ignores

# What these return is made to be saved, and to parse them would outlast the rest of a check.
_NOT_READ_FOR_STATES = LIBRARIES | {"orbax", "grain"}
_OF_RECORDS = (Code.RECORD_FIELD, Code.RECORD_FROZEN)


class ClassRules:
    def __init__(self, source: Source, find: Finder, program: "Program | None" = None) -> None:
        self._source, self._find, self._program = source, find, program
        self.unchecked: list[Unchecked] = []

    @cached_property
    def _module(self) -> "Scope":
        from substrax._analysis.classes.names import Program

        return (self._program or Program(self._find, self._source)).scope(self._source)

    @cached_property
    def _ignores(self) -> "Ignores":
        from substrax._analysis.project.ignores import Ignores

        return Ignores(self._source.text)

    def _reaches(self, topic: str) -> bool:
        if queries.mentions(self._source, topic):
            return True
        is_skipped = (LIBRARIES | sys.stdlib_module_names).__contains__
        names = (e for e in queries.likely_imports(self._source) if not is_skipped(e.split(".")[0]))
        return any(self._find(queries.mention(topic, each)) for each in names)

    @cached_property
    def _has_subclasses(self) -> bool:
        statements = statements_in(self._source.body, nested=True)
        return any(isinstance(each, ast.ClassDef) and each.bases for each in statements)

    def classes(self, topic: str) -> "Iterator[Written]":
        """The module's classes, if one may have to do with a topic, itself or through a base."""
        if queries.mentions(self._source, topic) or (self._has_subclasses and self._reaches(topic)):
            from substrax._analysis.classes.definitions import written

            for scope, statement in self._module.definitions():
                if isinstance(statement, ast.ClassDef):
                    yield written(statement, scope)

    def claims(self) -> list[Claim]:
        found = [*self._of_own_records()]
        for cls in self.classes(queries.STATES):
            found += self.of_checkpoint(cls)
        text = self._source.text
        if ("type " in text or "TypeAliasType" in text) and self._reaches(queries.KEY_CLASSES):
            from substrax._analysis.rules import jax_key_alias

            found += jax_key_alias.claims(self._module)
        return list(self._said_once(found))

    def _of_own_records(self) -> Iterator[Claim]:
        classes, has_calls = list(self.classes(queries.CONFIGS)), self._reaches(queries.RECORDS)
        if classes or has_calls:
            from substrax._analysis.classes import uses

            calls = uses.Calls(self._module).uses() if has_calls else ()
            yield from self.of_records([*calls, *uses.of_configs(classes)])

    def of_records(self, uses: "list[Use]") -> Iterator[Claim]:
        if uses:
            from substrax._analysis.classes.records import Records
            from substrax._analysis.rules import record_field, record_frozen

            records = Records(self._source, uses)
            self.unchecked += records.unchecked()
            yield from (*record_field.claims(records), *record_frozen.claims(records))

    def of_checkpoint(self, cls: "Written", hints: "Hints | None" = None) -> list[Claim]:
        """Less what is said of one of its bases, in that base's own place."""
        found = _of_stateful(cls, hints)
        bases = (e for e in cls.mro[1:] if found and cls.program.is_reported(e.source))
        said = {each[:2] for base in bases for each in _of_stateful(base, hints)}
        return [each for each in found if each[:2] not in said]

    def _said_once(self, claims: Iterable[Claim]) -> Iterator[Claim]:
        """A record's fault is shown at its first use that has no `type: ignore` for it."""
        said: set[object] = set()
        for claim in sorted(claims, key=lambda e: (e.at.lineno, e.at.col_offset, e.message)):
            is_per_line = claim.code not in _OF_RECORDS or self.is_passed_on(claim)
            key = (
                claim.code,
                claim.subject,
                claim.message if claim.code not in _OF_RECORDS else "",
            )
            if (place := (key, claim.at.lineno if is_per_line else None)) not in said:
                said.add(place)
                yield claim

    def is_passed_on(self, claim: Claim) -> bool:
        line = claim.at.lineno
        return claim.code in _OF_RECORDS and self._ignores.by_type_ignore(claim.code, [line])

    def finding(self, claim: Claim) -> Finding:
        """Of what spans several lines, the first is marked."""
        line, start, end = claim.at.lineno, claim.at.col_offset, claim.at.end_col_offset or 0
        if claim.at.end_lineno != line:
            end = len(self._source.lines[line - 1].rstrip().encode(errors="replace"))
        span = Span(line, start, line, end)
        return Finding(self._source.path, span, claim.code.value, claim.message, claim.fix)


def _of_stateful(cls: "Written", hints: "Hints | None") -> list[Claim]:
    has_methods = cls.definer("get_state") or cls.definer("set_state")
    if not has_methods and not cls.has_base("substrax.Checkpointable"):
        return []
    from substrax._analysis.classes.inference import Inference
    from substrax._analysis.classes.stateful import Stateful
    from substrax._analysis.rules import (
        checkpoint_key,
        checkpoint_shared,
        checkpoint_signature,
        checkpoint_unread,
        checkpoint_unsaved,
        checkpoint_value,
    )

    reader = Inference(lambda name: name.partition(".")[0] not in _NOT_READ_FOR_STATES)
    stateful = Stateful(cls, reader, hints)
    found = list(checkpoint_signature.claims(stateful))
    if stateful.has_state:
        others = (checkpoint_key, checkpoint_unread, checkpoint_shared, checkpoint_unsaved)
        for rule in (checkpoint_value,) if found else (checkpoint_value, *others):
            found += rule.claims(stateful)
    return found
