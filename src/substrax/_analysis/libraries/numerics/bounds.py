"""The least and the greatest element of an array of integers, where the code decides them."""

import itertools
import operator
from collections.abc import Callable, Sequence

from substrax._analysis.domain import computations, dims, joins, promotion, sizes, values
from substrax._analysis.domain.numerics import Bounds, Numbers
from substrax._analysis.domain.values import PYTHON_NONE, Array, Computation, Value
from substrax._analysis.libraries.numerics.recording import INDEX, SLICE

type Rule = Callable[[Computation], Bounds | None]

COMPARISONS = frozenset({"less", "less_equal", "greater", "greater_equal", "equal", "not_equal"})
_WHOLE_AXES = (PYTHON_NONE, values.ELLIPSIS, values.Slice(*[PYTHON_NONE] * 3))
_HIGHEST_POWER = 256


def of(value: Value) -> Bounds | None:
    value = joins.present(value)
    if (number := sizes.number_of(value)) is not None:
        return Bounds(number, number)
    if items := values.fixed_items(value):
        parts = [each for each in map(of, items) if each]
        if len(parts) < len(items):
            return None
        sources = tuple(source for each in parts for source in each.sources)
        return Bounds(min(e.low for e in parts), max(e.high for e in parts), sources)
    identity = computations.identity_of(value)
    found = identity.bounds if identity else None
    return None if found is None or any(e.is_changed for e in found.sources) else found


def forget(value: Value) -> None:
    """NumPy writes into the array, and so into every view of it."""
    for each in found.sources if (found := of(value)) else ():
        each.is_changed = True


def note_test(operands: Sequence[Value]) -> None:
    """Integers are compared. With one number, that is a limit."""
    for tested, limit in itertools.permutations(operands[:2]):
        if (found := of(tested)) and not (isinstance(limit, Array) and dims.rank(limit.dims)):
            for each in found.sources:
                each.is_tested = True


def _arange(made: Computation) -> Bounds | None:
    given = [made.argument(*each) for each in enumerate(("start", "stop", "step"))]
    numbers = [sizes.number_of(each) for each in given if each != PYTHON_NONE]
    known = [each for each in numbers if each is not None]
    if (
        not known
        or len(known) < len(numbers)
        or 0 in known[2:]
        or PYTHON_NONE in given[: len(known)]
    ):
        return None
    steps = range(*known)
    ends = (*steps[:1], *steps[-1:])
    return Bounds(min(ends), max(ends), step=abs(steps.step)) if ends else None


def _randint(made: Computation) -> Bounds | None:
    is_keyed = "minval" in made.keywords or isinstance(
        made.argument(0, "key"), Array | values.Unknown
    )
    places = ((2, "minval"), (3, "maxval")) if is_keyed else ((0, "low"), (1, "high"))
    ends = [made.argument(*each) for each in places]
    low, high = map(sizes.number_of, (sizes.ZERO, ends[0]) if ends[1] == PYTHON_NONE else ends)
    if low is None or high is None or low >= high or "endpoint" in made.keywords:
        return None
    return Bounds(low, high - 1, is_drawn=True)


def _permutation(made: Computation) -> Bounds | None:
    given = made.keywords.get("x") or made.argument(min(len(made.operands), 2) - 1, "x")
    count = sizes.number_of(given)
    return of(given) if count is None else Bounds(0, count - 1, step=1)


def _first(made: Computation) -> Bounds | None:
    return of(made.operands[0]) if made.operands else None


def _repeated(made: Computation) -> Bounds | None:
    is_even = (
        sizes.number_of(made.argument(1, "repeats")) and "total_repeat_length" not in made.keywords
    )
    return _first(made) if is_even else None


def _indexed(made: Computation) -> Bounds | None:
    index = made.operands[1]
    items = index.items if isinstance(index, values.Items) else (index,)
    found, whole = _first(made), computations.of(made.operands[0])
    is_sliced = all(each in _WHOLE_AXES or isinstance(each, values.Slice) for each in items)
    if (
        found is None
        or (found.is_drawn and is_sliced)
        or all(each in _WHOLE_AXES for each in items)
    ):
        return found
    is_ascending = whole and whole.function == "arange" and whole.argument(2, "step") == PYTHON_NONE
    if not is_ascending or not isinstance(index, values.Slice) or index.step != PYTHON_NONE:
        return None
    ends = (index.start, index.stop)
    if any(each != PYTHON_NONE and sizes.number_of(each) is None for each in ends):
        return None
    kept = range(found.low, found.high + 1)[slice(*map(sizes.number_of, ends))]
    return found._replace(low=kept[0], high=kept[-1]) if kept else None


def _sliced(made: Computation) -> Bounds | None:
    found = _first(made)
    return found and found._replace(is_mapped=True)


def _meet_in_every_pair(a: Value, b: Value, x: Bounds, y: Bounds) -> bool:
    """Whether each end of one meets each end of the other."""
    if not isinstance(a, Array) or not isinstance(b, Array):
        return isinstance(a, sizes.Size) or isinstance(b, sizes.Size)
    if x.is_mapped or y.is_mapped:
        return False
    if x.low == x.high or y.low == y.high:
        return True
    is_ranked = dims.rank(a.dims) is not None and dims.rank(b.dims) is not None
    return is_ranked and all(sizes.ONE in e for e in zip(a.dims[::-1], b.dims[::-1], strict=False))


def _monotone(
    function: Callable[[int, int], int], allows: Callable[[Bounds, Bounds], bool] | None = None
) -> Rule:
    """For an operation whose extremes lie at those of its arguments."""

    def rule(made: Computation) -> Bounds | None:
        x, y = map(of, made.operands) if len(made.operands) == 2 else (None, None)
        if not x or not y or not _meet_in_every_pair(made.operands[0], made.operands[1], x, y):
            return None
        if allows and not allows(x, y):
            return None
        ends = [function(a, b) for a in x[:2] for b in y[:2]]
        sources = [*(x.sources if x.low < x.high else ()), *(y.sources if y.low < y.high else ())]
        step = max(x.step, y.step) if function in (operator.add, operator.sub) else 0
        kept = tuple(dict.fromkeys(sources)) or x.sources or y.sources
        return Bounds(min(ends), max(ends), kept, step, x.is_mapped or y.is_mapped)

    return rule


def _clipped(made: Computation) -> Bounds | None:
    found = _first(made)
    low, high = (sizes.number_of(made.argument(*each)) for each in ((1, "min"), (2, "max")))
    if found is None or low is None or high is None:
        return None
    return found._replace(low=min(max(found.low, low), high), high=min(max(found.high, low), high))


def _is_a_small_power(base: Bounds, power: Bounds) -> bool:
    return base.low > 0 and 0 <= power.low <= power.high <= _HIGHEST_POWER


_KEEPING = (
    "array asarray astype copy reshape ravel flatten squeeze expand_dims transpose swapaxes flip "
    "roll sort broadcast_to tile atleast_1d atleast_2d int8 int16 int32 int64 uint8 uint32 "
    "concatenate stack"
)
_RULES: dict[str, Rule] = {
    **dict.fromkeys(_KEEPING.split(), _first),
    **dict.fromkeys(("zeros", "zeros_like"), lambda _: Bounds(0, 0)),
    **dict.fromkeys(("ones", "ones_like"), lambda _: Bounds(1, 1)),
    **dict.fromkeys(("full", "full_like"), lambda made: of(made.argument(1, "fill_value"))),
    **dict.fromkeys(("randint", "integers"), _randint),
    "arange": _arange,
    "permutation": _permutation,
    "repeat": _repeated,
    "clip": _clipped,
    "add": _monotone(operator.add),
    "subtract": _monotone(operator.sub),
    "multiply": _monotone(operator.mul),
    "minimum": _monotone(min),
    "maximum": _monotone(max),
    "floor_divide": _monotone(int.__floordiv__, lambda _, divisor: divisor.low > 0),
    "power": _monotone(lambda base, power: int(base**power), _is_a_small_power),
    INDEX: _indexed,
    SLICE: _sliced,
}


def exact(made: Computation) -> Bounds | None:
    """Those of the result, if its dtype were wide enough."""
    found = rule(made) if (rule := _RULES.get(made.function)) else None
    return found._replace(sources=(Numbers(made.origin),)) if found and not found.sources else found


def limits(dtype: str) -> range:
    bits = int(dtype.rpartition("int")[2])
    return range(2**bits) if dtype.startswith("u") else range(-(2 ** (bits - 1)), 2 ** (bits - 1))


def fit(found: Bounds, dtype: str) -> bool:
    return found.low in limits(dtype) and found.high in limits(dtype)


def follow(result: Value) -> None:
    """Gives a new array its bounds."""
    if not isinstance(result, Array) or not result.identity or sizes.ZERO in result.dims:
        return
    made = result.identity.computation
    found = exact(made) if made and result.dtype <= promotion.INTEGER else None
    if found and any(fit(found, each) for each in result.dtype):
        result.identity.bounds = found
