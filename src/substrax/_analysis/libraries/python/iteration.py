"""Python's functions that run over their arguments."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any

from substrax._analysis.domain import dims, joins, pytrees, sizes, values
from substrax._analysis.domain.calls import Call, Operation
from substrax._analysis.domain.dims import VARIADIC
from substrax._analysis.domain.escaping import escape
from substrax._analysis.domain.hazards import Misuse
from substrax._analysis.domain.launches import Launch
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.pytrees import Lazy
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.state import Cell, Join
from substrax._analysis.domain.values import (
    INT,
    MOST_ITEMS,
    UNKNOWN,
    Items,
    List,
    Name,
    Object,
    Value,
)
from substrax._analysis.libraries.numerics import widths
from substrax._analysis.libraries.python import conditions, literals, sequences
from substrax._analysis.libraries.python.builtins import BUILTINS
from substrax._analysis.libraries.rows import Arguments, Row, Rule, forwarding, number
from substrax._spec.codes import Code

_TQDM = ("tqdm", "tqdm.auto", "tqdm.autonotebook", "tqdm.notebook", "tqdm.rich")


@dataclass(frozen=True, slots=True)
class Counted(Items):
    """A `range` in a launch that is too long to list."""

    steps: range = range(0)


class _Progress(Cell):
    """Has a slot once an iterator may have given its first item."""

    is_private = True

    def merged(self, key: Any, contents: list[Any], join: Join) -> Any:
        return True


@dataclass(frozen=True, slots=True)
class Yielded(Lazy):
    """What a generator gives in a launch, where its first and last items may be known."""

    progress: _Progress = field(default_factory=_Progress, compare=False)


def _counted(steps: range) -> Items:
    if len(steps[: MOST_ITEMS + 1]) <= MOST_ITEMS:
        return Items(tuple(map(sizes.exactly, steps)), INT)
    return Counted((sizes.exactly(steps[0]), VARIADIC), INT, steps=steps)


def after_the_first(series: Items) -> Items:
    if isinstance(series, Counted):
        steps = series.steps[1:]
        return Counted((sizes.exactly(steps[0]), VARIADIC) if steps else (), INT, steps=steps)
    numbers = [sizes.number_of(each) for each in series.items[:2]]
    if series.each == INT and series.shape_of is None and len(series.items) > 2:
        start, second = numbers[0] or 0, numbers[1] or 0
        steps = range(start, start + (second - start) * len(series.items), second - start or 1)
        if tuple(map(sizes.exactly, steps)) == series.items:
            return after_the_first(Counted(series.items, INT, steps=steps))
    return type(series)(series.items[1:], series.each)


def length_of(series: Items) -> int | None:
    if isinstance(series, Counted):
        return len(series.steps)
    return series.length or pytrees.repeats_in(series) or dims.rank(series.items)


def _special(call: Call, value: Value, name: str) -> Value | None:
    """The method by which an object of the project is iterated, which only a launch follows."""
    if not isinstance(value, Object) or value.cls.is_tuple or not call.context(Launch):
        return None
    found = call.host.attribute(value, name) if value.cls.stands_for(value) is value else None
    is_own = isinstance(found, Operation) and isinstance(found.wrapped, values.Invocable)
    return found if is_own else None


def over(call: Call, value: Value) -> Items:
    """All that a loop over a value gives."""
    if start := _special(call, value, "__iter__"):
        value = call.of(start)
    step = _special(call, value, "__next__")
    indexed = None if step or start else _special(call, value, "__getitem__")
    if not (step or indexed):
        return sequences.iterated(value)
    escape(call.host.state, [value])  # It may have got anywhere.
    each = call.of(step) if step else call.of(indexed or UNKNOWN, INT)
    return Items((VARIADIC,), each)


def _all_of(call: Arguments) -> Items:
    series = over(call.call, call.get("x", Items(())))
    return Items(series.items, series.each, length=series.length)


def _next(call: Arguments) -> Value:
    """How far an iterator has got is followed only as far as its first item."""
    given = call.get("x")
    if step := _special(call.call, given, "__next__"):
        return call.call.of(step) if not call.has("default") else UNKNOWN
    if call.has("default") or "default" in call.given or values.items_of(given) is None:
        raise Unsure
    if isinstance(given, Yielded) and not given.progress.slots and given.items:
        call.state.write(given.progress, None, True)
        if not isinstance(given.items[0], dims.Variadic):
            return given.items[0]
    series = _all_of(call)
    return merged(series) if isinstance(given, Yielded) else joins.element_of(series)


def merged(series: Items) -> Value:
    """Any item of a generator. Its trees are joined leaf by leaf, as each is made anew."""
    items = [series.each if isinstance(e, dims.Variadic) else e for e in series.items]
    return joins.element_of(Items((VARIADIC,), reduce(_joined, items))) if items else UNKNOWN


def _joined(a: Value, b: Value) -> Value:
    differences: list[Value] = []

    def differ(*_: Value) -> None:
        differences.append(a)

    tree = pytrees.mapped(joins.join, a, b, on_difference=differ, on_incomplete=differ)
    return UNKNOWN if differences else tree


def any_item(series: Items) -> Value:
    return merged(series) if isinstance(series, Yielded) else joins.element_of(series)


def _iterator(call: Arguments) -> Value:
    given = call.get("x")
    if start := None if call.has("sentinel") else _special(call.call, given, "__iter__"):
        return call.call.of(start)
    is_indexed = _special(call.call, given, "__getitem__")
    if call.has("sentinel") or (isinstance(given, Object | values.Unknown) and not is_indexed):
        raise Unsure
    series = over(call.call, given)
    if isinstance(given, Yielded):
        return given
    if call.call.context(Launch):
        first = series.items[: dims.variadic_in(series.items)][:1]
        return Yielded((*first, VARIADIC), joins.element_of(series))
    return Lazy((VARIADIC,), joins.element_of(series))


def _refuse_a_float(call: Arguments) -> None:
    """As a count from a config is, if it is written as 1e5."""
    given = (each.value for each in call.rest if isinstance(each, values.Constant))
    count = next((each for each in given if isinstance(each, float)), None)
    if count is not None and call.call.context(Launch) is not None:
        problem = f'"range" needs an int, and is given {count!r}'
        call.call.host.record(Misuse(Code.RUNTIME_ERROR, problem, "Convert it with int()"))


def _range(call: Arguments) -> Value:
    numbers = [sizes.number_of(each) for each in call.rest]
    _refuse_a_float(call)
    if 0 < len(numbers) <= 3 and None not in numbers and 0 not in numbers[2:]:
        series = _counted(range(*map(number, call.rest))[: sys.maxsize])
        return (
            series
            if call.call.context(Launch)
            else Items(series.items, INT, length=length_of(series))
        )
    return Items((VARIADIC,), INT)


def _progress_bar(call: Arguments) -> Value:
    """It is taken for what it runs over. One that is given nothing is updated by hand."""
    if "x" not in call.given:
        raise Unsure
    series = over(call.call, call.get("x"))
    return series if isinstance(series, Counted | Yielded) else Items(series.items, series.each)


def _zipped(columns: Sequence[Value]) -> Items:
    if dims.rank(columns) is None:
        raise Unsure
    parts = [sequences.iterated(each) for each in columns]
    if all(dims.rank(series.items) is not None for series in parts):
        return joins.tuple_of(
            [Items(e) for e in zip(*(series.items for series in parts), strict=False)]
        )
    each = Items(tuple(map(any_item, parts)))
    firsts = tuple(next(iter(series.items), VARIADIC) for series in parts)
    is_begun = any(isinstance(e, Yielded) for e in parts) and dims.rank(firsts) is not None
    return Yielded((Items(firsts), VARIADIC), each) if is_begun else Items((VARIADIC,), each)


def _zip(call: Arguments) -> Value:
    return _zipped([e if isinstance(e, dims.Variadic) else over(call.call, e) for e in call.rest])


def _enumerate(call: Arguments) -> Value:
    series = over(call.call, call.get("x", Items(())))
    start = sizes.number_of(call.get("start", sizes.ZERO))
    if start is not None and dims.rank(series.items) is not None:
        places = Items(tuple(sizes.exactly(start + n) for n in range(len(series.items))))
        return _zipped([places, series])
    if not isinstance(series, Yielded):
        return replace(_zipped([Items((VARIADIC,), INT), series]), length=length_of(series))
    counts = (INT if start is None else sizes.exactly(start), *(INT for _ in series.items[1:]))
    pairs = zip(counts, series.items, strict=True)
    items = tuple(e if isinstance(e, dims.Variadic) else Items((n, e)) for n, e in pairs)
    return Yielded(items, Items((INT, series.each)))


def _pairwise(call: Arguments) -> Value:
    items = values.fixed_items(call.get("x"))
    if not items:
        raise Unsure
    return _zipped([Items(items), Items(items[1:])])


def _map(call: Arguments) -> Value:
    parts = values.fixed_items(_zipped(call.rest))
    if parts is None or len(parts) > 16:
        raise Unsure
    function = call.get("function")
    return joins.tuple_of([call.call.of(function, *values.fixed_items(e) or ()) for e in parts])


def _fixed(call: Arguments) -> tuple[Value, ...]:
    items = values.fixed_items(_all_of(call))
    if items is None:
        raise Unsure
    return items


def _folded(combine: Callable[[Size | None, Size | None], Size | None], start: Size) -> Rule:
    def rule(call: Arguments) -> Value:
        series = _all_of(call)
        items = [series.each if isinstance(each, dims.Variadic) else each for each in series.items]
        if not all(map(values.is_whole, items)):
            raise Unsure
        total: Size | None = start
        return reduce(combine, map(dims.size, series.items), total) or INT

    return rule


def _sum(call: Arguments) -> Value:
    series = sequences.iterated(call.get("x"))
    widths.check_sum(call.call.host, joins.element_of(series), length_of(series))
    items = [joins.present(each) for each in values.fixed_items(call.get("x")) or ()]
    if not any(isinstance(each, values.Array) for each in items):
        return _folded(sizes.add, sizes.ZERO)(call)
    is_jax = any(getattr(each, "library", None) is values.Library.JAX for each in items)
    add = Name("jax.numpy.add" if is_jax else "numpy.add")
    return reduce(lambda a, b: call.call.of(add, a, b), [sizes.ZERO, *items])


def _reduce(call: Arguments) -> Value:
    items = [*([call.get("initial")] if "initial" in call.given else []), *_fixed(call)]
    if not 0 < len(items) <= 16:
        raise Unsure
    return reduce(lambda a, b: call.call.of(call.get("function"), a, b), items)


def _quantified(combine: Callable[[Sequence[Value]], Value]) -> Rule:
    def rule(call: Arguments) -> Value:
        items = values.fixed_items(call.get("x"))
        if items is None:
            return values.BOOL
        return combine([conditions.tested(call.state, each) for each in items])

    return rule


def _chain(call: Arguments) -> Value:
    if dims.rank(call.rest) is None:
        raise Unsure
    return sequences.concatenated([sequences.iterated(each) for each in call.rest])


def _sorted(call: Arguments) -> Value:
    known = literals.calculated(sorted, _all_of(call))
    anyhow = Items((VARIADIC,), joins.element_of(_all_of(call)))
    return known if isinstance(known, List) else List(anyhow)


def _count(call: Arguments) -> Value:
    return Lazy((VARIADIC,), INT if all(map(values.is_whole, call.rest)) else UNKNOWN)


def _endless(call: Arguments) -> Value:
    """Some number of the items, in some order."""
    if isinstance(call.get("x"), values.Unknown):
        raise Unsure
    return Lazy((VARIADIC,), any_item(over(call.call, call.get("x"))))


def _lazy(rule: Rule) -> Rule:
    def lazily(call: Arguments) -> Value:
        series = rule(call)
        is_plain = isinstance(series, Items) and not isinstance(series, Lazy)
        return Lazy(series.items, series.each) if isinstance(series, Items) and is_plain else series

    return lazily


ROWS = forwarding(
    Row("tuple", "x", _all_of, BUILTINS),
    Row("list", "x", lambda call: List(_all_of(call)), BUILTINS),
    Row("reversed", "x", _lazy(lambda call: sequences.reversed_items(_all_of(call))), BUILTINS),
    Row("iter", "x sentinel", _iterator, BUILTINS),
    Row("next", "x default", _next, BUILTINS),
    Row("sorted", "x", _sorted, BUILTINS),
    Row("range", "*", _range, BUILTINS),
    Row("zip", "* strict", _lazy(_zip), BUILTINS),
    Row("enumerate", "x|iterable start", _lazy(_enumerate), BUILTINS),
    Row("map", "function *", _lazy(_map), BUILTINS),
    Row("sum", "x", _sum, BUILTINS),
    Row("all", "x", _quantified(conditions.both), BUILTINS),
    Row("any", "x", _quantified(conditions.either), BUILTINS),
    Row("prod", "x", _folded(sizes.multiply, sizes.ONE), ("math",)),
    Row("pairwise", "x", _lazy(_pairwise), ("itertools",)),
    Row("chain", "*", _lazy(_chain), ("itertools",)),
    Row("reduce", "function x initial", _reduce, ("functools",)),
    Row("tqdm", "x|iterable * **", _progress_bar, _TQDM),
    Row("trange", "* **", _range, _TQDM),
    Row("count", "*", _count, ("itertools",)),
    Row("cycle", "x", _endless, ("itertools",)),
    Row("islice", "x * **", _endless, ("itertools",)),
)
