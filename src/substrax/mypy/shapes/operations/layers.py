"""Flax NNX layers. A constructor's rule gives an operation, which is the layer's call."""

from collections.abc import Callable, Sequence

from substrax._spec import dtypes
from substrax._spec.dtypes import Names
from substrax.mypy.shapes import comparing, dims, promotion, sizes, values
from substrax.mypy.shapes.clash import Clash, Unsure
from substrax.mypy.shapes.dims import GAP, Dims, show
from substrax.mypy.shapes.operations.arguments import Arguments, Row, as_array, require_dtype
from substrax.mypy.shapes.sizes import Size
from substrax.mypy.shapes.values import Array, Items, Library, Operation, Value

NNX = ("flax.nnx",)
_FLOAT32 = Array((), promotion.only("float32"), Library.JAX)
_CHANGE_THE_DTYPE = ("dtype", "param_dtype", "preferred_element_type", "promote_dtype")


class Layer:
    """What every layer keeps of the call that made it."""

    def __init__(self, made: Arguments, *widths: str) -> None:
        self.made = made
        given = [made.size(name) for name in widths]
        label = f"{made.name.strip('"')}({', '.join(str(each or '?') for each in given)})"
        origin = made.call.origin._replace(what=label)
        self.name = label
        self.widths = [each and Size(each.terms, origin, configured=True) for each in given]

    def dtype(self, *inputs: Array) -> Names:
        if any(map(self.made.has, _CHANGE_THE_DTYPE)):
            return dtypes.GROUPS["Number"]
        return promotion.promoted([_FLOAT32, *inputs], Library.JAX)

    def weights(self, *shape: dims.Dim) -> Array:
        return Array(dims.chained(shape), self.dtype(), Library.JAX)

    def result(self, shape: Sequence[dims.Dim], *inputs: Array) -> Array:
        return Array(dims.chained(shape), self.dtype(*inputs), Library.JAX)

    def takes(self, shape: Dims, width: Size | None, least_rank: int = 1, axis: int = -1) -> Dims:
        """The shape of an input, which must have `width` features."""
        if dims.rank(shape) is not None and len(shape) < least_rank:
            problem = f"{self.name} needs {least_rank} or more axes, and gets {show(shape)}"
            raise dims.wrong_rank(problem, "Add the missing axis with [..., None]", shape)
        needed, [place] = dims.located(dims.exposed(shape, 0, least_rank), [axis], self.name)
        given = dims.size(needed[place])
        if comparing.differ(given, width, at_boundary=True):
            wanted = (GAP, width) if axis == -1 else (*needed[:place], width, *needed[place + 1 :])
            problem = f"{self.name} takes {show(wanted)}, and gets {show(shape)}"
            fix = "Make the layer's input size the size of the features that reach it"
            raise Clash(problem, fix, given, width)
        return (*needed[:place], dims.better(given, width), *needed[place + 1 :])

    def called(
        self,
        parameters: str,
        rule: Callable[[Arguments], Value],
        input_width: Size | None = None,
        /,
        **attributes: Value,
    ) -> Operation:
        def run(call: values.Call) -> Value:
            return rule(Arguments(self.name, f"{parameters} **", call, Library.JAX))

        return Operation(run, attributes, is_layer=True, input_width=input_width)


def _linear(made: Arguments) -> Value:
    layer = Layer(made, "in_features", "out_features")
    inputs, outputs = layer.widths
    comparing.note_layer(inputs, outputs)

    def apply(call: Arguments) -> Value:
        x = call.array("inputs")
        return layer.result((*layer.takes(x.dims, inputs)[:-1], outputs), x)

    kernel, bias = layer.weights(inputs, outputs), layer.weights(outputs)
    return layer.called(
        "inputs", apply, inputs, kernel=kernel, bias=bias, in_features=inputs, out_features=outputs
    )


def _embed(made: Arguments) -> Value:
    layer = Layer(made, "num_embeddings", "features")
    count, features = layer.widths

    def look_up(call: Arguments) -> Value:
        ids = call.array("inputs")
        require_dtype(ids, promotion.INTEGER, layer.name, "Pass token ids, not features")
        return layer.result((*ids.dims, features))

    def attend(call: Arguments) -> Value:
        query = call.array("query")
        return layer.result((*layer.takes(query.dims, features)[:-1], count))

    return layer.called(
        "inputs",
        look_up,
        attend=layer.called("query", attend, features),
        embedding=layer.weights(count, features),
        features=features,
        num_embeddings=count,
    )


def _norm(*weights: str) -> Callable[[Arguments], Value]:
    """Only its weights make a norm depend on its number of features."""

    def rule(made: Arguments) -> Value:
        layer = Layer(made, "num_features")
        has_weights = any(values.truth(made.get(name, values.TRUE)) for name in weights)
        axis = sizes.number_of(made.get("axis", sizes.exactly(-1)))
        width = layer.widths[0] if has_weights and axis is not None else None

        def apply(call: Arguments) -> Value:
            x = call.array("x")
            result = layer.result(layer.takes(x.dims, width, 1, axis or 0) if width else x.dims, x)
            return result if has_weights else Array(result.dims, library=Library.JAX)

        return layer.called("x", apply, width if axis == -1 else None)

    return rule


def _dropout(made: Arguments) -> Value:
    def apply(call: Arguments) -> Value:
        x = as_array(call.get("inputs"))
        return Array(x.dims, x.dtype | promotion.divided(x.dtype, Library.JAX))

    return Layer(made).called("inputs", apply)


def _attention(made: Arguments) -> Value:
    layer = Layer(made, "num_heads", "in_features")
    heads, inputs = layer.widths

    def width(name: str) -> Size | None:
        size = made.size(name) if made.has(name) else inputs
        return size and inputs and Size(size.terms, inputs.origin, configured=True)

    each = sizes.divide(width("qkv_features"), heads)
    if each and not each.symbols and each.number is None:
        problem = f"{layer.name} cannot share {width('qkv_features')} features among {heads} heads"
        raise Clash(problem, "Make the number of features a multiple of num_heads")

    def apply(call: Arguments) -> Value:
        query = call.array("inputs_q")
        shape = layer.takes(query.dims, inputs, 2)
        given = [call.array(name) for name in ("inputs_k", "inputs_v") if call.has(name)]
        keys = [layer.takes(each.dims, width("in_kv_features"), 2) for each in given or [query]]
        dims.same(keys[0][-2:-1], keys[-1][-2:-1], layer.name, "Give as many values as keys")
        if isinstance(mask := call.get("mask"), Array) and not made.flag("decode"):
            lengths = (GAP, heads, shape[-2], keys[0][-2])
            dims.broadcast(mask.dims, lengths, f"The mask of {layer.name}")
        batch = shape[:-2] if not given else dims.joined(shape[:-2], keys[0][:-2])
        return layer.result((*batch, shape[-2], width("out_features")), query, *given)

    return layer.called("inputs_q inputs_k inputs_v", apply, inputs)


def _cell(made: Arguments) -> Value:
    layer = Layer(made, "in_features", "hidden_features")
    inputs, hidden = layer.widths

    def apply(call: Arguments) -> Value:
        layer.takes(call.array("inputs").dims, inputs)
        carry = call.get("carry")
        for state in values.fixed_items(carry) or [carry]:
            layer.takes(as_array(state).dims, hidden)
        state = Array((GAP, hidden), library=Library.JAX)
        return Items((Items((state, state)) if "LSTM" in made.name else state, state))

    return layer.called("carry inputs", apply)


def _dot_product_attention(call: Arguments) -> Value:
    query, key = call.array("query"), call.array("key")
    depths = [dims.size(dims.exposed(each.dims, 0, 1)[-1]) for each in (query, key) if each.dims]
    if len(depths) == 2 and comparing.differ(*depths):
        problem = f"{call.name} gets queries {show(query.dims)} and keys {show(key.dims)}"
        raise Clash(problem, "Give both the same depth, in the last axis", *depths)
    value = dims.ends(call.array("value").dims)[1][-1:] or (None,)
    return Array((*dims.exposed(query.dims, 0, 1)[:-1], *value), library=Library.JAX)


def _sequential(made: Arguments) -> Value:
    layers = Items(tuple(made.rest), mutable=True)

    def run(call: values.Call) -> Value:
        steps = values.fixed_items(layers)
        if not steps or len(call.arguments) != 1 or call.keywords.keys() - {"rngs"}:
            raise Unsure
        result = call.arguments[0]
        for step in steps:
            # A tuple is spread over the next layer's parameters, so only an array is passed on.
            result = call.of(step, result if isinstance(result, Array) else GAP)
        return result

    first = made.rest[0] if made.rest else None
    width = first.input_width if isinstance(first, Operation) else None
    return Operation(run, {"layers": layers}, is_layer=True, input_width=width)


def _variable(call: Arguments) -> Value:
    return call.array("value") if isinstance(call.get("value"), Array) else None


def _contents(call: Arguments) -> Value:
    return call.get("value")


def _initializer(_: Arguments) -> Value:
    def run(call: values.Call) -> Value:
        given = Arguments("initializer", "key shape dtype", call, Library.JAX)
        return Array(given.shape("shape"), library=Library.JAX)

    return Operation(run)


def _random_streams(_: Arguments) -> Value:
    def draw(name: str) -> Operation:
        function = values.Name(f"jax.random.{name}")
        return Operation(lambda call: call.invoke(function, call.after(None)))

    names = ("normal", "uniform", "randint", "bernoulli", "truncated_normal", "categorical")
    return Operation(lambda _: None, {name: draw(name) for name in names})


DTYPE_OPTIONS = f"{' '.join(_CHANGE_THE_DTYPE)} **"
_NORM = f"use_bias use_scale axis|feature_axes {DTYPE_OPTIONS}"
_ATTENTION = "num_heads in_features qkv_features out_features num_kv_heads in_kv_features"

ROWS = (
    Row("Linear", f"in_features out_features * {DTYPE_OPTIONS}", _linear, NNX),
    Row("Embed", f"num_embeddings features * {DTYPE_OPTIONS}", _embed, NNX),
    Row(
        "LayerNorm BatchNorm GroupNorm InstanceNorm",
        f"num_features * {_NORM}",
        _norm("use_scale", "use_bias"),
        NNX,
    ),
    Row("RMSNorm", f"num_features * {_NORM}", _norm("use_scale"), NNX),
    Row("GRUCell LSTMCell OptimizedLSTMCell", "in_features hidden_features * **", _cell, NNX),
    Row("Dropout", "rate **", _dropout, NNX),
    Row("MultiHeadAttention", f"{_ATTENTION} * decode {DTYPE_OPTIONS}", _attention, NNX),
    Row("dot_product_attention", "query key value * **", _dot_product_attention, (*NNX, "jax.nn")),
    Row("Sequential", "*", _sequential, NNX),
    Row("Param BatchStat", "value **", _variable, NNX),
    Row("List data", "value", _contents, NNX),
    Row("Rngs", "* **", _random_streams, NNX),
    Row(
        "normal uniform lecun_normal he_normal glorot_uniform xavier_uniform zeros_init ones_init",
        "* **",
        _initializer,
        ("flax.nnx.initializers", "jax.nn.initializers"),
    ),
)
