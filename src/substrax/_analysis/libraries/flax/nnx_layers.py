"""The layers of Flax NNX."""

from collections.abc import Callable

from substrax._analysis.domain import comparing, dims, learning, promotion, sizes, values
from substrax._analysis.domain.dims import VARIADIC, show
from substrax._analysis.domain.mismatch import Mismatch, Unsure
from substrax._analysis.domain.values import UNKNOWN, Array, Items, Library, List, Object, Value
from substrax._analysis.libraries import layers, windows
from substrax._analysis.libraries.classes import LibraryClass, Method, rows_of
from substrax._analysis.libraries.flax import pooling
from substrax._analysis.libraries.flax.nnx_state import NNX, parameter
from substrax._analysis.libraries.layers import DTYPE_OPTIONS, axis_of, size_of, slot, takes, width
from substrax._analysis.libraries.rows import Arguments, Row, as_array, require_dtype

type Attributes = dict[str, Value]


def _layer(
    name: str,
    parameters: str,
    attributes: Callable[[Arguments], Attributes],
    inputs: str,
    rule: Callable[[Object, Arguments], Value],
    label: str = "",
    **methods: Method,
) -> LibraryClass:
    return LibraryClass(
        name,
        f"{parameters} {DTYPE_OPTIONS}",
        attributes,
        {"__call__": Method(f"{inputs} **", rule), **methods},
        label.split(),
    )


def _projection(made: Arguments, *leading: dims.Dim) -> Attributes:
    inputs, outputs = width(made, "in_features"), width(made, "out_features")
    learning.note_layer(made.state, inputs, outputs)
    per_group = sizes.floor_divide(inputs, made.size("feature_group_count", sizes.ONE))
    return {
        **layers.sized(in_features=inputs, out_features=outputs),
        "kernel": parameter(
            made, layers.weight(made, *leading, per_group if leading else inputs, outputs)
        ),
        "bias": layers.optional(made, "use_bias", parameter(made, layers.weight(made, outputs))),
    }


def _linear(layer: Object, call: Arguments) -> Value:
    shape = takes(call, "inputs", axis_of(layer, "kernel", 0))
    result = (*shape[:-1], axis_of(layer, "kernel", -1))
    return layers.output(slot(layer, "kernel"), result, call.array("inputs"))


def _new_convolution(made: Arguments) -> Attributes:
    extents = windows.extents_of(made.get("kernel_size"))
    leading = [values.as_size(each) for each in extents] if extents else [VARIADIC]
    options = layers.kept(made, pooling.WINDOW_OPTIONS, padding=pooling.SAME)
    transposed: Attributes = {"kernel": UNKNOWN} if made.has("transpose_kernel") else {}
    return _projection(made, *leading) | options | transposed


def _convolution(move: windows.Move) -> Callable[[Object, Arguments], Value]:
    def rule(layer: Object, call: Arguments) -> Value:
        features = size_of(layer, "in_features"), size_of(layer, "out_features")
        shape = pooling.convolved(layer, call, *features, move)
        return layers.output(slot(layer, "kernel"), shape, call.array("inputs"))

    return rule


def _new_embedding(made: Arguments) -> Attributes:
    count, features = width(made, "num_embeddings"), width(made, "features")
    table = parameter(made, layers.weight(made, count, features))
    return {**layers.sized(num_embeddings=count, features=features), "embedding": table}


def look_up(layer: Object, call: Arguments) -> Value:
    ids = call.array("inputs")
    require_dtype(ids, promotion.INTEGER, call.name, "Pass token ids, not features")
    return layers.output(slot(layer, "embedding"), (*ids.dims, axis_of(layer, "embedding", -1)))


def attend(layer: Object, call: Arguments) -> Value:
    shape = takes(call, "query", axis_of(layer, "embedding", -1))
    return layers.output(slot(layer, "embedding"), (*shape[:-1], axis_of(layer, "embedding", 0)))


def _new_norm(*flags: str) -> Callable[[Arguments], Attributes]:
    def attributes(made: Arguments) -> Attributes:
        features = width(made, "num_features")
        weights = {
            name: layers.optional(
                made, f"use_{name}", parameter(made, layers.weight(made, features))
            )
            for name in flags
        }
        axis = made.get("axis", sizes.exactly(-1))
        return {**layers.sized(num_features=features), **weights, "axis": axis}

    return attributes


def _norm(layer: Object, call: Arguments) -> Value:
    """Only its weights make a norm depend on its number of features."""
    x, axis = call.array("x"), sizes.number_of(slot(layer, "axis"))
    name = next((e for e in ("scale", "bias") if isinstance(slot(layer, e), Object)), None)
    if name is None or axis is None:
        return Array(x.dims, library=Library.JAX)
    return layers.output(slot(layer, name), takes(call, "x", axis_of(layer, name, 0), 1, axis), x)


def dropout(_: Object, call: Arguments) -> Value:
    x = as_array(call.get("inputs"))
    return Array(x.dims, x.dtype | promotion.divided(x.dtype, Library.JAX))


def _new_attention(made: Arguments) -> Attributes:
    heads, inputs = width(made, "num_heads"), width(made, "in_features")
    others = {
        name: width(made, name) if made.has(name) else inputs
        for name in ("qkv_features", "out_features", "in_kv_features")
    }
    each = sizes.divide(others["qkv_features"], heads)
    if each and not each.symbols and each.number is None:
        problem = f"{made.call.origin.what} cannot share {others['qkv_features']} features"
        fix = "Make the number of features a multiple of num_heads"
        raise Mismatch(f"{problem} among {heads} heads", fix)
    known = layers.sized(num_heads=heads, in_features=inputs, head_dim=each, **others)
    return known | layers.kept(made, "decode") | {"_weights": layers.weight(made)}


def _attention(layer: Object, call: Arguments) -> Value:
    shape = takes(call, "inputs_q", size_of(layer, "in_features"), 2)
    given = [name for name in ("inputs_k", "inputs_v") if call.has(name)]
    keys = [takes(call, e, size_of(layer, "in_kv_features"), 2) for e in given or ["inputs_q"]]
    dims.same(keys[0][-2:-1], keys[-1][-2:-1], call.name, "Give as many values as keys")
    decodes = values.truth(call.get("decode") if call.has("decode") else slot(layer, "decode"))
    if isinstance(mask := values.present(call.get("mask")), Array) and decodes is False:
        lengths = (VARIADIC, size_of(layer, "num_heads"), shape[-2], keys[0][-2])
        dims.broadcast(mask.dims, lengths, f"The mask of {call.name}")
    batch = shape[:-2] if not given else dims.joined(shape[:-2], keys[0][:-2])
    result = (*batch, shape[-2], size_of(layer, "out_features"))
    return layers.output(slot(layer, "_weights"), result, *map(call.array, ("inputs_q", *given)))


def _new_cell(made: Arguments) -> Attributes:
    return layers.sized(**{name: width(made, name) for name in ("in_features", "hidden_features")})


def _cell(states: int) -> Callable[[Object, Arguments], Value]:
    def rule(layer: Object, call: Arguments) -> Value:
        takes(call, "inputs", size_of(layer, "in_features"))
        carry, hidden = call.get("carry"), size_of(layer, "hidden_features")
        for each in values.fixed_items(carry) or [carry]:
            call.given["state"] = each
            takes(call, "state", hidden)
        state = Array((VARIADIC, hidden), library=Library.JAX)
        return Items((Items((state,) * states) if states > 1 else state, state))

    return rule


def _dot_product_attention(call: Arguments) -> Value:
    query, key = call.array("query"), call.array("key")
    depths = [dims.size(dims.exposed(each.dims, 0, 1)[-1]) for each in (query, key) if each.dims]
    if len(depths) == 2 and comparing.differ(*depths):
        problem = f"{call.name} gets queries {show(query.dims)} and keys {show(key.dims)}"
        raise Mismatch(problem, "Give both the same depth, in the last axis", *depths)
    value = dims.ends(call.array("value").dims)[1][-1:] or (None,)
    return Array((*dims.exposed(query.dims, 0, 1)[:-1], *value), library=Library.JAX)


def in_sequence(layer: Object, call: Arguments) -> Value:
    steps = values.fixed_items(slot(layer, "layers"))
    if not steps or len(call.rest) != 1:
        raise Unsure
    result = call.call.of(steps[0], *call.rest)
    for step in steps[1:]:
        # A tuple is spread over the next layer's parameters, so only an array is passed on.
        result = call.call.of(step, result if isinstance(result, Array) else VARIADIC)
    return result


_WIDTHS = "in_features out_features"
_CONV = f"{_WIDTHS} kernel_size strides * {pooling.WINDOW_OPTIONS} use_bias"
_NORM = "num_features * use_bias use_scale axis|feature_axes"
_ATTENTION = "num_heads in_features qkv_features out_features num_kv_heads in_kv_features * decode"
_CELL = "in_features hidden_features"

ROWS = (
    *rows_of(
        NNX,
        _layer("Linear", f"{_WIDTHS} * use_bias", _projection, "inputs", _linear, _WIDTHS),
        _layer(
            "Conv",
            f"{_CONV} feature_group_count",
            _new_convolution,
            "inputs",
            _convolution(windows.slid),
            _WIDTHS,
        ),
        _layer(
            "ConvTranspose",
            f"{_CONV} transpose_kernel",
            _new_convolution,
            "inputs",
            _convolution(windows.spread),
            _WIDTHS,
        ),
        _layer(
            "Embed",
            "num_embeddings features *",
            _new_embedding,
            "inputs",
            look_up,
            "num_embeddings features",
            attend=Method("query **", attend),
        ),
        _layer(
            "LayerNorm BatchNorm GroupNorm InstanceNorm",
            _NORM,
            _new_norm("scale", "bias"),
            "x *",
            _norm,
            "num_features",
        ),
        _layer("RMSNorm", _NORM, _new_norm("scale"), "x *", _norm, "num_features"),
        _layer("GRUCell", f"{_CELL} *", _new_cell, "carry inputs", _cell(1), _CELL),
        _layer(
            "LSTMCell OptimizedLSTMCell", f"{_CELL} *", _new_cell, "carry inputs", _cell(2), _CELL
        ),
        _layer("Dropout", "rate", lambda made: layers.kept(made, "rate"), "inputs", dropout),
        _layer(
            "MultiHeadAttention",
            _ATTENTION,
            _new_attention,
            "inputs_q inputs_k inputs_v * mask decode",
            _attention,
            "num_heads in_features",
        ),
        LibraryClass(
            "Sequential",
            "*",
            lambda made: {"layers": List(values.row_of(made.rest))},
            {"__call__": Method("*", in_sequence, computes=False)},
        ),
    ),
    Row("dot_product_attention", "query key value * **", _dot_product_attention, (*NNX, "jax.nn")),
)
