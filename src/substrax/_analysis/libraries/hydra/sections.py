"""How a `DictConfig` is held, and how it is read.

It is an object with a slot for each key, so that it is branched, joined and forgotten as any other
is. A slot holds what was stored: an interpolation is text until it is read.
"""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field

from substrax._analysis.domain import joins, sizes, values
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.places import Origin
from substrax._analysis.domain.values import (
    FALSE,
    PYTHON_NONE,
    TRUE,
    UNKNOWN,
    UNSET,
    Abstract,
    Constant,
    Entries,
    Items,
    List,
    Object,
    Unknown,
    Value,
)
from substrax._analysis.libraries.classes import LibraryClass
from substrax._analysis.libraries.configs.reading import Refusal, nearest
from substrax._analysis.libraries.files import schemas
from substrax._analysis.libraries.files.refusals import Lacking, NoSuchKey
from substrax._analysis.libraries.hydra import converting
from substrax._analysis.libraries.hydra.converting import MISSING, is_interpolation
from substrax._analysis.libraries.python import literals
from substrax._spec.tree import Node

STRUCT = "<struct>"
"""Whether new keys are refused. A section with no such slot is as its parent."""
OPEN = "<open>"
"""It may have keys that we do not know of."""
EXTENSIBLE = "<extensible>"
"""A command line that is yet to be given may add keys to it, at any depth."""
SCHEMA = "<schema>"
_NOTES, _LINK, _KEY = "<notes>", "<link>", "."

OTHER_METHODS = frozenset({"clear", "popitem", "items_ex"})
"""Those that are not followed."""
_BASES = frozenset(
    {"omegaconf.DictConfig", "omegaconf.Container", "typing.Mapping", "typing.MutableMapping"}
    | {"collections.abc.Mapping", "collections.abc.MutableMapping"}
)
_STRANGERS = frozenset(
    {"omegaconf.ListConfig", "typing.Dict"}
    | {f"builtins.{name}" for name in ("dict", "list", "tuple", "str", "int", "float", "bool")}
)

_INNERMOST = re.compile(r"\$\{([^${}]*)\}")
_REFERENCE = re.compile(r"\s*(\.*)((?:[\w-]+|\[[\w-]+\])(?:\.[\w-]+|\[[\w-]+\])*)\s*")
_MOST_LOOKUPS = 200


class ListConfig(List):
    """It is read as a list is, but it is none to `isinstance`, and it has a hash."""


@dataclass(frozen=True, slots=True)
class Schema(Abstract):
    record: Node


@dataclass(frozen=True, slots=True)
class _Notes(Abstract):
    is_whole: bool
    origins: dict[str, Origin] = field(compare=False)
    """Of each key, for messages."""


@dataclass(frozen=True, slots=True)
class _Link(Abstract):
    """The way up. It is set as a section is read, so that a copy's parts lead to the copy."""

    parent: Object
    key: str
    is_in_a_list: bool


class ConfigClass(LibraryClass):
    def changeable(self, instance: Object) -> Sequence[str]:
        return [*(_KEY + key for key in Section(instance).keys), OPEN, STRUCT]

    def unsettled(self, instance: Object) -> Sequence[str]:
        return ()

    def read(self, instance: Object, name: str, call: Call) -> Value | None:
        reader = self.bound(instance, "__getattr__") or UNKNOWN
        return self.bound(instance, name) or call.of(reader, Constant(name))

    def store(self, instance: Object, name: str, value: Value, call: Call) -> None:
        call.of(self.bound(instance, "__setattr__") or UNKNOWN, Constant(name), value)

    def has_attribute(self, instance: Object, name: str) -> bool | None:
        is_its_own = name in OTHER_METHODS or name in self.methods or name.startswith("_")
        return None if is_its_own else Section(instance).has(name)

    def is_subclass(self, name: str) -> bool | None:
        return name in _BASES or (False if name in _STRANGERS else None)

    def entries(self, instance: Object) -> Entries:
        section = Section(instance)
        found: dict[Hashable, Value] = {
            Constant(key): section.quietly(key) for key in section.keys if section.has(key)
        }
        return Entries(found, section.is_complete)


CONFIG = ConfigClass("DictConfig", "", lambda _: {})


def new(origin: Origin, *, is_whole: bool) -> "Section":
    return Section(Object(CONFIG, origin, {_NOTES: _Notes(is_whole, {})}))


def of(value: Value | None) -> "Section | None":
    return Section(value) if isinstance(value, Object) and value.cls is CONFIG else None


def slot(key: str) -> str:
    return _KEY + key


def steps_of(path: str) -> list[str]:
    return re.findall(r"[^.\[\]]+", path)


@dataclass(frozen=True, slots=True)
class Section:
    held: Object

    @property
    def keys(self) -> list[str]:
        """Those that it may have."""
        return [name[1:] for name in self.held.slots if name.startswith(_KEY)]

    @property
    def notes(self) -> _Notes:
        found = self.held.slots[_NOTES]
        return found if isinstance(found, _Notes) else _Notes(False, {})

    @property
    def link(self) -> _Link | None:
        found = self.held.slots.get(_LINK)
        return found if isinstance(found, _Link) else None

    @property
    def schema(self) -> Node | None:
        found = self.held.slots.get(SCHEMA)
        return found.record if isinstance(found, Schema) else None

    @property
    def ancestry(self) -> "Iterator[Section]":
        """Itself, and on to the root."""
        section = self
        yield section
        while section.link:
            section = Section(section.link.parent)
            yield section

    @property
    def is_open(self) -> bool:
        """As it is, too, once every slot has been forgotten."""
        return OPEN in self.held.slots or self.held.slots[_NOTES] is UNKNOWN

    @property
    def may_have_others(self) -> bool:
        return self.is_open or any(EXTENSIBLE in e.held.slots for e in self.ancestry)

    @property
    def is_complete(self) -> bool:
        return not self.may_have_others and all(map(self.has, self.keys))

    @property
    def is_closed(self) -> bool:
        """Whether it is sure to refuse a new key."""
        flags = [each.held.slots[STRUCT] for each in self.ancestry if STRUCT in each.held.slots]
        is_typed = self.schema is not None and self.held.slots.get(STRUCT, TRUE) == TRUE
        return is_typed or flags[:1] == [TRUE]

    def has(self, key: str) -> bool | None:
        stored = self.held.slots.get(_KEY + key)
        if stored is None:
            return None if self.may_have_others else False
        return None if UNSET in values.options_of(stored) else True

    def name_of(self, key: str) -> str:
        above = [each.link.key for each in self.ancestry if each.link]
        return ".".join([*reversed(above), key])

    def origin_of(self, key: str) -> Origin:
        return self.notes.origins.get(key, self.held.origin)

    def hint(self, key: str) -> Node:
        if SCHEMA in self.held.slots and self.schema is None:
            return schemas.UNTOLD
        declared = schemas.field_of(self.schema, key)
        return declared.node if declared else schemas.ANY

    def stored(self, key: str) -> Value | None:
        """As it was stored. None if it is sure that there is no such key."""
        if not self.has(key):
            return None if self.has(key) is False else UNKNOWN
        found: Value = self.held.slots[_KEY + key]
        self.adopt(found, key)
        return found

    def adopt(self, value: Value, key: str, *, is_in_a_list: bool = False) -> None:
        if of(value) and isinstance(value, Object):
            value.slots[_LINK] = _Link(self.held, key, is_in_a_list)
        for each in value.content.items if isinstance(value, List) else ():
            self.adopt(each, key, is_in_a_list=True)

    def stand_beside(self, other: "Section") -> None:
        """Gives a copy the parent of its original."""
        if other.link:
            self.held.slots[_LINK] = other.link

    def detach(self) -> None:
        """Makes a root of a copy."""
        self.held.slots.pop(_LINK, None)

    def no_such_key(self, key: str) -> NoSuchKey:
        fix = nearest(key, self.keys, "Add it to the config")
        return NoSuchKey(f'The config has no key "{self.name_of(key)}"', fix, self.held.origin)

    def read(self, key: str) -> Value:
        """As `config[key]` gives it. Raises `Refusal`."""
        return _Lookup().read(self, key)

    def quietly(self, key: str) -> Value:
        try:
            return self.read(key)
        except Refusal:
            return Unknown(self.origin_of(key))

    def is_missing(self, key: str) -> bool | None:
        stored = self.stored(key)
        if stored is None or isinstance(stored, Object | List | sizes.Size):
            return False
        if stored == MISSING:
            return self.notes.is_whole or None
        return False if isinstance(stored, Constant) else None


class _Lookup:
    """The reading of one key, with all the interpolations that it leads through."""

    def __init__(self) -> None:
        self._pending: list[tuple[Object, str]] = []
        self._count = 0

    def read(self, section: Section, key: str) -> Value:
        stored = section.stored(key)
        if stored is None:
            raise section.no_such_key(key)
        name, origin = section.name_of(key), section.origin_of(key)
        if stored == MISSING:
            fix = f"Give it one, as with {name}=VALUE"
            raise Lacking(f'"{name}" is ???, and has been given no value', fix, origin)
        if stored is UNKNOWN or (stored == PYTHON_NONE and not section.notes.is_whole):
            return Unknown(origin)
        if isinstance(stored, List):
            return self._listed(section, key, stored)
        if not is_interpolation(stored):
            return stored
        if (section.held, key) in self._pending:
            raise Refusal(
                f'The interpolation of "{name}" leads back to it', "Break the cycle", origin
            )
        self._pending.append((section.held, key))
        try:
            value = self._interpolated(section, key, values.text_of(stored) or "")
            return converting.interpolated(value, section.hint(key), name, origin)
        except Unsure:
            return Unknown(origin)
        finally:
            self._pending.pop()

    def _listed(self, section: Section, key: str, stored: List) -> Value:
        """The list itself, unless an item has to be worked out."""

        def item(each: Value) -> Value:
            if isinstance(each, List):
                return self._listed(section, key, each)
            if not is_interpolation(each):
                return UNKNOWN if each == MISSING else each
            try:
                text = values.text_of(each) or ""
                return UNKNOWN if "${." in text else self._interpolated(section, key, text)
            except (Unsure, Refusal):  # It raises only if that very item is read.
                return Unknown(section.origin_of(key))

        row = stored.content
        items = tuple(map(item, row.items))
        is_same = all(a is b for a, b in zip(items, row.items, strict=True))
        return stored if is_same else ListConfig(Items(items, row.each))

    def _interpolated(self, section: Section, key: str, text: str) -> Value:
        if "\\" in text or re.search(r"\$\{[^}]*:", text):
            raise Unsure  # A resolver may do anything.
        while found := _INNERMOST.search(text):
            value = self._referred(section, key, found[1])
            if found[0] == text:
                return value
            part = literals.constant_of(value) if not isinstance(value, List) else "$"
            text = f"{text[: found.start()]}{part}{text[found.end() :]}"
            if set(str(part)) & set("${}\\") or not isinstance(literals.value_of(text), Constant):
                raise Unsure
        if "${" in text:
            raise Unsure
        return Constant(text)

    def _referred(self, section: Section, key: str, written: str) -> Value:
        found = _REFERENCE.fullmatch(written)
        self._count += 1
        if found is None or self._count > _MOST_LOOKUPS:
            raise Unsure
        ancestry, level = list(section.ancestry), len(found[1])
        passed = ancestry[: max(level - 1, 0)]
        if level > len(ancestry) or any(each.link and each.link.is_in_a_list for each in passed):
            raise Unsure
        value: Value = ancestry[level - 1].held
        for step in steps_of(found[2]):
            inner = of(value)
            if inner and inner.has(step) is False:
                problem = f'"{section.name_of(key)}" refers to "{written}", which the config lacks'
                fix = nearest(step, inner.keys, "Add that key")
                raise Refusal(problem, fix, section.origin_of(key))
            value = self.read(inner, step) if inner else item_of(value, step)
        return value


def item_of(value: Value, step: str) -> Value:
    items = values.fixed_items(value) or ()
    if not step.isdecimal() or len(step) > 6 or int(step) >= len(items):
        raise Unsure
    return items[int(step)]


def either(known: bool | None) -> Value:
    return values.BOOL if known is None else TRUE if known else FALSE


def listed(items: Sequence[Value]) -> ListConfig:
    return ListConfig(joins.tuple_of(items))
