"""Turns a config back into what Python has."""

from collections.abc import Hashable

from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.values import (
    UNKNOWN,
    Constant,
    Dict,
    Entries,
    Items,
    List,
    Value,
)
from substrax._analysis.libraries.files.data import DEEPEST, MOST_VALUES
from substrax._analysis.libraries.hydra import sections
from substrax._analysis.libraries.hydra.converting import MISSING, is_interpolation
from substrax._analysis.libraries.hydra.sections import ListConfig, Section


class Plain:
    """Turns a config into dictionaries and lists, or with `builds` into its dataclasses."""

    def __init__(
        self, call: Call, *, resolves: bool, needs_all: bool = False, builds: bool = False
    ) -> None:
        self._call, self._resolves = call, resolves
        self._needs_all, self._builds = needs_all, builds
        self._count = 0

    def of(self, value: Value, depth: int = 0) -> Value:
        self._count += 1
        if depth > DEEPEST or self._count > MOST_VALUES:
            raise Unsure
        if isinstance(value, List):
            items = (self.of(each, depth + 1) for each in value.content.items)
            return List(Items(tuple(items)))
        section = sections.of(value)
        if section is None:
            return value
        known = [key for key in section.keys if section.has(key)]
        found = {key: self.of(self._read(section, key), depth + 1) for key in known}
        if self._builds and section.schema:
            return self._built(section, found)
        entries: dict[Hashable, Value] = {Constant(key): each for key, each in found.items()}
        return Dict(Entries(entries, section.is_complete))

    def _read(self, section: Section, key: str) -> Value:
        stored = section.stored(key) or UNKNOWN
        if stored == MISSING and not self._needs_all:
            return stored if section.notes.is_whole else section.quietly(key)
        is_kept = not self._resolves and (is_interpolation(stored) or isinstance(stored, List))
        return stored if is_kept else section.read(key)

    def _built(self, section: Section, found: dict[str, Value]) -> Value:
        record = section.schema
        fields = [each.name for each in record.fields if each.init] if record else []
        if record is None or sorted(fields) != sorted(found):
            return UNKNOWN
        # The versions of OmegaConf differ on whether a tuple comes back as a list.
        given = {
            name: ListConfig(each.content) if isinstance(each, List) else each
            for name, each in found.items()
        }
        return self._call.given((), given).to(record.source)
