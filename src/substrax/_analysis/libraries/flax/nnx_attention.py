"""The layers of Flax NNX for attention."""

from substrax._analysis.domain import dims, promotion, sizes, values
from substrax._analysis.domain.dims import Dims
from substrax._analysis.domain.values import PYTHON_NONE, Array, Library, Object, Value
from substrax._analysis.libraries import attention, layers
from substrax._analysis.libraries.classes import rows_of
from substrax._analysis.libraries.flax.nnx_linear import inner_general
from substrax._analysis.libraries.flax.nnx_state import MODULE, NNX, parameter
from substrax._analysis.libraries.layers import Attributes, layer_class, size_of, slot, takes, width
from substrax._analysis.libraries.rows import Arguments

_FEATURES = ("qkv_features", "out_features", "in_kv_features")
_TWO = sizes.exactly(2)


def _norms(made: Arguments, depth: sizes.Size | None) -> Attributes:
    """Those of the queries and the keys."""
    is_used = values.truth(made.get("normalize_qk"))
    if not is_used:
        return {"_others": values.UNKNOWN} if is_used is None else {}
    scales = {e: parameter(made, layers.weight(made, depth)) for e in ("query_ln", "key_ln")}
    return {e: Object(MODULE, made.call.origin, {"scale": each}) for e, each in scales.items()}


def _new_attention(made: Arguments) -> Attributes:
    heads, inputs, user = (
        width(made, "num_heads"),
        width(made, "in_features"),
        made.call.origin.what,
    )
    inner, outputs, others = found = [layers.width_or(made, name, inputs) for name in _FEATURES]
    groups, depth = layers.width_or(made, "num_kv_heads", heads), sizes.divide(inner, heads)
    layers.require_multiple(user, inner, heads, "features heads")
    layers.require_multiple(user, heads, groups, "heads groups")
    return {
        **layers.sized(num_heads=heads, num_kv_heads=groups, in_features=inputs, head_dim=depth),
        **layers.sized(**dict(zip(_FEATURES, found, strict=True))),
        **layers.kept(made, "decode dropout_rate", dropout_rate=values.Constant(0.0)),
        "query": inner_general(made, (inputs,), (heads, depth)),
        "key": inner_general(made, (others,), (groups, depth)),
        "value": inner_general(made, (others,), (groups, depth)),
        "out": inner_general(made, (heads, depth), (outputs,)),
        **_norms(made, depth),
        "_is_custom": values.Constant(made.has("attention_fn")),
    }


def _attended(layer: Object, call: Arguments, queries: Dims, keys: Dims) -> Dims:
    """The batch and the length of the result."""
    batch = dims.same(queries[:-2], keys[:-2], call.name, "Give queries and keys one batch")
    # In decoding, the keys are those of the cache.
    length = keys[-2] if layers.option(layer, call, "decode") is False else None
    scores = (*batch, size_of(layer, "num_heads"), queries[-2], length)
    rate = slot(layer, "dropout_rate")
    is_flat = not values.truth(rate) and dims.rank(batch) not in (0, 1)
    scores = attention.masked(call, scores, may_flatten=is_flat)
    if attention.is_fused(call, rate, call.get("sow_weights")) or not call.has("mask"):
        return (*batch, queries[-2])
    return (dims.VARIADIC, scores[-2]) if is_flat else (*scores[:-3], scores[-2])


def _attention(layer: Object, call: Arguments) -> Value:
    queries = takes(call, "inputs_q", size_of(layer, "in_features"), 2)
    given = [name for name in ("inputs_k", "inputs_v") if call.has(name)]
    keys = [_keys(layer, call, name) for name in given or ["inputs_q"]]
    dims.same(keys[0][:-1], keys[-1][:-1], call.name, "Give a value for each key")
    if slot(layer, "_is_custom") == values.FALSE:
        front = _attended(layer, call, queries, keys[0])
    else:
        front = (*dims.joined(queries[:-2], keys[0][:-2]), queries[-2])
    shape = (*front, size_of(layer, "out_features"))
    out = slot(layer, "out")
    kernel = slot(out, "kernel") if isinstance(out, Object) else values.UNKNOWN
    return layers.output(kernel, shape, *map(call.array, ("inputs_q", *given)))


def _keys(layer: Object, call: Arguments, name: str) -> Dims:
    if name != "inputs_q" and not isinstance(values.current(call.get(name)), Array):
        return (dims.VARIADIC, None, None)  # It may be `None`, and stand for the queries.
    return takes(call, name, size_of(layer, "in_kv_features"), 2)


def _new_rope(made: Arguments) -> Attributes:
    return {"_features": made.get("embedding_size")}


def _rope(layer: Object, call: Arguments) -> Value:
    shape, features = layers.at_least(call, call.array("x").dims, 2), slot(layer, "_features")
    if features == PYTHON_NONE:
        layers.require_multiple(call.name, dims.size(shape[-1]), _TWO, "features halves")
    elif not call.has("input_positions"):
        shape = dims.broadcast(shape, (dims.size(features),), call.name)
    return Array(shape, promotion.NUMERIC, Library.JAX)


ROWS = rows_of(
    NNX,
    layer_class(
        "MultiHeadAttention",
        "num_heads in_features qkv_features out_features num_kv_heads in_kv_features "
        "* decode dropout_rate use_bias attention_fn",
        _new_attention,
        "inputs_q inputs_k inputs_v * mask decode sow_weights",
        _attention,
        "num_heads in_features",
    ),
    layer_class("RoPE", "theta embedding_size max_seq_len", _new_rope, "x input_positions", _rope),
)
