"""What is sure of a value that may be any of several: after branches, or as a list's item."""

import operator
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import reduce
from typing import Any

from substrax._analysis.domain import dims
from substrax._analysis.domain.dims import VARIADIC, Variadic
from substrax._analysis.domain.state import Cell
from substrax._analysis.domain.values import (
    BOOL,
    FALSE,
    INT,
    MOST_ITEMS,
    PYTHON_NONE,
    REAL,
    TRUE,
    UNKNOWN,
    UNSET,
    Array,
    Condition,
    Container,
    Entries,
    Invocable,
    Items,
    Library,
    Name,
    Object,
    OneOf,
    Scalar,
    Unknown,
    Value,
    current,
    is_real,
    is_whole,
    items_of,
    options_of,
)

_MOST_OPTIONS = 6


def join_all(values: Sequence[Value]) -> Value:
    result = values[0] if values else UNKNOWN
    for value in values[1:]:
        result = join(result, value)
    return result


def join(a: Value, b: Value) -> Value:
    """What is sure of a value that is either of the two."""
    if a is b:
        return a
    if type(a) is type(b) and (rule := _JOINS.get(type(a))):
        return rule(a, b)
    if a == b:
        return Scalar(a.kind) if isinstance(a, Scalar) else a
    if number := some_number((a, b)):
        return number
    if all(isinstance(each, Condition) or each in (BOOL, TRUE, FALSE) for each in (a, b)):
        # A comparison of unknown values may be an array.
        return Condition() if Condition in (type(a), type(b)) else BOOL
    return _one_of([*options_of(a), *options_of(b)])


def some_number(given: Sequence[Value]) -> Scalar | None:
    """One of the same class as these, if they are all Python's ints or floats."""
    if all(map(is_whole, given)):
        return INT
    return REAL if all(map(is_real, given)) else None


def _one_of(options: Sequence[Value]) -> Value:
    absent = [each for each in (PYTHON_NONE, UNSET) if each in options]
    others = [each for each in options if each not in absent]
    if all(isinstance(each, Object | Invocable | Name) for each in others):
        distinct = [e for i, e in enumerate(others) if not any(alike(e, o) for o in others[:i])]
        distinct = [reduce(_blended, (o for o in others if alike(e, o)), e) for e in distinct]
        if len(distinct) == 1 and not absent:
            return distinct[0]
        return OneOf((*distinct, *absent)) if len(distinct) <= _MOST_OPTIONS else _lost(others)
    if not absent:
        return _lost(others)
    value = join_all(others)
    is_useful = UNSET in absent or isinstance(value, Array | OneOf)
    return OneOf((*options_of(value), *absent)) if is_useful else _lost([value])


def _blended(a: Value, b: Value) -> Value:
    """Of two values that are `alike`, one that is neither's key and was donated as neither."""
    if a is b or (isinstance(a, Object) and a.cls.is_module):
        return a
    if isinstance(a, Array | Unknown) and isinstance(b, Array | Unknown):
        return a if a.identity in (None, b.identity) else replace(a, identity=None)
    if isinstance(a, Items) and isinstance(b, Items):
        items = tuple(map(_blended, a.items, b.items))
        return a if all(map(operator.is_, items, a.items)) else Items(items, a.each)
    if isinstance(a, Entries) and isinstance(b, Entries):
        entries = _blended_entries(a.entries, b.entries)
        return replace(a, entries=entries) if entries else a
    if not isinstance(a, Container | Object) or not isinstance(b, Cell):
        return a
    if slots := _blended_entries(a.slots, b.slots):
        a = copy(a)
        a.slots = slots
    return a


def _blended_entries(a: Mapping[Any, Value], b: Mapping[Any, Value]) -> dict[Any, Value] | None:
    """None if nothing of `a` changes."""
    entries = {key: _blended(value, b[key]) for key, value in a.items()}
    return None if all(map(operator.is_, entries.values(), a.values())) else entries


def _lost(values: Sequence[Value]) -> Unknown:
    """An unknown value that may be any of these."""
    held: list[Value] = []
    for value in values:
        if isinstance(value, Unknown):
            held += value.may_be
        elif isinstance(value, Cell | Invocable | Items | OneOf):
            held.append(value)
    reason = next((each.reason for each in values if isinstance(each, Unknown)), None)
    return Unknown(reason, may_be=tuple({id(each): each for each in held}.values()))


def _join_arrays(a: Array, b: Array) -> Value:
    library = a.library if a.library is b.library else Library.EITHER
    identity = a.identity if a.identity is b.identity else None
    trace = a.trace if b.trace else None
    shape = dims.joined(a.dims, b.dims)
    return Array(shape, a.dtype | b.dtype, library, trace, identity, a.reason or b.reason)


def _run_of(a: Variadic, b: Value) -> Variadic:
    return a if a.count and isinstance(b, Variadic) and a.count == b.count else VARIADIC


def _join_items(a: Items, b: Items) -> Value:
    if len(a.items) == len(b.items) and dims.variadic_in(a.items) == dims.variadic_in(b.items):
        pairs = zip(a.items, b.items, strict=True)
        items = (_run_of(x, y) if isinstance(x, Variadic) else join(x, y) for x, y in pairs)
        return Items(tuple(items), join(a.each, b.each))
    return Items((VARIADIC,), join_all([element_of(each) for each in (a, b) if each.items]))


def _join_entries(a: Entries, b: Entries) -> Value:
    shared = {
        key: join(value, b.entries[key]) for key, value in a.entries.items() if key in b.entries
    }
    is_complete = a.is_complete and b.is_complete and a.entries.keys() == b.entries.keys()
    return Entries(shared, is_complete, a.is_shared or b.is_shared)


def _join_unknowns(a: Unknown, b: Unknown) -> Value:
    return a if a.identity is b.identity is not None else _lost([a, b])


_JOINS: dict[type, Callable[[Any, Any], Value]] = {
    Array: _join_arrays,
    Items: _join_items,
    Entries: _join_entries,
    Unknown: _join_unknowns,
}


def alike(a: Value | None, b: Value | None, depth: int = 8) -> bool:
    """Whether the same is known of both, as of the layers that two turns of a loop make."""
    if a is b or type(a) is not type(b) or depth < 0:
        return a is b
    if isinstance(a, Container | Object) and isinstance(b, Cell):
        is_same_class = getattr(a, "cls", None) is getattr(b, "cls", None)
        return is_same_class and _alike_entries(a.slots, b.slots, depth - 1)
    if isinstance(a, Entries) and isinstance(b, Entries):
        return a.is_complete == b.is_complete and _alike_entries(a.entries, b.entries, depth)
    if isinstance(a, Items | OneOf) and isinstance(b, Items | OneOf):
        first, second = (e.options if isinstance(e, OneOf) else (*e.items, e.each) for e in (a, b))
        pairs = zip(first, second, strict=False)
        return len(first) == len(second) and all(alike(x, y, depth) for x, y in pairs)
    if isinstance(a, Variadic) and isinstance(b, Variadic):
        return a.count is not None and a.count == b.count
    return a == b


def _alike_entries(a: Mapping[Any, Value], b: Mapping[Any, Value], depth: int) -> bool:
    return a.keys() == b.keys() and all(alike(value, b[key], depth) for key, value in a.items())


def present(value: Value) -> Value:
    """An optional value where it is used, and so is not `None`."""
    if isinstance(value, OneOf):
        value = join_all([each for each in value.options if each not in (PYTHON_NONE, UNSET)])
    return current(value.cls.stands_for(value) if isinstance(value, Object) else value)


def tuple_of(items: Sequence[Value], each: Value = UNKNOWN) -> Items:
    """A tuple, with less known of it if it holds so much that walking it would be slow."""
    chained = dims.chained(items, MOST_ITEMS)
    series = Items(chained, each if len(chained) == len(items) else _lost(items))
    return series if series.weight <= 4 * MOST_ITEMS else Items((VARIADIC,), _lost(items))


def element_of(value: Value) -> Value:
    """Whatever iterating over a value gives."""
    value = present(value)
    if isinstance(value, Array):
        return value.part(dims.exposed(value.dims, 1, 0)[1:]) if value.dims else UNKNOWN
    if series := items_of(value):
        each = _anonymous(series.each)
        mark_as_one_of_many(each)
        return join_all([each if isinstance(item, Variadic) else item for item in series.items])
    if isinstance(value, Unknown):
        return Unknown(value.reason, may_be=value.may_be)
    return UNKNOWN


def mark_as_one_of_many(value: Value) -> None:
    pending = [value]
    while pending:
        each = pending.pop()
        cell = each.identity if isinstance(each, Array | Unknown) else each
        if isinstance(cell, Cell) and not cell.is_one_of_many:
            cell.is_one_of_many = True
            pending += each.slots.values() if isinstance(each, Container | Object) else ()
        elif isinstance(each, Items | Entries):
            pending += (
                (*each.items, each.each) if isinstance(each, Items) else each.entries.values()
            )


def _anonymous(value: Value) -> Value:
    """What stands for many values has the identity of none."""
    if isinstance(value, Items):
        return Items(tuple(map(_anonymous, value.items)), value.each)
    if isinstance(value, Array | Unknown) and value.identity:
        known = current(value)
        return replace(known, identity=None) if isinstance(known, Array | Unknown) else known
    return value
