"""Expands defaults lists into the configs that Hydra merges, each with its package."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from substrax._analysis.domain import values
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.places import Origin
from substrax._analysis.domain.values import PYTHON_NONE, Value
from substrax._analysis.libraries.configs.reading import Refusal, nearest
from substrax._analysis.libraries.files.refusals import Lacking
from substrax._analysis.libraries.hydra import sections
from substrax._analysis.libraries.hydra.omegaconf import text_of, texts_of
from substrax._analysis.libraries.hydra.overrides import Override
from substrax._analysis.libraries.hydra.repository import Config, Repository

type _Choice = str | list[str] | None

_GLOBAL, _SELF = "_global_", "_self_"
_MOST_CONFIGS = 300


class Part(NamedTuple):
    content: Value
    package: str


@dataclass(frozen=True, slots=True)
class _Entry:
    """One item of a defaults list."""

    folder: str
    """As it is written, relative to the config that lists it."""
    choice: _Choice
    origin: Origin
    package: str | None = None
    is_group: bool = True
    """It has the form `group: option`, and so can be overridden."""
    keywords: Sequence[str] = ()
    base: tuple[str, str] = ("", "")
    """The group and the package of the config that lists it."""

    @property
    def group(self) -> str:
        return posixpath.join(self.base[0], self.folder).strip("/")

    def package_with(self, header: str | None = None) -> str:
        own = self.package
        if own is None:
            own = f"{_GLOBAL}.{header}" if header else self.folder.strip("/").replace("/", ".")
        if re.search("_group_|_name_", own):
            raise Unsure  # What these mean depends on the version.
        whole = ".".join(filter(None, (self.base[1], "" if own == "_here_" else own)))
        return whole.rpartition(_GLOBAL)[2].removeprefix(".")

    @property
    def key(self) -> str:
        """By which it is overridden."""
        package = self.package_with()
        is_usual = package == self.group.replace("/", ".")
        return self.group if is_usual else f"{self.group}@{package or _GLOBAL}"


def _entry(item: Value, origin: Origin) -> _Entry:
    section = sections.of(item)
    if section is None:
        path, at, package = text_of(item).partition("@")
        return _Entry(*posixpath.split(path), origin, package if at else None, is_group=False)
    if len(section.keys) != 1:
        raise Unsure
    [key] = section.keys
    written, at, package = key.partition("@")
    *keywords, group = written.split(" ")
    value = section.stored(key) or PYTHON_NONE
    choice = None if value == PYTHON_NONE else values.text_of(value) or texts_of(value)
    return _Entry(group, choice, section.origin_of(key), package if at else None, True, keywords)


def _entries_of(config: Config) -> list[_Entry]:
    section = sections.of(config.content)
    listed = section.stored("defaults") if section else None
    if section is None or listed is None:
        return []
    items = values.fixed_items(listed)
    if items is None:
        raise Unsure
    return [_entry(each, section.origin_of("defaults")) for each in items]


def _choice_of(override: Override) -> _Choice:
    value = override.value
    options = [each.content for each in value.items or [value]] if value else []
    if value and value.items != [] and not all(isinstance(each, str) for each in options):
        fix = f"Name one of its options, or leave it out with ~{override.key}"
        problem = f'"{override.key}" is a config group, which takes only names'
        raise Refusal(problem, fix, override.origin)
    return None if value is None else value.content if value.items is None else options


@dataclass
class Expansion:
    """A later entry overrides an earlier one, so each list is walked from its end."""

    repository: Repository
    is_whole: bool
    _chosen: dict[str, tuple[_Choice, Origin]] = field(default_factory=lambda: {})
    _deleted: dict[str, tuple[_Choice, Origin]] = field(default_factory=lambda: {})
    _seen: dict[str, _Choice] = field(default_factory=lambda: {})
    _used: set[str] = field(default_factory=set[str])
    _count: int = 0
    has_gaps: bool = False
    """A group is still to be chosen."""

    def parts(self, name: str | None, overrides: Sequence[Override], origin: Origin) -> list[Part]:
        """`overrides` are those that name groups."""
        added: list[_Entry] = []
        for each in overrides:
            key = each.key if each.package is None else f"{each.key}@{each.package}"
            if each.sign == "++":
                problem = f'"{each.key}" is a config group, which "++" cannot add'
                raise Refusal(problem, f"Write +{each.text[2:]}, or no plus at all", each.origin)
            if each.sign == "+":
                added.append(_Entry(each.key, _choice_of(each), each.origin, each.package))
            else:
                (self._deleted if each.sign else self._chosen)[key] = _choice_of(each), each.origin
        primary = _Entry(*posixpath.split(name or ""), origin, is_group=False)
        found = self._expanded(primary, added) if name else self._listed(primary, None, added)
        self._check_all_are_used()
        for index, part in enumerate(found):
            # Some versions merge such a config without copying it, and so change it.
            if not part.package and any(e.content is part.content for e in found[index + 1 :]):
                raise Unsure
        return found

    def _check_all_are_used(self) -> None:
        unused = [(key, e[1]) for key, e in self._chosen.items() if key not in self._used]
        unused += [(key, e[1]) for key, e in self._deleted.items() if f"~{key}" not in self._used]
        for key, origin in [] if self.has_gaps else unused:
            others = [
                each for each in self._seen if each.partition("@")[0] == key.partition("@")[0]
            ]
            fix = f'Did you mean "{others[0]}"?' if others else f"To add it, write +{key}=OPTION"
            if key in self._deleted:
                raise Refusal(f'No defaults list has that "{key}" to delete', "Remove it", origin)
            raise Refusal(f'No defaults list has the group "{key}"', fix, origin)

    def _expanded(self, entry: _Entry, added: Sequence[_Entry] = ()) -> list[Part]:
        self._count += 1
        if self._count > _MOST_CONFIGS or isinstance(entry.choice, list):
            raise Unsure
        if entry.is_group and not self._is_kept(entry):
            return []
        if entry.choice is None:
            return []
        options = self.repository.options(entry.group)
        if entry.choice == "???":
            self.has_gaps = True
            if not self.is_whole:
                return []
            fix = f"Choose one, as with {entry.key}={min(options, default='OPTION')}"
            raise Lacking(
                f'No option of the group "{entry.key}" has been chosen', fix, entry.origin
            )
        path = posixpath.join(entry.group, entry.choice)
        config = self.repository.load(path)
        if config is None and "optional" not in entry.keywords:
            fix = nearest(entry.choice, options, "Correct its name")
            raise Lacking(f'There is no config "{path}"', fix, entry.origin)
        return [] if config is None else self._listed(entry, config, added)

    def _is_kept(self, entry: _Entry) -> bool:
        key = entry.key
        if key in self._deleted and self._deleted[key][0] in (None, entry.choice):
            self._used.add(f"~{key}")
            return False
        if key in self._seen:
            if self._seen[key] == entry.choice:
                raise Unsure  # Hydra refuses some such repeats, and not others.
            fix = f'Write "override {entry.folder}:" in a file, or no plus on the command line'
            raise Refusal(f'The group "{key}" is given two options', fix, entry.origin)
        self._seen[key] = entry.choice
        return True

    def _listed(self, owner: _Entry, config: Config | None, added: Sequence[_Entry]) -> list[Part]:
        package = owner.package_with(config.package if config else None)
        entries = _entries_of(config) if config else []
        if not any(each.choice == _SELF for each in entries):
            entries.append(_Entry("", _SELF, owner.origin, is_group=False))
        entries = [replace(each, base=(owner.group, package)) for each in (*entries, *added)]
        entries = [each for each in entries if not each.group.startswith("hydra/")]
        for each in entries:
            if "override" in each.keywords:
                self._chosen.setdefault(each.key, (each.choice, each.origin))
        entries = [each for each in entries if "override" not in each.keywords]
        found: dict[int, list[Part]] = {}
        waiting: dict[int, _Entry] = {}
        for index, written in reversed(list(enumerate(entries))):
            entry = self._overridden(written)
            if entry.choice == _SELF:
                found[index] = [Part(config.content, package)] if config else []
            elif "${" in f"{entry.folder}{entry.choice}":
                waiting[index] = entry
            else:
                found[index] = self._options(entry)
        found |= {index: self._expanded(self._resolved(each)) for index, each in waiting.items()}
        return [part for index in sorted(found) for part in found[index]]

    def _overridden(self, entry: _Entry) -> _Entry:
        if not entry.is_group or entry.key not in self._chosen:
            return entry
        self._used.add(entry.key)
        choice, origin = self._chosen[entry.key]
        return replace(entry, choice=choice, origin=origin)

    def _options(self, entry: _Entry) -> list[Part]:
        if not isinstance(entry.choice, list):
            return self._expanded(entry)
        each = (replace(entry, choice=name, is_group=False) for name in reversed(entry.choice))
        return [part for parts in reversed(list(map(self._expanded, each))) for part in parts]

    def _resolved(self, entry: _Entry) -> _Entry:
        def chosen(found: re.Match[str]) -> str:
            choice = self._seen.get(found[1])
            if found[1] not in self._seen and re.fullmatch(r"\w+", found[1]) and not self.has_gaps:
                fix = nearest(found[1], self._seen, "Add that group to the list")
                raise Lacking(f'No option of "{found[1]}" has been chosen', fix, entry.origin)
            if not isinstance(choice, str) or choice == "???":
                raise Unsure
            return choice

        if not entry.is_group or not isinstance(entry.choice, str) or "${" in entry.folder:
            raise Unsure
        return replace(entry, choice=re.sub(r"\$\{([^}]*)\}", chosen, entry.choice))
