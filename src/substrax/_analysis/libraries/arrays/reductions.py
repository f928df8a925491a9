"""Operations that sum up an axis, or run along one."""

from collections.abc import Callable, Sequence

from substrax._analysis.domain import dims, promotion, sizes, values
from substrax._analysis.domain.dims import VARIADIC, Dims, Variadic
from substrax._analysis.domain.mismatch import Mismatch, Unsure
from substrax._analysis.domain.promotion import Policy
from substrax._analysis.domain.values import Array, Items, Library, Value
from substrax._analysis.libraries.arrays.elementwise import ACTIVATIONS
from substrax._analysis.libraries.rows import BOTH, LINALG, METHOD, Arguments, Row, broadcast_all
from substrax._spec import dtypes
from substrax._spec.dtypes import Names


def reduced(shape: Dims, axes: Sequence[int], user: str, *, keep: bool = False) -> Dims:
    shape, places = dims.located(shape, axes, user)
    if len(set(places)) < len(places):
        raise Mismatch(f"{user} is given one axis twice, in {tuple(axes)}", "Name each axis once")
    kept = [sizes.ADDED if index in places else dim for index, dim in enumerate(shape)]
    return tuple(dim for index, dim in enumerate(kept) if keep or index not in places)


def _reduced_shape(call: Arguments, shape: Dims) -> Dims:
    keep = call.flag("keepdims")
    if not call.has("axis"):
        return (
            tuple(VARIADIC if isinstance(dim, Variadic) else sizes.ONE for dim in shape)
            if keep
            else ()
        )
    if not shape:
        raise Unsure  # NumPy lets some reductions of a scalar name an axis.
    return reduced(shape, call.numbers("axis"), call.name, keep=keep)


def _reduction(policy: Policy) -> Callable[[Arguments], Value]:
    def rule(call: Arguments) -> Value:
        array = call.array("a")
        dtype = call.dtype(policy(array.dtype, array.library), array.library)
        return Array(_reduced_shape(call, array.dims), dtype, array.library)

    return rule


def _running(policy: Policy, default_axis: int | None) -> Callable[[Arguments], Value]:
    def rule(call: Arguments) -> Value:
        array = call.array("a")
        axis = call.get("axis", sizes.exactly(default_axis)) if default_axis else call.get("axis")
        shape: Dims = (sizes.product_of(array.dims),)
        if isinstance(axis, sizes.Size) or call.has("axis"):
            shape = array.dims
            if not shape:
                raise Unsure
            dims.located(shape, [call.number("axis", default_axis)], call.name)
        dtype = policy(array.dtype, array.library)
        # JAX keeps small integers as they are.
        dtype |= (
            array.dtype
            if array.library is not Library.NUMPY and policy is promotion.summed
            else dtype
        )
        return Array(shape, call.dtype(dtype, array.library), array.library)

    return rule


def _diff(call: Arguments) -> Value:
    array = call.array("a")
    shape, [axis] = dims.located(array.dims, [call.number("axis", -1)], call.name)
    length = sizes.subtract(dims.size(shape[axis]), call.size("n", sizes.ONE))
    if (sizes.number_of(length) or 0) < 0:
        length = sizes.ZERO
    return array.shaped((*shape[:axis], length, *shape[axis + 1 :]))


def _top_k(call: Arguments) -> Value:
    array = call.array("operand")
    shape, [axis] = dims.located(array.dims, [call.number("axis", -1)], call.name)
    best = array.shaped((*shape[:axis], call.size("k"), *shape[axis + 1 :]))
    return Items((best, Array(best.dims, promotion.INTEGER, Library.JAX)))


def _prod(call: Arguments) -> Value:
    """NumPy's product of a shape is used as a size."""
    series = values.items_of(call.get("a"))
    if series and series.items and call.library is Library.NUMPY and len(call.call.everything) == 1:
        factors = [series.each if isinstance(each, Variadic) else each for each in series.items]
        if all(isinstance(each, sizes.Size) or each == values.INT for each in factors):
            return sizes.product_of(series.items) or values.INT
    return _reduction(promotion.summed)(call)


def _weighted(call: Arguments) -> Value:
    """Its other arrays broadcast with the first, before the axes are summed up."""
    arrays = [call.array(name) for name in ("a", "b", "where") if call.has(name)]
    if call.flag("return_sign") or not arrays:
        raise Unsure
    shape = broadcast_all(arrays, call.name)
    is_float = all(each.dtype <= promotion.FLOAT for each in arrays[:2]) and not call.has("b")
    dtype = arrays[0].dtype if is_float else promotion.NUMERIC
    return Array(_reduced_shape(call, shape), dtype, call.library)


def _quantile(call: Arguments) -> Value:
    array = call.array("a")
    shape = dims.chained([*call.array("q").dims, *_reduced_shape(call, array.dims)])
    return Array(shape, library=array.library)


def _trapezoid(call: Arguments) -> Value:
    array = call.array("y")
    if call.has("x") and dims.rank(call.array("x").dims) != 1:
        raise Unsure
    if call.array("dx").dims and call.has("dx"):
        raise Unsure
    return Array(reduced(array.dims, [call.number("axis", -1)], call.name), library=array.library)


def _minmax(call: Arguments) -> Value:
    return Items((_reduction(promotion.kept)(call),) * 2)


_SORTED = _running(promotion.kept, -1)


def _sort_method(call: Arguments) -> Value:
    """That of NumPy sorts in place."""
    if call.array("a").library is not Library.JAX:
        raise Unsure
    return _SORTED(call)


def _any_dtype(_: Names, __: Library) -> Names:
    return dtypes.ALL


def _glu(call: Arguments) -> Value:
    array = call.array("x")
    shape, [axis] = dims.located(array.dims, [call.number("axis", -1)], call.name)
    half = sizes.divide(dims.size(shape[axis]), sizes.exactly(2))
    if half and not half.symbols and half.number is None:
        problem = f"{call.name} cannot halve an axis of size {shape[axis]}"
        raise Mismatch(problem, "Give it an even size", dims.size(shape[axis]))
    dtype = promotion.floats_kept(array.dtype, array.library)
    return Array((*shape[:axis], half, *shape[axis + 1 :]), dtype, array.library)


_SUMS = "a axis dtype out keepdims initial where"
_SPREADS = "a axis dtype out ddof keepdims where mean correction"
_LOGSUMEXP = ("jax.nn", "flax.nnx", "flax.linen", "jax.scipy.special")


def _segments(call: Arguments) -> Value:
    data, ids = call.array("data"), call.array("segment_ids")
    if dims.rank(ids.dims) != 1:
        raise Unsure
    shape = dims.exposed(data.dims, 1, 0)
    dims.fit_into(shape[:1], ids.dims, call.name)
    return data.shaped((call.size("num_segments"), *shape[1:]))


ROWS = (
    Row(
        "segment_sum segment_max segment_min segment_prod",
        "data segment_ids num_segments indices_are_sorted unique_indices bucket_size mode",
        _segments,
        ("jax.ops",),
    ),
    Row("sum", _SUMS, _reduction(promotion.summed), BOTH, sums=True),
    Row("prod", _SUMS, _prod, BOTH),
    Row("nansum nanprod", _SUMS, _reduction(promotion.floats_kept)),
    Row("mean", "a axis dtype out keepdims where", _reduction(promotion.divided), BOTH, sums=True),
    Row("nanmean", "a axis dtype out keepdims where", _reduction(promotion.divided), sums=True),
    Row("std var", _SPREADS, _reduction(promotion.spread), BOTH),
    Row("max min", "a axis out keepdims initial where", _reduction(promotion.kept), BOTH),
    Row("amax amin nanmax nanmin", "a axis out keepdims initial where", _reduction(promotion.kept)),
    Row("all any", "a axis out keepdims where", _reduction(promotion.boolean), BOTH),
    Row("argmax argmin", "a axis out keepdims", _reduction(promotion.index), BOTH),
    Row("count_nonzero", "a axis keepdims", _reduction(promotion.index)),
    Row(
        "median nanmedian", "a axis out overwrite_input keepdims", _reduction(promotion.floats_kept)
    ),
    Row(
        "norm",
        "a|x ord axis keepdims",
        _reduction(promotion.spread),
        LINALG,
        sums=True,
    ),
    Row("logsumexp", "a axis b keepdims return_sign where", _weighted, _LOGSUMEXP),
    Row("cumsum cumprod", "a axis dtype", _running(promotion.summed, None), BOTH),
    Row("sort", "a axis * kind stable descending", _SORTED),
    Row("sort", "a axis * kind stable descending", _sort_method, (METHOD,)),
    Row("argsort", "a axis * kind stable descending", _running(promotion.index, -1), BOTH),
    Row("diff", "a n axis", _diff),
    Row("top_k", "operand|a k * axis", _top_k, ("jax.lax", "jax.numpy")),
    Row("nanstd nanvar", _SPREADS, _reduction(promotion.spread)),
    Row("nanargmax nanargmin", "a axis out keepdims", _reduction(promotion.index)),
    Row("ptp", "a axis out keepdims", _reduction(promotion.kept)),
    Row("minmax", "a axis out keepdims initial where", _minmax, ("jax.numpy",)),
    Row("average", "a axis weights * keepdims", _reduction(_any_dtype)),
    Row("vector_norm", "a|x * axis keepdims ord", _reduction(promotion.spread), LINALG),
    Row("logmeanexp", "a|x axis where keepdims", _weighted, ("jax.nn",)),
    Row(
        "quantile percentile nanquantile nanpercentile",
        "a q axis out overwrite_input method keepdims",
        _quantile,
    ),
    Row("trapezoid", "y x dx axis", _trapezoid, ("numpy", "jax.numpy", "jax.scipy.integrate")),
    Row("nancumsum nancumprod", "a axis dtype", _running(promotion.summed, None)),
    Row("cumulative_sum cumulative_prod", "a * axis dtype", _running(promotion.summed, None)),
    Row("glu", "x axis", _glu, ACTIVATIONS),
    Row(
        "reduce_sum reduce_prod reduce_max reduce_min reduce_and reduce_or reduce_xor",
        "a|operand axis|axes",
        _reduction(promotion.kept),
        ("jax.lax",),
    ),
    Row(
        "argmax argmin",
        "a|operand axis dtype|index_dtype",
        _reduction(promotion.index),
        ("jax.lax",),
    ),
)
