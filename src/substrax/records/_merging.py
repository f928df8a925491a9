"""Lays the data of each file over that of the files before it, and keeps which gave what."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from substrax._spec.tree import Form, Node
from substrax._spec.words import OPEN_FORMS
from substrax.records import _steps


@dataclass(frozen=True, slots=True)
class Origin:
    file: int
    """The index of the last file that gave this value, or a part of it."""
    inside: "dict[str, Origin]" = field(default_factory=dict[str, "Origin"])
    """By key, if several files gave it."""

    def at(self, step: str | int) -> "Origin":
        return self.inside.get(str(step)) or Origin(self.file)

    def file_of(self, path: Iterable[str]) -> int:
        origin = self
        for step in path:
            origin = origin.at(step)
        return origin.file


FIRST = Origin(0)


def merged(contents: Sequence[Any], root: Node) -> tuple[Any, Origin]:
    """Copies what it changes, as YAML's aliases share their values."""
    data, origin = contents[0], FIRST
    for file, later in enumerate(contents[1:], 1):
        if data.__class__ is not dict:
            break  # Replacing it would hide the mistake, which the reader names.
        data, origin = _laid_over(data, origin, later, file, root)
    return data, origin


def _laid_over(
    data: Any, origin: Origin, later: Any, file: int, node: Node | None
) -> tuple[Any, Origin]:
    if data.__class__ is not dict or later.__class__ is not dict:
        return later, Origin(file)
    holders, entries = _steps.Holders(node), data | later
    holder = holders.of_object(entries)
    if _is_another_member(holders, data, later) or not (holder or holders.tag or _is_free(node)):
        return later, Origin(file)
    inside = {key: origin.at(key) for key in data}
    for key, value in later.items():
        inner = _steps.entry_node(holder, key)
        entries[key], inside[key] = _laid_over(data.get(key), origin.at(key), value, file, inner)
    return entries, Origin(file, inside)


def _is_another_member(
    holders: _steps.Holders, data: dict[str, Any], later: dict[str, Any]
) -> bool:
    """An earlier file may leave the choice of a union's member to a later one."""
    if holders.tag not in later:
        return False
    before = holders.of_object(data)
    has_chosen = before is not None or holders.tag in data
    return has_chosen and before is not holders.of_object(later)


def _is_free(node: Node | None) -> bool:
    """Whether it takes an object of any keys. The object of an array is one value."""
    forms = {each.form for each in _steps.options(node)}
    return Form.ARRAY not in forms and not forms.isdisjoint(OPEN_FORMS)


def array_holders(data: Any, origin: Origin, node: Node | None) -> Iterator[tuple[Any, int]]:
    """Each value that may be read as an array or hold one, with the file that gave it."""
    if data.__class__ in (str, list, dict):
        yield data, origin.file
    holder = _steps.holder(node, data) if data.__class__ in (list, dict) else None
    if holder is not None:
        for step, item, inner in _steps.inside(data, holder):
            yield from array_holders(item, origin.at(step), inner)
