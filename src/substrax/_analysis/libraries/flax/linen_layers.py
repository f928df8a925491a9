"""The layers of Linen, which take the number of their input's features from that input."""

from collections.abc import Callable
from dataclasses import replace

from substrax._analysis.domain import dims, promotion, sizes, values
from substrax._analysis.domain.dims import Dim, Dims
from substrax._analysis.domain.mismatch import Mismatch, Unsure
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.values import (
    FALSE,
    PYTHON_NONE,
    Array,
    Constant,
    Items,
    Library,
    Object,
    Value,
)
from substrax._analysis.libraries import attention, layers, windows
from substrax._analysis.libraries.arrays import einsum
from substrax._analysis.libraries.classes import LibraryClass, Method, rows_of, with_base
from substrax._analysis.libraries.flax import (
    linen_binding,
    linen_names,
    linen_variables,
    linen_weights,
    nnx_layers,
    pooling,
)
from substrax._analysis.libraries.flax import nnx_recurrent as recurrent
from substrax._analysis.libraries.flax.linen_binding import features_of
from substrax._analysis.libraries.flax.linen_module import LINEN, MODULE
from substrax._analysis.libraries.layers import Apply, Attributes, size_of, slot
from substrax._analysis.libraries.rows import Arguments, as_array, as_shape, numbers

_LAST = sizes.exactly(-1)
_DEFAULTS: Attributes = {
    **dict.fromkeys(("axis", "feature_axes", "reduction_axes"), _LAST),
    **dict.fromkeys(("decode", "residual"), FALSE),
    **dict.fromkeys(("use_bias", "use_scale"), values.TRUE),
    "batch_dims": Items(()),
    "padding": pooling.SAME,
    "feature_group_count": sizes.ONE,
    "num_groups": sizes.exactly(32),
    "dropout_rate": Constant(0.0),
    "rng_collection": Constant("dropout"),
}
_WIDTHS = ("features", "num_embeddings", "num_heads", "qkv_features", "out_features")


def _fields(made: Arguments, names: str) -> Attributes:
    found = layers.kept(made, names, **_DEFAULTS)
    given = (name for name in _WIDTHS if name in found and made.has(name))
    return found | {name: layers.width(made, name) or found[name] for name in given}


def _layer(
    name: str,
    parameters: str,
    inputs: str,
    rule: Apply,
    more: Callable[[Arguments], Attributes] = lambda _: {},
    **methods: Method,
) -> LibraryClass:
    """It keeps each parameter under its own name, as the dataclass that it is."""
    names = " ".join(each for each in parameters.split() if each not in f"* {_DTYPES}".split())

    def attributes(made: Arguments) -> Attributes:
        known = _fields(made, names) | {"_weights": layers.weight(made)}
        known |= linen_weights.attributes(made) | more(made)
        if "embedding" in known and linen_names.NAME in known:
            return linen_variables.with_table(made.call, known, made.get("embedding_init"))
        return known

    label = " ".join(each for each in parameters.split()[:2] if each in _WIDTHS)
    if "attend" in methods:
        methods["attend"] = replace(
            methods["attend"], rule=_with_given_weights(methods["attend"].rule)
        )
    rule = _with_given_weights(rule)
    return layers.layer_class(name, parameters, attributes, inputs, rule, label, **methods)


def _with_given_weights(rule: Apply) -> Apply:
    """`apply` takes parameters of any dtype."""

    def run(layer: Object, call: Arguments) -> Value:
        given = linen_weights.use(layer, call)
        if linen_binding.has_own_weights(call.call):
            return rule(layer, call)
        dtype = given.dtype if isinstance(given, Array) else layers.ANY_WEIGHT
        cast: Attributes = {
            name: replace(each, dtype=dtype)
            for name, each in layer.slots.items()
            if isinstance(each, Array)
        }
        return rule(Object(layer.cls, layer.origin, layer.slots | cast), call)

    return run


def _output(layer: Object, call: Arguments, shape: Dims, name: str = "inputs") -> Array:
    return layers.output(slot(layer, "_weights"), shape, call.array(name))


def _features(layer: Object) -> Dim:
    if isinstance(given := slot(layer, "features"), Items) and values.fixed_items(given):
        problem = f"{layer.origin.what} needs one number of features"
        raise Mismatch(f"{problem}, and has {dims.show(as_shape(given))}", "Pass an integer")
    return values.as_size(slot(layer, "features"))


def _dense(layer: Object, call: Arguments) -> Value:
    return _output(layer, call, (*features_of(call, "inputs")[:-1], _features(layer)))


def _dense_general(layer: Object, call: Arguments) -> Value:
    linen_binding.binding_of(call)
    shape, places = dims.located(call.array("inputs").dims, numbers(slot(layer, "axis")), call.name)
    left = [dim for place, dim in enumerate(shape) if place not in places]
    return _output(layer, call, (*left, *as_shape(slot(layer, "features"))))


def _features_or_shape(made: Arguments) -> Attributes:
    """Unless its annotation says which, a setting may be one size or several."""
    return layers.kept(made, "features")


def _convolution(move: windows.Move) -> Apply:
    def rule(layer: Object, call: Arguments) -> Value:
        rank = len(windows.extents_of(slot(layer, "kernel_size")) or ())
        channels = dims.size(features_of(call, "inputs", rank + 1)[-1])
        for each in (channels, size_of(layer, "features")):
            groups = size_of(layer, "feature_group_count")
            layers.require_multiple(call.name, each, groups, "features groups")
        if "padding" not in layer.slots:
            raise Unsure
        return _output(layer, call, pooling.convolved(layer, call, None, _features(layer), move))

    return rule


def _table(made: Arguments) -> Attributes:
    count, features = (layers.width(made, name) for name in ("num_embeddings", "features"))
    return {"embedding": layers.weight(made, count, features)}


def _einsum(layer: Object, call: Arguments) -> Value:
    given = call.get("einsum_str") if call.has("einsum_str") else slot(layer, "einsum_str")
    formula = values.text_of(given)
    if formula is None:
        raise Unsure
    operands = [call.get("inputs"), Array(as_shape(slot(layer, "shape")))]
    return _output(layer, call, einsum.contracted(call, formula, *einsum.parse(formula), operands))


def _norm(layer: Object, call: Arguments) -> Value:
    x, dtype = call.array("x"), _output(layer, call, (), "x").dtype | layers.FLOAT32
    has_weights = any(values.truth(slot(layer, name)) for name in ("use_scale", "use_bias"))
    return Array(x.dims, dtype if has_weights else dtype | x.dtype, Library.JAX)


def _group_norm(layer: Object, call: Arguments) -> Value:
    channels = dims.size(layers.at_least(call, call.array("x").dims, 1)[-1])
    layers.require_multiple(call.name, channels, size_of(layer, "num_groups"), "features groups")
    layers.require_multiple(call.name, channels, size_of(layer, "group_size"), "features members")
    return _norm(layer, call)


def _mode(layer: Object, call: Arguments, name: str) -> bool | None:
    """A flag that the layer or its call must give, and not both."""
    given = [each for each in (slot(layer, name), call.get(name)) if each != PYTHON_NONE]
    if not given or (len(given) == 2 and all(isinstance(each, Constant) for each in given)):
        problem = f"{call.name} is given {name} {'twice' if given else 'nowhere'}"
        linen_binding.refuse(call.call, problem, "Give it either to the constructor or to the call")
    return values.truth(given[0]) if len(given) == 1 else None


def _batch_norm(layer: Object, call: Arguments) -> Value:
    is_training = _mode(layer, call, "use_running_average") is False
    linen_binding.binding_of(call)
    linen_binding.use_collection(call.call, call.name, "batch_stats", changes=is_training)
    return _norm(layer, call)


def _dropout(layer: Object, call: Arguments) -> Value:
    is_training = _mode(layer, call, "deterministic") is False
    if is_training and layers.drops(slot(layer, "rate")) and not call.has("rng"):
        linen_binding.draw(call, values.text_of(slot(layer, "rng_collection")))
    elif (
        is_training and not isinstance(slot(layer, "rate"), Constant | Size) and not call.has("rng")
    ):
        # At no rate but 0 could it run.
        linen_binding.needs_stream(
            call.call, call.name, values.text_of(slot(layer, "rng_collection"))
        )
    return nnx_layers.dropout(layer, call)


def _keys(call: Arguments, queries: Dims) -> Dims:
    names = [name for name in ("inputs_k", "inputs_v", "inputs_kv") if call.has(name)]
    if any(not isinstance(values.current(call.get(name)), Array) for name in names):
        return (dims.VARIADIC, None, None)  # It may be `None`, and stand for the queries.
    shapes = [layers.at_least(call, call.array(name).dims, 2) for name in names] or [queries]
    dims.same(shapes[0][:-1], shapes[-1][:-1], call.name, "Give a value for each key")
    return shapes[0]


def _attention(layer: Object, call: Arguments) -> Value:
    queries, heads = features_of(call, "inputs_q", 2), size_of(layer, "num_heads")
    inner, outputs = (
        queries[-1] if slot(layer, name) == PYTHON_NONE else size_of(layer, name)
        for name in ("qkv_features", "out_features")
    )
    layers.require_multiple(call.name, dims.size(inner), heads, "features heads")
    is_dropping = layers.drops(slot(layer, "dropout_rate"))
    if is_dropping and _mode(layer, call, "deterministic") is False and not call.has("dropout_rng"):
        linen_binding.draw(call, "dropout")
    front, keys = queries[:-1], _keys(call, queries)
    if slot(layer, "attention_fn") == PYTHON_NONE and slot(layer, "decode") == FALSE:
        batch = dims.same(queries[:-2], keys[:-2], call.name, "Give queries and keys one batch")
        scores = attention.masked(call, (*batch, heads, queries[-2], keys[-2]))
        front = (*scores[:-3], scores[-2])
    if slot(layer, "attention_fn") != PYTHON_NONE or call.has("inputs_k") or call.has("inputs_kv"):
        return Array(dims.chained((*front, outputs)), layers.ANY_WEIGHT, Library.JAX)
    return _output(layer, call, (*front, outputs), "inputs_q")


def _cell(name: str, states: int) -> LibraryClass:
    def more(made: Arguments) -> Attributes:
        return layers.sized(hidden_features=made.size("features"), num_feature_axes=sizes.ONE)

    rule = recurrent.paired if states > 1 else recurrent.single
    carry = Method("rng input_shape", recurrent.initial(states))
    return _layer(name, "features *", "carry inputs", rule, more, initialize_carry=carry)


def _prelu(_: Object, call: Arguments) -> Value:
    return Array(as_array(call.get("inputs")).dims, promotion.NUMERIC, Library.JAX)


def _steps(made: Arguments) -> Attributes:
    return layers.kept(made, "layers") | linen_names.new(made.call, made.function)


_CONV = "features kernel_size strides padding"
_DTYPES = "dtype param_dtype"
_NORM = f"{_DTYPES} use_bias use_scale"
_ATTENTION = (
    f"num_heads {_DTYPES} qkv_features out_features broadcast_dropout dropout_rate deterministic "
    "* attention_fn decode"
)
_ATTENDS = "mask deterministic dropout_rng"

_LAYERS = (
    _layer("Dense", f"features use_bias {_DTYPES}", "inputs", _dense),
    _layer(
        "DenseGeneral",
        f"features axis batch_dims use_bias {_DTYPES}",
        "inputs",
        _dense_general,
        _features_or_shape,
    ),
    _layer(
        "Conv ConvLocal",
        f"{_CONV} input_dilation kernel_dilation feature_group_count use_bias",
        "inputs",
        _convolution(windows.slid),
    ),
    _layer(
        "ConvTranspose", f"{_CONV} kernel_dilation use_bias", "inputs", _convolution(windows.spread)
    ),
    _layer(
        "Embed",
        f"num_embeddings features {_DTYPES}",
        "inputs",
        nnx_layers.look_up,
        _table,
        attend=Method("query", nnx_layers.attend),
    ),
    _layer("Einsum", f"shape einsum_str use_bias {_DTYPES}", "inputs einsum_str", _einsum),
    _layer("LayerNorm InstanceNorm", f"epsilon {_NORM}", "x", _norm),
    _layer("RMSNorm", f"epsilon {_DTYPES} use_scale", "x", _norm),
    _layer("GroupNorm", f"num_groups group_size epsilon {_NORM}", "x", _group_norm),
    _layer(
        "BatchNorm",
        f"use_running_average axis momentum epsilon {_NORM}",
        "x use_running_average",
        _batch_norm,
    ),
    _layer(
        "Dropout",
        "rate broadcast_dims deterministic rng_collection",
        "inputs deterministic rng",
        _dropout,
    ),
    _layer(
        "MultiHeadDotProductAttention MultiHeadAttention",
        _ATTENTION,
        f"inputs_q inputs_k inputs_v * inputs_kv {_ATTENDS}",
        _attention,
    ),
    _layer("SelfAttention", _ATTENTION, f"inputs_q {_ATTENDS}", _attention),
    _layer("PReLU", "*", "inputs", _prelu),
    _cell("SimpleCell GRUCell MGUCell", 1),
    _cell("LSTMCell OptimizedLSTMCell", 2),
    recurrent.runner("RNN", "cell", recurrent.rnn),
    recurrent.runner("Bidirectional", "forward_rnn backward_rnn", recurrent.bidirectional),
    LibraryClass(
        "Sequential",
        "layers * name parent",
        _steps,
        {"__call__": Method("* **", nnx_layers.in_sequence, computes=False)},
    ),
)

ROWS = with_base(MODULE, rows_of(LINEN, *_LAYERS))
