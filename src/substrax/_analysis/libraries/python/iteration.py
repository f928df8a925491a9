"""Python's functions that run over their arguments."""

from collections.abc import Callable, Sequence
from functools import reduce

from substrax._analysis.domain import dims, joins, sizes, values
from substrax._analysis.domain.dims import VARIADIC
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.pytrees import Lazy
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.values import INT, MOST_ITEMS, Items, List, Name, Value
from substrax._analysis.libraries.python import conditions, literals, sequences
from substrax._analysis.libraries.python.builtins import BUILTINS
from substrax._analysis.libraries.rows import Arguments, Row, Rule, forwarding, number


def _all_of(call: Arguments) -> Items:
    series = sequences.iterated(call.get("x", Items(())))
    return Items(series.items, series.each)


def _next(call: Arguments) -> Value:
    """How far an iterator has got is not followed, so it may be any of the items."""
    if call.has("default") or values.items_of(call.get("x")) is None:
        raise Unsure
    return joins.element_of(_iterator(call))


def _iterator(call: Arguments) -> Value:
    if call.has("sentinel") or isinstance(call.get("x"), values.Object | values.Unknown):
        raise Unsure
    return Items((VARIADIC,), joins.element_of(_all_of(call)))


def _range(call: Arguments) -> Value:
    numbers = [sizes.number_of(each) for each in call.rest]
    if 0 < len(numbers) <= 3 and None not in numbers and 0 not in numbers[2:]:
        steps = range(*map(number, call.rest))[: MOST_ITEMS + 1]
        if len(steps) <= MOST_ITEMS:
            return Items(tuple(map(sizes.exactly, steps)), INT)
        return Items((sizes.exactly(steps[0]), VARIADIC), INT)
    return Items((VARIADIC,), INT)


def _zipped(columns: Sequence[Value]) -> Items:
    if dims.rank(columns) is None:
        raise Unsure
    parts = [sequences.iterated(each) for each in columns]
    if all(dims.rank(series.items) is not None for series in parts):
        return joins.tuple_of(
            [Items(e) for e in zip(*(series.items for series in parts), strict=False)]
        )
    return Items((VARIADIC,), Items(tuple(map(joins.element_of, parts))))


def _enumerate(call: Arguments) -> Value:
    series, start = _all_of(call), sizes.number_of(call.get("start", sizes.ZERO))
    if start is None or dims.rank(series.items) is None:
        return _zipped([Items((VARIADIC,), INT), series])
    return _zipped(
        [Items(tuple(sizes.exactly(start + n) for n in range(len(series.items)))), series]
    )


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


def _lazy(rule: Rule) -> Rule:
    def lazily(call: Arguments) -> Value:
        series = rule(call)
        return Lazy(series.items, series.each) if isinstance(series, Items) else series

    return lazily


ROWS = forwarding(
    Row("tuple", "x", _all_of, BUILTINS),
    Row("list", "x", lambda call: List(_all_of(call)), BUILTINS),
    Row("reversed", "x", _lazy(lambda call: sequences.reversed_items(_all_of(call))), BUILTINS),
    Row("iter", "x sentinel", _lazy(_iterator), BUILTINS),
    Row("next", "x default", _next, BUILTINS),
    Row("sorted", "x", _sorted, BUILTINS),
    Row("range", "*", _range, BUILTINS),
    Row("zip", "* strict", _lazy(lambda call: _zipped(call.rest)), BUILTINS),
    Row("enumerate", "x|iterable start", _lazy(_enumerate), BUILTINS),
    Row("map", "function *", _lazy(_map), BUILTINS),
    Row("sum", "x", _sum, BUILTINS),
    Row("all", "x", _quantified(conditions.both), BUILTINS),
    Row("any", "x", _quantified(conditions.either), BUILTINS),
    Row("prod", "x", _folded(sizes.multiply, sizes.ONE), ("math",)),
    Row("pairwise", "x", _lazy(_pairwise), ("itertools",)),
    Row("chain", "*", _lazy(_chain), ("itertools",)),
    Row("reduce", "function x initial", _reduce, ("functools",)),
    Row("tqdm", "x|iterable * **", _all_of, ("tqdm", "tqdm.auto")),
    Row("trange", "* **", _range, ("tqdm", "tqdm.auto")),
)
