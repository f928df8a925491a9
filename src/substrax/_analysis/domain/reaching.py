"""All that can be got at through a value, and a copy of it."""

from collections.abc import Callable, Iterable, Iterator, Mapping

from substrax._analysis.domain import escaping, values
from substrax._analysis.domain.values import (
    UNKNOWN,
    Container,
    Dict,
    Entries,
    Items,
    List,
    Object,
    OneOf,
    Stacked,
    Unknown,
    Value,
)

MOST_VALUES, _DEEPEST = 5000, 24


def reachable(roots: Iterable[Value]) -> Iterator[Value]:
    pending, seen = list(roots), dict[int, Value]()
    while pending and len(seen) < MOST_VALUES:
        value = pending.pop()
        if id(value) in seen:
            continue
        seen[id(value)] = value
        yield value
        if isinstance(value, Object):
            pending += value.slots.values()
        else:
            pending += (value.each,) if isinstance(value, Stacked) else escaping.inside(value)


def copied(root: Value, changed: Mapping[str, Value] | None = None) -> Value:
    """A deep copy, in which each object that has one of the `changed` attributes gets its value."""
    copies: dict[int, Value] = {}

    def copy(value: Value, depth: int) -> Value:
        if not isinstance(value, Object | Container | Items | Stacked | OneOf):
            return Unknown(value.reason) if isinstance(value, Unknown) else value
        if id(value) not in copies:
            copies[id(value)] = UNKNOWN  # It may hold itself.
            if depth < _DEEPEST and len(copies) < MOST_VALUES:
                copies[id(value)] = _rebuilt(
                    value, lambda each: copy(each, depth + 1), changed or {}
                )
        return copies[id(value)]

    return copy(root, 0)


def _rebuilt(value: Value, copy: Callable[[Value], Value], changed: Mapping[str, Value]) -> Value:
    if isinstance(value, Object):
        slots = {name: changed.get(name) or copy(each) for name, each in value.slots.items()}
        return Object(value.cls, value.origin, slots, is_exact=value.is_exact)
    if isinstance(value, Dict):
        entries = {key: copy(each) for key, each in value.content.entries.items()}
        return Dict(Entries(entries, value.content.is_complete))
    if series := values.items_of(value):
        made = Items(tuple(map(copy, series.items)), copy(series.each))
        return List(made) if isinstance(value, List) else made
    if isinstance(value, Stacked):
        return Stacked(copy(value.each), value.length)
    return OneOf(tuple(map(copy, values.options_of(value))))
