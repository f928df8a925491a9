"""Operations that sum up an axis, or run along one."""

from collections.abc import Callable, Sequence

from substrax._analysis.domain import dims, promotion, sizes
from substrax._analysis.domain.dims import VARIADIC, Dims, Variadic
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.promotion import Policy
from substrax._analysis.domain.values import Array, Items, Library, Value
from substrax._analysis.libraries.rows import BOTH, LINALG, Arguments, Row


def reduced(shape: Dims, axes: Sequence[int], user: str, *, keep: bool = False) -> Dims:
    shape, places = dims.located(shape, axes, user)
    kept = [sizes.ONE if index in places else dim for index, dim in enumerate(shape)]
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
    best = array.shaped((*dims.exposed(array.dims, 0, 1)[:-1], call.size("k")))
    return Items((best, Array(best.dims, promotion.INTEGER, Library.JAX)))


_SUMS = "a axis dtype out keepdims initial where"
_SPREADS = "a axis dtype out ddof keepdims where"
_LOGSUMEXP = ("jax.nn", "flax.nnx", "jax.scipy.special")

ROWS = (
    Row("sum prod", _SUMS, _reduction(promotion.summed), BOTH),
    Row("nansum", _SUMS, _reduction(promotion.floats_kept)),
    Row("mean", "a axis dtype out keepdims where", _reduction(promotion.divided), BOTH),
    Row("nanmean", "a axis dtype out keepdims where", _reduction(promotion.divided)),
    Row("std var", _SPREADS, _reduction(promotion.spread), BOTH),
    Row("max min", "a axis out keepdims initial where", _reduction(promotion.kept), BOTH),
    Row("amax amin nanmax nanmin", "a axis out keepdims initial where", _reduction(promotion.kept)),
    Row("all any", "a axis out keepdims where", _reduction(promotion.boolean), BOTH),
    Row("argmax argmin", "a axis out keepdims", _reduction(promotion.index), BOTH),
    Row("count_nonzero", "a axis keepdims", _reduction(promotion.index)),
    Row("median", "a axis out overwrite_input keepdims", _reduction(promotion.floats_kept)),
    Row(
        "norm",
        "a|x ord axis keepdims",
        _reduction(promotion.spread),
        LINALG,
    ),
    Row("logsumexp", "a axis * keepdims", _reduction(promotion.floats_kept), _LOGSUMEXP),
    Row("cumsum cumprod", "a axis dtype", _running(promotion.summed, None), BOTH),
    Row("sort", "a axis * kind stable descending", _running(promotion.kept, -1)),
    Row("argsort", "a axis * kind stable descending", _running(promotion.index, -1), BOTH),
    Row("diff", "a n axis", _diff),
    Row("top_k", "operand k", _top_k, ("jax.lax",)),
)
