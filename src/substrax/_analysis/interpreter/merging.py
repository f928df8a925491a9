"""The join of a launch, in which two trees of arrays with one structure stay such a tree.

A step of training replaces each dict and record of the state by a new one. Joined as objects, they
would be lost.
"""

from collections.abc import Sequence
from functools import reduce
from weakref import WeakSet

from substrax._analysis.domain import joins, pytrees, values
from substrax._analysis.domain.dims import Variadic
from substrax._analysis.domain.values import Array, Dict, Entries, Items, List, Object, Value

DEEPEST = 24
ALIASED: WeakSet[Dict] = WeakSet()
"""Dicts that may be changed through one that stands for several."""


def join_all(given: Sequence[Value]) -> Value:
    return reduce(_join, given) if given else values.UNKNOWN


def _join(a: Value, b: Value, depth: int = 0) -> Value:
    if a is b or type(a) is not type(b) or depth > DEEPEST:
        return joins.join(a, b)
    if isinstance(a, Dict) and isinstance(b, Dict) and _are_trees(a, b, depth):
        first, second = a.content.entries, b.content.entries
        made = Dict(Entries({key: _join(e, second[key], depth + 1) for key, e in first.items()}))
        ALIASED.update((a, b, made))
        return made
    if isinstance(a, Object) and isinstance(b, Object) and _are_trees(a, b, depth):
        slots = {name: _join(each, b.slots[name], depth + 1) for name, each in a.slots.items()}
        return Object(a.cls, a.origin, slots)
    if isinstance(a, List) and isinstance(b, List) and _are_trees(a, b, depth):
        return List(_join_items(a.content, b.content, depth))
    if type(a) is Items and type(b) is Items and _are_alike(a, b):
        return _join_items(a, b, depth - 1)
    if isinstance(a, Entries) and isinstance(b, Entries) and a.entries.keys() == b.entries.keys():
        entries = {key: _join(each, b.entries[key], depth) for key, each in a.entries.items()}
        return Entries(entries, a.is_complete and b.is_complete, a.is_shared or b.is_shared)
    if isinstance(a, values.Stacked) and isinstance(b, values.Stacked) and a.length == b.length:
        return values.Stacked(_join(a.each, b.each, depth + 1), a.length)
    return joins.join(a, b)


def _join_items(a: Items, b: Items, depth: int) -> Items:
    pairs = zip(a.items, b.items, strict=True)
    items = (x if isinstance(x, Variadic) else _join(x, y, depth + 1) for x, y in pairs)
    return Items(tuple(items), _join(a.each, b.each, depth + 1))


def _are_alike(a: Value, b: Value) -> bool:
    """Whether both are wholly known, and have the same top level."""
    first, second = pytrees.node_of(a), pytrees.node_of(b)
    if first is None or second is None:
        return False
    if not (first.is_complete and second.is_complete):
        return pytrees.repeats_in(a) is not None and pytrees.repeats_in(a) == pytrees.repeats_in(b)
    is_same = first.kind is second.kind and first.children.keys() == second.children.keys()
    if isinstance(a, Object) and isinstance(b, Object):
        return is_same and a.slots.keys() == b.slots.keys() and not a.cls.is_module
    return is_same


def _are_trees(a: Value, b: Value, depth: int) -> bool:
    """One with no array is more likely a config or a registry, which is changed in place."""
    if not _are_alike(a, b):
        return False
    return depth > 0 or any(isinstance(each, Array) for each in pytrees.flatten(a))
