"""Operations that are sure to meet a zero, at which their derivative is not a number."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from substrax._analysis.domain import computations, dims, sizes, values
from substrax._analysis.domain.values import PYTHON_NONE, Array, Computation, Passing, Value
from substrax._analysis.libraries.numerics import expressions
from substrax._analysis.libraries.numerics.recording import INDEX, SLICE, UPDATE

type IsLive = Callable[[Value], bool]
"""Whether a gradient flows from a value to what is differentiated."""

CHOOSING = frozenset(
    {"where", "select", "relu", "nan_to_num", "tril", "triu", "leaky_relu", UPDATE}
)
"""Their derivative drops what they do not choose, and a NaN with it."""
_WHOLE_AXIS = values.Slice(*[PYTHON_NONE] * 3)
_DEEPEST, _MOST_SEARCHED = 6, 16
_NEAR_ZERO = 1e-3
_LOGARITHMS = ("log", "log2", "log10")
_POSITIVE = ("maximum", "clip", "exp", "softplus", "sigmoid")
# For each comparison, which case of `where` is taken away from zero.
_AWAY = {"greater": 1, "greater_equal": 1, "not_equal": 1, "less": 2, "less_equal": 2, "equal": 2}
_MIRRORED = {
    **{"greater": "less", "greater_equal": "less_equal"},
    **{"less": "greater", "less_equal": "greater_equal"},
}


class Pairs(NamedTuple):
    """An array that is zero where a point meets itself."""

    last_axis: int | None
    """The later of the two axes that run over the points. None if `vmap` runs over them."""


def _added_axis(value: Value) -> tuple[Value, int] | None:
    """An array that was given one more axis, and where."""
    made = computations.of(value)
    if made and made.function == "expand_dims" and made.operands:
        axis = sizes.number_of(made.argument(1, "axis"))
        return None if axis is None else (made.operands[0], axis)
    if made is None or made.function != INDEX:
        return None
    items = list(values.fixed_items(made.operands[1]) or made.operands[1:])
    if [e for e in items if e not in (_WHOLE_AXIS, values.ELLIPSIS)] != [PYTHON_NONE]:
        return None
    place = items.index(PYTHON_NONE)
    return made.operands[0], place - len(items) * (values.ELLIPSIS in items[:place])


def _from_the_front(axis: int, value: Value) -> int:
    rank = dims.rank(value.dims) if isinstance(value, Array) else None
    return axis + rank if axis < 0 and rank else axis


def _differences(a: Value, b: Value) -> Pairs | None:
    x, y = computations.of(a), computations.of(b)
    if x and y and x.function == y.function == SLICE:
        whole, axis, transform = map(computations.are_same, x.operands, y.operands)
        return Pairs(None) if whole and axis and not transform else None
    # Broadcasting gives an array its new axis in front.
    sides = [_added_axis(each) or (each, 0) for each in (a, b)]
    axes = [_from_the_front(axis, each) for (_, axis), each in zip(sides, (a, b), strict=True)]
    is_adjacent = abs(axes[0] - axes[1]) == 1 and (axes[0] < 0) == (axes[1] < 0)
    return (
        Pairs(max(axes))
        if is_adjacent and computations.are_same(sides[0][0], sides[1][0])
        else None
    )


def _over_features(made: Computation, axis: Value, depth: int) -> Pairs | None:
    """A reduction keeps the zeros if it leaves the two axes of the points."""
    pairs = _pairs(made.operands[0], depth - 1)
    if pairs is None or pairs.last_axis is None:
        return pairs
    number = sizes.number_of(axis)
    if number is None:
        return None
    number = _from_the_front(number, made.operands[0])
    is_later = number > pairs.last_axis if (number < 0) == (pairs.last_axis < 0) else number == -1
    return pairs if is_later else None


def _pairs(value: Value, depth: int = _DEEPEST) -> Pairs | None:
    made = computations.of(value)
    if made is None or not made.operands or not depth or made.passing is not Passing.THROUGH:
        return None
    if made.function == "subtract" and len(made.operands) == 2:
        return _differences(*made.operands)
    if made.function in ("sum", "mean"):
        return _over_features(made, made.argument(1, "axis"), depth)
    if made.function in ("add", "multiply"):
        found = [_pairs(each, depth - 1) for each in made.operands]
        return None if made.function == "add" and None in found else next(filter(None, found), None)
    is_kept = made.function in ("abs", "divide") or (expressions.exponent(made) or 0) >= 1
    return _pairs(made.operands[0], depth - 1) if is_kept else None


def is_distance_to_itself(made: Computation, is_live: IsLive) -> bool:
    if not made.operands or not is_live(made.operands[0]):
        return False
    if made.function == "norm":
        order = made.argument(1, "ord")
        is_euclidean = order == PYTHON_NONE or computations.number_in(order) == 2
        return is_euclidean and bool(_over_features(made, made.argument(2, "axis"), _DEEPEST))
    return expressions.exponent(made) == 0.5 and bool(_pairs(made.operands[0]))


class Guard(NamedTuple):
    tested: Value
    case: int
    """The argument of `where` that is taken for the values that pass."""
    keeps_out_zero: bool
    """If not, it keeps out only negative values."""


def _guard(condition: Value) -> Guard | None:
    made = computations.of(condition)
    if made is None or made.function not in _AWAY or len(made.operands) != 2:
        return None
    (tested, bound), function = made.operands, made.function
    if computations.number_in(bound) is None:
        tested, bound, function = bound, tested, _MIRRORED.get(function, function)
    limit = computations.number_in(bound)
    if (
        limit is None
        or not 0 <= limit <= _NEAR_ZERO
        or (limit and function in ("equal", "not_equal"))
    ):
        return None
    keeps_out_zero = limit > 0 or function not in ("greater_equal", "less")
    inner = computations.of(tested)
    if inner and inner.function == "abs" and inner.operands:
        tested, inner = inner.operands[0], computations.of(inner.operands[0])
    if inner and (inner.function in _POSITIVE or _adds_a_number(inner)):
        return None
    return Guard(tested, _AWAY[function], keeps_out_zero)


def _adds_a_number(made: Computation) -> bool:
    return made.function == "add" and not all(map(computations.identity_of, made.operands))


def _steps_to(value: Value, tested: Value) -> Iterator[Computation]:
    """The last few that give a value, after the one that gives what is tested."""
    found = [value]
    for each in found:
        made = None if computations.are_same(each, tested) else computations.of(each)
        if made and made.passing is Passing.THROUGH and made.function not in CHOOSING:
            yield made
            found += made.inputs[: _MOST_SEARCHED - len(found)]


def _fails_at(made: Computation, guard: Guard, is_live: IsLive) -> bool:
    if made.function == "divide" and len(made.operands) == 2:
        is_by_it = guard.keeps_out_zero and computations.are_same(made.operands[1], guard.tested)
        return is_by_it and any(map(is_live, made.operands))
    power = expressions.exponent(made)
    is_root = power is not None and 0 < power < 1
    has_a_pole = made.function in _LOGARITHMS or (power is not None and power < 0)
    if not made.operands or not (is_root or (has_a_pole and guard.keeps_out_zero)):
        return False
    return computations.are_same(made.operands[0], guard.tested) and is_live(made.operands[0])


def guarded_too_late(made: Computation, is_live: IsLive) -> Computation | None:
    """For a `where`, the operation that it does not keep from the values which it tests for."""
    is_choice = made.function in ("where", "select") and len(made.operands) == 3
    guard = _guard(made.operands[0]) if is_choice else None
    if guard is None:
        return None
    steps = _steps_to(made.operands[guard.case], guard.tested)
    return next((each for each in steps if _fails_at(each, guard, is_live)), None)
