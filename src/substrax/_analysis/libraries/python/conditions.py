"""Comparisons: decided where that can be done, and otherwise what each outcome would teach."""

import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from substrax._analysis.domain import comparing, dims, identities, learning, sizes, values
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.state import State
from substrax._analysis.domain.values import (
    BOOL,
    PYTHON_NONE,
    Array,
    Condition,
    Constant,
    Dict,
    Equalities,
    Items,
    List,
    Name,
    Object,
    OneOf,
    Scalar,
    Unknown,
    Value,
)
from substrax._analysis.libraries.python import literals
from substrax._analysis.libraries.rows import as_shape, require_one_element

_ORDERS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_NEGATIONS = {"!=": "==", "is not": "is", "not in": "in"}
_NEVER_NONE = (Constant, Size, Items, List, Dict, Array, Object, values.Invocable, values.Dtype)


def compared(state: State, symbol: str, a: Value, b: Value) -> Value:
    if symbol in _NEGATIONS:
        return negated(compared(state, _NEGATIONS[symbol], a, b))
    if symbol == "in":
        return _contained(state, a, b)
    if symbol in _ORDERS:
        return _ordered(state, symbol, a, b)
    if PYTHON_NONE in (a, b):
        return _is_none(b if a == PYTHON_NONE else a)
    verdict = _equal(a, b)
    if verdict is not None:
        return Constant(verdict)
    for x, y in _pairs(a, b):
        learning.note_test(state, x, y)
    return Condition(if_true=((a, b),))


def _is_none(value: Value) -> Value:
    if isinstance(value, _NEVER_NONE):
        return Constant(value == PYTHON_NONE)
    if isinstance(value, OneOf) and not {PYTHON_NONE, values.UNSET} & {
        *map(_absence, value.options)
    }:
        return values.FALSE
    return Condition(tests_presence=True) if isinstance(value, OneOf) else BOOL


def _absence(value: Value) -> Value | None:
    return value if isinstance(value, Constant) else None


def _equal(a: Value, b: Value) -> bool | None:
    if isinstance(a, Size) and isinstance(b, Size):
        difference = sizes.number_of(sizes.subtract(comparing.resolved(a), comparing.resolved(b)))
        return None if difference is None else difference == 0
    if all(isinstance(each, Constant) or sizes.number_of(each) is not None for each in (a, b)):
        return bool(literals.constant_of(a) == literals.constant_of(b))
    if isinstance(a, Name | values.Invocable | Object) and a == b:
        return True
    if isinstance(a, Items) and isinstance(b, Items):
        if dims.ranks_differ(a.items, b.items):
            return False
        verdicts = [_equal(a.items[i], b.items[j]) for i, j in dims.paired(a.items, b.items)]
        is_whole = dims.rank(a.items) is not None and dims.rank(b.items) is not None
        return False if False in verdicts else (is_whole and None not in verdicts) or None
    return None


def _pairs(a: Value, b: Value) -> Iterator[tuple[Size | None, Size | None]]:
    """The sizes that a comparison holds against each other."""
    first, second = values.items_of(a), values.items_of(b)
    if first and second:
        for i, j in dims.paired(first.items, second.items):
            yield from _pairs(first.items[i], second.items[j])
    elif series := first or second:
        yield from ((each, None) for each in series.items if isinstance(each, Size))
    elif all(isinstance(each, Size | Unknown | Scalar | Array) for each in (a, b)):
        yield values.as_size(a), values.as_size(b)


def _ordered(state: State, symbol: str, a: Value, b: Value) -> Value:
    verdict = literals.calculated(_ORDERS[symbol], a, b)
    if isinstance(verdict, Constant):
        return verdict
    for x, y in _pairs(a, b):
        difference = sizes.number_of(sizes.subtract(x, y))
        if difference is not None and isinstance(a, Size) and isinstance(b, Size):
            return Constant(_ORDERS[symbol](difference, 0))
        # The first size on either side of the bound may be the only one there, as 1 is below 2.
        step = sizes.exactly(1 if symbol in (">", "<=") else -1)
        learning.note_test(state, x, y)
        if 2 in (sizes.number_of(x), sizes.number_of(y)):
            learning.note_test(state, x, sizes.add(y, step))
    return Condition()


def _contained(state: State, item: Value, container: Value) -> Value:
    key = values.key_of(item)
    if (known := values.entries_of(container)) and key is not None:
        return Constant(key in known.entries) if known.is_complete or key in known.entries else BOOL
    items = values.fixed_items(container)
    if items is None:
        if isinstance(item, Size):
            learning.note_test(state, item, None)
        verdict = literals.calculated(operator.contains, container, item)
        return verdict if isinstance(verdict, Constant) else BOOL
    return either([compared(state, "==", item, each) for each in items])


def negated(condition: Value) -> Value:
    if isinstance(condition, Condition):
        return Condition(condition.if_false, condition.if_true, condition.tests_presence)
    truth = values.truth(condition)
    return BOOL if truth is None else Constant(not truth)


def both(conditions: Sequence[Value]) -> Value:
    """Whether all of them hold."""
    undecided = [each for each in conditions if values.truth(each) is None]
    if any(values.truth(each) is False for each in conditions):
        return values.FALSE
    if len(undecided) <= 1:
        return negated(negated(undecided[0])) if undecided else values.TRUE
    taught = [pair for each in undecided if isinstance(each, Condition) for pair in each.if_true]
    return Condition(if_true=tuple(taught))


def either(conditions: Sequence[Value]) -> Value:
    return negated(both([negated(each) for each in conditions]))


def tested(state: State, value: Value) -> Value:
    """A value as a condition."""
    if isinstance(value, Size) and value.number is None:
        return compared(state, "!=", value, sizes.ZERO)
    if isinstance(value, OneOf):
        return Condition(tests_presence=True)
    require_one_element(value, "A condition", "Reduce it with .any() or .all()")
    return negated(negated(value))


def assume(state: State, condition: Value, *, holds: bool) -> None:
    if isinstance(condition, Condition):
        _assume_equal(state, condition.if_true if holds else condition.if_false)


def _assume_equal(state: State, equalities: Equalities) -> None:
    for a, b in equalities:
        for shape, other in ((a, b), (b, a)):
            if isinstance(shape, Items) and shape.shape_of and isinstance(other, Items):
                identities.learn_shape(state, shape.shape_of, as_shape(other))
        for x, y in _pairs(a, b):
            if x and y:
                learning.assume_equal(state, x, y)
