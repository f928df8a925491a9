"""Matrix products, and the other operations that sum over a pair of axes."""

from collections.abc import Sequence

from substrax._analysis.domain import comparing, dims, learning, promotion, sizes, values
from substrax._analysis.domain.dims import VARIADIC, Dim, Dims, show
from substrax._analysis.domain.mismatch import Mismatch, Unsure
from substrax._analysis.domain.values import Array, Value
from substrax._analysis.libraries.arrays import einsum
from substrax._analysis.libraries.rows import BOTH, LINALG, Arguments, Row, as_array
from substrax._spec import dtypes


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


def _tensordot(call: Arguments) -> Value:
    (a, b), count = _operands(call), call.number("axes", 2)
    if not 0 <= count <= min(dims.known_rank(a), dims.known_rank(b)):
        raise Unsure
    for first, second in zip(a[len(a) - count :], b, strict=False):
        _contract(call, first, second)
    return _result(call, (*a[: len(a) - count], *b[count:]))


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
    shape = einsum.result_shape(formula, [as_array(each).dims for each in call.rest])
    result = _result(call, shape, call.rest)
    # JAX sums a mask or small integers in a wider dtype.
    return Array(
        result.dims, result.dtype | promotion.summed(result.dtype, result.library), result.library
    )


ROWS = (
    Row("matmul", "a b * preferred_element_type", _matmul),
    Row("dot", "a b * preferred_element_type", _dot, BOTH),
    Row("inner", "a b", _inner),
    Row("outer", "a b", _outer),
    Row("inv cholesky", "a", _square, LINALG),
    Row("solve", "a b", _solve, LINALG),
    Row("vdot", "a b", _vdot),
    Row("tensordot", "a b axes", _tensordot),
    Row("einsum", "subscripts * optimize preferred_element_type", _einsum),
)
