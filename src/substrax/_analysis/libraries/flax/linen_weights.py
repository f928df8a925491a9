"""The variables that each of Linen's layers makes for an input."""

from collections.abc import Callable

from substrax._analysis.domain import dims, sizes, values
from substrax._analysis.domain.dims import Dim, Dims
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.values import FALSE, PYTHON_NONE, TRUE, Array, Library, Object, Value
from substrax._analysis.libraries import layers, scoping, windows
from substrax._analysis.libraries.flax import linen_names, linen_variables
from substrax._analysis.libraries.flax.linen_binding import PARAMS
from substrax._analysis.libraries.layers import Attributes, size_of, slot
from substrax._analysis.libraries.rows import Arguments, as_array, as_shape, numbers

type Shapes = dict[str, Dims]
"""By their paths, with slashes between the steps."""

_OPTIONS = (
    "use_bias use_scale feature_axes normalize_qk transpose_kernel kernel_init bias_init "
    "scale_init embedding_init"
)
_LAST = sizes.exactly(-1)


def attributes(made: Arguments) -> Attributes:
    place = linen_names.new(made.call, made.function)
    if not place:
        return {}
    given = {f"_{name}": made.get(name) for name in _OPTIONS.split() if made.has(name)}
    return place | given | {"_class": values.Constant(made.function)}


def _flag(layer: Object, name: str, default: Value = TRUE) -> bool:
    found = values.truth(layer.slots.get(f"_{name}", default))
    if found is None:
        raise Unsure
    return found


def _last(value: Value) -> Dim:
    return dims.exposed(as_array(value).dims, 0, 1)[-1] if as_array(value).dims else None


def _features(layer: Object) -> Dim:
    return values.as_size(slot(layer, "features"))


def _affine(inputs: Dims, outputs: Dims, has_bias: bool, under: str = "") -> Shapes:
    kernel = {f"{under}kernel": dims.chained((*inputs, *outputs))}
    return kernel | {f"{under}bias": outputs} if has_bias else kernel


def _dense(layer: Object, call: Arguments) -> Shapes:
    return _affine((_last(call.get("inputs")),), (_features(layer),), _flag(layer, "use_bias"))


def _along(call: Arguments, name: str, axes: Value) -> Dims:
    shape, places = dims.located(call.array(name).dims, numbers(axes), call.name)
    return tuple(shape[each] for each in sorted(places))


def _dense_general(layer: Object, call: Arguments) -> Shapes:
    if values.fixed_items(slot(layer, "batch_dims")) != ():
        raise Unsure
    inputs = _along(call, "inputs", slot(layer, "axis"))
    return _affine(inputs, as_shape(slot(layer, "features")), _flag(layer, "use_bias"))


def _convolution(layer: Object, call: Arguments) -> Shapes:
    extents = windows.extents_of(slot(layer, "kernel_size"))
    if not extents:
        raise Unsure
    groups = dims.size(layer.slots.get("feature_group_count", sizes.ONE))
    inputs, outputs = (
        sizes.floor_divide(dims.size(_last(call.get("inputs"))), groups),
        _features(layer),
    )
    sides = (outputs, inputs) if _flag(layer, "transpose_kernel", FALSE) else (inputs, outputs)
    kernel = {"kernel": (*map(values.as_size, extents), *sides)}
    return kernel | {"bias": (outputs,)} if _flag(layer, "use_bias") else kernel


def _embedding(layer: Object, _: Arguments) -> Shapes:
    return {"embedding": as_array(slot(layer, "embedding")).dims}


def _einsum(layer: Object, _: Arguments) -> Shapes:
    if _flag(layer, "use_bias"):
        raise Unsure
    return {"kernel": as_shape(slot(layer, "shape"))}


def _norm(names: str) -> Callable[[Object, Arguments], Shapes]:
    def shapes(layer: Object, call: Arguments) -> Shapes:
        axes = layer.slots.get("axis") or layer.slots.get("_feature_axes", _LAST)
        used = (e for e in names.split() if e in _STATISTICS or _flag(layer, f"use_{e}"))
        return dict.fromkeys(used, _along(call, "x", axes))

    return shapes


def _attention(layer: Object, call: Arguments) -> Shapes:
    if slot(layer, "decode") != FALSE:
        linen_variables.add_collection(call.call, "cache")
    queries, heads = _last(call.get("inputs_q")), size_of(layer, "num_heads")
    keys = next((_last(call.get(e)) for e in ("inputs_k", "inputs_kv") if call.has(e)), queries)
    held = _last(call.get("inputs_v")) if call.has("inputs_v") else keys
    inner, outputs = (
        queries if slot(layer, name) == PYTHON_NONE else size_of(layer, name)
        for name in ("qkv_features", "out_features")
    )
    each, has_bias = (heads, sizes.floor_divide(dims.size(inner), heads)), _flag(layer, "use_bias")
    found = _affine(each, (outputs,), has_bias, "out/")
    for name, features in (("query", queries), ("key", keys), ("value", held)):
        found |= _affine((features,), each, has_bias, f"{name}/")
    if _flag(layer, "normalize_qk", FALSE):
        found |= dict.fromkeys(("query_ln/scale", "key_ln/scale"), each[1:])
    return found


def _cell(names: str, biased: str) -> Callable[[Object, Arguments], Shapes]:
    """A layer whose name begins with "i" takes the input, and any other the state."""

    def shapes(_: Object, call: Arguments) -> Shapes:
        carry = call.get("carry")
        hidden, found = _last((values.fixed_items(carry) or (carry,))[-1]), dict[str, Dims]()
        for name in names.split():
            inputs = _last(call.get("inputs")) if name.startswith("i") else hidden
            found |= _affine((inputs,), (hidden,), name in biased.split(), f"{name}/")
        return found

    return shapes


_STATISTICS = ("mean", "var")
_LSTM = _cell("ii if ig io hi hf hg ho", "hi hf hg ho")
_SHAPES: dict[str | None, Callable[[Object, Arguments], Shapes]] = {
    "Dense": _dense,
    "DenseGeneral": _dense_general,
    "Conv": _convolution,
    "ConvTranspose": _convolution,
    "Embed": _embedding,
    "Einsum": _einsum,
    **dict.fromkeys(("LayerNorm", "InstanceNorm", "GroupNorm"), _norm("scale bias")),
    "RMSNorm": _norm("scale"),
    "BatchNorm": _norm("scale bias mean var"),
    "Dropout": lambda _, __: {},
    **dict.fromkeys(
        ("MultiHeadDotProductAttention", "MultiHeadAttention", "SelfAttention"), _attention
    ),
    "PReLU": lambda _, __: {"negative_slope": ()},
    "SimpleCell": _cell("i h", "i"),
    "GRUCell": _cell("ir iz in hr hz hn", "ir iz in hn"),
    "LSTMCell": _LSTM,
    "OptimizedLSTMCell": _LSTM,
}


def use(layer: Object, call: Arguments) -> Value:
    """Makes or finds a layer's variables, and gives its first parameter."""
    if "_class" not in layer.slots:
        linen_variables.lose(call.call)
        return values.UNKNOWN
    scoping.watch_arguments(call.call)
    try:
        shapes = _SHAPES[values.text_of(slot(layer, "_class"))](layer, call)
    except (Unsure, KeyError):
        linen_variables.use(call, layer, None, values.UNKNOWN)
        return values.UNKNOWN
    found: list[Value] = []
    for name, shape in shapes.items():
        path, is_statistic = tuple(name.split("/")), name in _STATISTICS
        dtype = layers.FLOAT32 if is_statistic else as_array(slot(layer, "_weights")).dtype
        array, initialise = Array(shape, dtype, Library.JAX), slot(layer, f"_{path[-1]}_init")
        collection = "batch_stats" if is_statistic else PARAMS
        found.append(linen_variables.use(call, layer, (collection, *path), array, initialise))
    return next(iter(found), values.UNKNOWN)
