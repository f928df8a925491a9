"""Attention and its masks as functions, in `jax.nn` and in both of Flax's module systems."""

from collections.abc import Sequence
from functools import reduce

from substrax._analysis.domain import comparing, dims, learning, promotion, sizes, values
from substrax._analysis.domain.dims import Dim, Dims, show
from substrax._analysis.domain.mismatch import Mismatch, Unsure
from substrax._analysis.domain.values import PYTHON_NONE, Array, Items, Library, Value
from substrax._analysis.libraries import layers
from substrax._analysis.libraries.rows import Arguments, Row, as_array, require_dtype

_INPUTS = ("query", "key", "value")
_LAYOUT = "Lay each out as (batch, length, heads, depth)"
_LENGTH, _HEADS, _DEPTH = -3, -2, -1
_WORDS = {_LENGTH: "lengths", _HEADS: "numbers of heads", _DEPTH: "depths"}


class _Inputs:
    """The shapes of the queries, the keys and the values, each with its last three axes."""

    def __init__(self, call: Arguments, shapes: Sequence[Dims]) -> None:
        self.call = call
        self.shapes: dict[str, Dims] = dict(zip(_INPUTS, shapes, strict=False))
        self.batch = shapes[0][:-3]
        for name, shape in list(self.shapes.items())[1:]:
            try:
                self.batch = dims.same(self.batch, shape[:-3], call.name, _LAYOUT)
            except Mismatch as mismatch:
                raise self._clash("batches", "query", name, *mismatch.sizes) from None

    def _clash(self, what: str, first: str, second: str, *found: Dim) -> Mismatch:
        given = " and ".join(f"{e} {show(self.call.array(e).dims)}" for e in (first, second))
        problem = f"{self.call.name} gets {given}, whose {what} differ"
        return Mismatch(problem, _LAYOUT, *map(dims.size, found))

    def agree(self, first: str, second: str, *axes: int) -> None:
        for axis in axes:
            a, b = self.size(first, axis), self.size(second, axis)
            if comparing.differ(a, b):
                raise self._clash(_WORDS[axis], first, second, a, b)
            learning.require_equal(self.call.state, a, b)

    def share_heads(self, name: str) -> None:
        heads = self.size("query", _HEADS), self.size(name, _HEADS)
        layers.require_multiple(self.call.name, *heads, "query heads groups")

    def size(self, name: str, axis: int) -> sizes.Size | None:
        return dims.size(self.shapes[name][axis])

    @property
    def scores(self) -> Dims:
        query = self.shapes["query"]
        return (*self.batch, query[_HEADS], query[_LENGTH], self.size("key", _LENGTH))


def masked(call: Arguments, scores: Dims, *, may_flatten: bool = False) -> Dims:
    """The scores of attention, `(*batch, heads, queries, keys)`, after its bias and its mask."""
    for name in (each for each in ("bias", "mask") if call.has(each)):
        shape = call.array(name).dims
        if may_flatten and dims.rank(scores) not in (3, 4):
            # NNX joins several batch axes into one, in the mask as well.
            shape = dims.exposed(shape, 0, 3)[-3:]
        scores = dims.broadcast(shape, scores, f"The {name} of {call.name}")
    return scores


def _flax_inputs(call: Arguments, names: Sequence[str] = _INPUTS) -> _Inputs:
    given = _Inputs(call, [layers.at_least(call, call.array(name).dims, 3) for name in names])
    given.agree("query", "key", _DEPTH)
    return given


def _result(shape: Sequence[Dim]) -> Array:
    return Array(dims.chained(shape), promotion.NUMERIC, Library.JAX)


def _weighted(given: _Inputs) -> Array:
    *batch, heads, queries, _ = masked(given.call, given.scores)
    return _result((*batch, queries, heads, given.size("value", _DEPTH)))


def _linen_weights(call: Arguments) -> Value:
    given = _flax_inputs(call, _INPUTS[:2])
    given.agree("query", "key", _HEADS)
    return _result(masked(call, given.scores))


def _linen(call: Arguments) -> Value:
    given = _flax_inputs(call)
    given.agree("query", "key", _HEADS)
    given.agree("key", "value", _LENGTH, _HEADS)
    return _weighted(given)


def is_fused(call: Arguments, rate: Value, module: Value) -> bool:
    """Whether NNX is sure to hand the work to `jax.nn`, where no mask can change the result."""
    is_new = call.call.host.versions.at_least("flax", 0, 12)
    return is_new and values.truth(rate) is False and values.truth(module) is False


def _nnx(call: Arguments) -> Value:
    given = _flax_inputs(call)
    given.agree("key", "value", _LENGTH)
    given.share_heads("key")
    rate, module = call.get("dropout_rate"), call.get("module")
    if is_fused(call, rate, module):
        given.agree("key", "value", _HEADS, _DEPTH)
        masked(call, given.scores, may_flatten=True)
        return _result((*given.batch, *given.shapes["query"][-3:]))
    if values.truth(rate) or dims.rank(given.batch) in (0, 1):
        return _weighted(given)
    masked(call, given.scores, may_flatten=True)
    return _result((dims.VARIADIC, None, None, given.size("value", _DEPTH)))


def _four_axes(call: Arguments, name: str) -> Dims:
    shape = call.array(name).dims
    if len(shape) - (dims.rank(shape) is None) > 4:
        problem = f"{call.name} takes at most 4 axes, and gets {name} {show(shape)}"
        raise dims.wrong_rank(problem, _LAYOUT, shape)
    if dims.rank(shape) is None:
        return dims.exposed(shape, 0, 4)[-4:]
    return (*[sizes.ONE] * (4 - len(shape)), *shape)


def _jax(call: Arguments) -> Value:
    given = _Inputs(call, [_four_axes(call, name) for name in _INPUTS])
    given.agree("query", "key", _DEPTH)
    given.agree("key", "value", _LENGTH, _HEADS, _DEPTH)
    given.share_heads("key")
    masked(call, given.scores)
    require_dtype(call.array("mask"), promotion.BOOL, f"The mask of {call.name}", "Cast it to bool")
    shape = call.array("query").dims
    if call.flag("return_residual"):
        return Items((_result(shape), _result(dims.exposed(shape, 0, 1)[:-1])))
    return _result(shape)


def _mask_of(call: Arguments, queries: Dims, keys: Dims) -> Value:
    queries, keys = (layers.at_least(call, each, 1) for each in (queries, keys))
    batch = dims.broadcast(queries[:-1], keys[:-1], call.name, (queries, keys))
    extra = [sizes.ONE] * min(call.number("extra_batch_dims", 0), 64)
    shape = dims.chained((*extra, *batch, sizes.ONE, queries[-1], keys[-1]))
    return Array(shape, call.dtype(layers.FLOAT32), Library.JAX)


def _attention_mask(call: Arguments) -> Value:
    if not call.array("query_input").dims:
        raise Unsure
    return _mask_of(call, call.array("query_input").dims, call.array("key_input").dims)


def _causal_mask(call: Arguments) -> Value:
    return _mask_of(call, call.array("x").dims, call.array("x").dims)


def _combined(call: Arguments) -> Value:
    masks = [values.current(each) for each in call.rest if each != PYTHON_NONE]
    sure = [each.dims for each in masks if isinstance(each, Array)]
    if not sure:
        return values.UNKNOWN if masks else PYTHON_NONE
    for each in sure[1:]:
        if dims.ranks_differ(sure[0], each):
            problem = f"{call.name} gets masks of shapes {show(sure[0])} and {show(each)}"
            raise dims.wrong_rank(problem, "Give them as many axes each", sure[0], each)
    rank = next((len(each) for each in sure if dims.rank(each) is not None), None)
    blank: Dims = dims.UNKNOWN if rank is None else (None,) * rank
    # Any other may be `None`.
    shapes = [
        dims.merged(as_array(e).dims, blank) if isinstance(e, Array) else blank for e in masks
    ]
    shape = reduce(lambda a, b: dims.broadcast(a, b, call.name), shapes)
    return Array(shape, call.dtype(layers.FLOAT32), Library.JAX)


_NNX, _LINEN = ("flax.nnx",), ("flax.linen",)
_OPTIONS = (
    "bias mask broadcast_dropout dropout_rng dropout_rate deterministic dtype precision module"
)

ROWS = (
    Row(
        "dot_product_attention",
        "query key value bias mask * return_residual scale is_causal query_seq_lengths "
        "key_value_seq_lengths local_window_size implementation",
        _jax,
        ("jax.nn",),
    ),
    Row("dot_product_attention", f"query key value {_OPTIONS} promote_dtype is_causal", _nnx, _NNX),
    Row(
        "dot_product_attention_with_rope",
        f"query key value * {_OPTIONS} is_causal rope input_positions",
        _nnx,
        _NNX,
    ),
    Row(
        "dot_product_attention",
        f"query key value {_OPTIONS} force_fp32_for_softmax",
        _linen,
        _LINEN,
    ),
    Row(
        "dot_product_attention_weights",
        f"query key {_OPTIONS} force_fp32_for_softmax",
        _linen_weights,
        _LINEN,
    ),
    Row(
        "make_attention_mask",
        "query_input key_input pairwise_fn extra_batch_dims dtype",
        _attention_mask,
        _NNX + _LINEN,
    ),
    Row("make_causal_mask", "x extra_batch_dims dtype", _causal_mask, _NNX + _LINEN),
    Row("combine_masks", "* dtype", _combined, _NNX + _LINEN),
)
