"""Matrix products, and the other operations that sum over a pair of axes."""

from collections.abc import Sequence
from itertools import pairwise

from substrax._analysis.domain import comparing, dims, learning, promotion, sizes, values
from substrax._analysis.domain.dims import VARIADIC, Dim, Dims, show
from substrax._analysis.domain.mismatch import Mismatch, Unsure
from substrax._analysis.domain.values import Array, Items, Value
from substrax._analysis.libraries.arrays import einsum
from substrax._analysis.libraries.rows import (
    BOTH,
    FUNCTIONS,
    LINALG,
    Arguments,
    Row,
    as_array,
    numbers,
)
from substrax._spec import dtypes
from substrax._spec.shapes import MOST_AXES


def _operands(call: Arguments) -> tuple[Dims, Dims]:
    return as_array(call.get("a")).dims, as_array(call.get("b")).dims


def _result(call: Arguments, shape: Sequence[Dim], operands: Sequence[Value] = ()) -> Array:
    arrays = [as_array(each) for each in operands or (call.get("a"), call.get("b"))]
    library = call.library_for(*arrays)
    dtype = promotion.promoted_either_way(arrays, library)
    if call.has("preferred_element_type"):
        dtype = dtypes.ALL
    return Array(dims.chained(shape), dtype, library)


def _contract(call: Arguments, first: Dim, second: Dim) -> None:
    if comparing.differ(dims.size(first), dims.size(second)):
        a, b = _operands(call)
        raise Mismatch(
            f"{call.name} cannot multiply {show(a)} by {show(b)}",
            "The two axes that are summed over must be equal. Swap the operands or transpose one",
            dims.size(first),
            dims.size(second),
        )
    learning.require_equal(call.state, dims.size(first), dims.size(second))


def _matmul(call: Arguments) -> Value:
    a, b = _operands(call)
    if not a or not b:
        problem = f"{call.name} cannot multiply {show(a)} by {show(b)}"
        raise dims.wrong_rank(problem, "Multiply by a scalar with *", a, b)
    left, right = dims.exposed(a, 0, 1), dims.ends(b)[1]
    if dims.rank(b) == 1:
        _contract(call, left[-1], b[0])
        return _result(call, left[:-1])
    if len(right) < 2:
        return _result(call, dims.UNKNOWN)  # It may be a vector, which leaves no axis.
    _contract(call, left[-1], right[-2])
    if dims.rank(b) == 2:
        return _result(call, (*left[:-1], b[-1]))
    if dims.rank(a) == 1:
        return _result(call, (*b[:-2], b[-1]))
    if len(dims.ends(a)[1]) < 2:
        return _result(call, (VARIADIC, b[-1]))
    return _result(call, (*dims.broadcast(a[:-2], b[:-2], call.name, (a, b)), a[-2], b[-1]))


def _dot(call: Arguments) -> Value:
    a, b = _operands(call)
    if not a or not b:
        return _result(call, a or b)
    if not dims.ends(a)[1] or (dims.rank(b) is None and len(dims.ends(b)[1]) < 2):
        return _result(call, dims.UNKNOWN)
    summed = max(len(b) - 2, 0)
    _contract(call, a[-1], b[summed])
    return _result(call, (*a[:-1], *b[:summed], *b[summed + 1 :]))


def _inner(call: Arguments) -> Value:
    a, b = _operands(call)
    if not dims.ends(a)[1] or not dims.ends(b)[1]:
        raise Unsure
    _contract(call, a[-1], b[-1])
    return _result(call, (*a[:-1], *b[:-1]))


def _outer(call: Arguments) -> Value:
    return _result(call, [sizes.product_of(each) for each in _operands(call)])


def _vdot(call: Arguments) -> Value:
    _contract(call, *(sizes.product_of(each) for each in _operands(call)))
    return _result(call, ())


def _paired_axes(call: Arguments, pair: Value) -> tuple[Dims, Dims, list[int], list[int]]:
    """Both shapes, and the places in each that a pair of lists of axes names."""
    sides = [numbers(each) for each in values.fixed_items(pair) or ()]
    if len(sides) != 2 or len(sides[0]) != len(sides[1]):
        raise Unsure
    a, b = _operands(call)
    (a, first), (b, second) = (
        dims.located(a, sides[0], call.name),
        dims.located(b, sides[1], call.name),
    )
    for i, j in zip(first, second, strict=True):
        _contract(call, a[i], b[j])
    return a, b, first, second


def _without(shape: Dims, places: Sequence[int]) -> Dims:
    return tuple(dim for index, dim in enumerate(shape) if index not in places)


def _tensordot(call: Arguments) -> Value:
    axes = call.get("axes", sizes.exactly(2))
    count = sizes.number_of(axes)
    if count is not None and 0 <= count <= MOST_AXES:
        ranges = (range(-count, 0), range(count))
        axes = Items(tuple(Items(tuple(map(sizes.exactly, each))) for each in ranges))
    a, b, first, second = _paired_axes(call, axes)
    return _result(call, (*_without(a, first), *_without(b, second)))


def _dot_general(call: Arguments) -> Value:
    if not call.has("dimension_numbers"):
        return _dot(call)
    pairs = values.fixed_items(call.get("dimension_numbers"))
    if not pairs or len(pairs) != 2:
        raise Unsure
    for shape in _operands(call):
        dims.known_rank(shape)
    a, b, first, second = _paired_axes(call, pairs[0])
    _, _, batch, other = _paired_axes(call, pairs[1])
    shape = (*(a[i] for i in batch), *_without(a, first + batch), *_without(b, second + other))
    return _result(call, shape)


def _multi_dot(call: Arguments) -> Value:
    arrays = call.arrays("arrays")
    if len(arrays) < 2 or any(dims.rank(each.dims) != 2 for each in arrays):
        raise Unsure
    for a, b in pairwise(arrays):
        call.given |= {"a": a, "b": b}
        _contract(call, a.dims[1], b.dims[0])
    return _result(call, (arrays[0].dims[0], arrays[-1].dims[1]), arrays)


def _square(call: Arguments) -> Array:
    array = call.array("a")
    last = dims.exposed(array.dims, 0, 2)[-2:]
    if len(last) < 2 or comparing.differ(*map(dims.size, last)):
        problem = f"{call.name} needs a square matrix, and gets {show(array.dims)}"
        raise Mismatch(problem, "Make the last two axes equal", *map(dims.size, last))
    return Array(array.dims, dtypes.GROUPS["Inexact"], array.library)


def _solve(call: Arguments) -> Value:
    matrix, b = _square(call), call.array("b").dims
    if dims.rank(matrix.dims) != 2 or dims.rank(b) not in (1, 2):
        raise Unsure
    _contract(call, matrix.dims[-1], b[0])
    return matrix.shaped(b)


def _einsum(call: Arguments) -> Value:
    formula = values.text_of(call.get("subscripts"))
    if formula is None or dims.rank(call.rest) is None or not call.rest:
        raise Unsure
    shape = einsum.contracted(call, formula, *einsum.parse(formula), call.rest)
    arrays = [as_array(each) for each in call.rest]
    result = einsum.summed_product(arrays, shape, call.library_for(*arrays))
    return Array(shape, library=result.library) if call.has("preferred_element_type") else result


ROWS = (
    Row("matmul", "a b * preferred_element_type", _matmul, FUNCTIONS + LINALG),
    Row("dot", "a b * preferred_element_type", _dot, BOTH),
    Row("inner", "a b", _inner),
    Row("outer", "a b", _outer),
    Row("inv cholesky", "a * upper symmetrize_input", _square, LINALG),
    Row("solve", "a b", _solve, LINALG),
    Row("vdot", "a b", _vdot),
    Row("tensordot", "a b axes * preferred_element_type", _tensordot, FUNCTIONS + LINALG),
    Row("einsum", "subscripts * optimize preferred_element_type", _einsum),
    Row("multi_dot", "arrays", _multi_dot, LINALG),
    Row(
        "dot", "a|lhs b|rhs * dimension_numbers preferred_element_type", _dot_general, ("jax.lax",)
    ),
    Row(
        "dot_general",
        "a|lhs b|rhs dimension_numbers precision preferred_element_type",
        _dot_general,
        ("jax.lax",),
    ),
)
