"""The layers of Equinox that multiply by a matrix."""

from substrax._analysis.domain import comparing, dims, joins, promotion, sizes, values
from substrax._analysis.domain.dims import Dim, Dims, show
from substrax._analysis.domain.mismatch import Mismatch, Unsure
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.values import (
    FALSE,
    PYTHON_NONE,
    TRUE,
    UNKNOWN,
    Array,
    Constant,
    Items,
    Library,
    Object,
    Value,
)
from substrax._analysis.libraries import layers
from substrax._analysis.libraries.classes import Method, rows_of
from substrax._analysis.libraries.equinox.examples import (
    NN,
    VMAP,
    axes_of,
    example,
    layer_class,
    output,
    weight,
)
from substrax._analysis.libraries.layers import Attributes, size_of, slot, width
from substrax._analysis.libraries.numerics.indices import Effect, check_along
from substrax._analysis.libraries.rows import Arguments, as_array, require_dtype

_SCALAR = Constant("scalar")
_DEEPEST = 16


def _side(made: Arguments, name: str) -> Value:
    """A number of features, or `"scalar"`."""
    return _SCALAR if made.get(name) == _SCALAR else width(made, name) or UNKNOWN


def _count(side: Value) -> Size | None:
    return sizes.ONE if side == _SCALAR else dims.size(side)


def _dense(made: Arguments, inputs: Value, outputs: Value, flag: Value) -> Attributes:
    bias, is_used = weight(made, _count(outputs)), values.truth(flag)
    return {
        "in_features": inputs,
        "out_features": outputs,
        "use_bias": flag,
        "weight": weight(made, _count(outputs), _count(inputs)),
        "bias": {True: bias, False: PYTHON_NONE, None: joins.join(bias, PYTHON_NONE)}[is_used],
    }


def _inner(made: Arguments, inputs: Value | None, outputs: Value | None, flag: Value) -> Object:
    known = _dense(made, inputs or UNKNOWN, outputs or UNKNOWN, flag)
    return Object(_LINEAR, made.call.origin, known)


def _new_linear(made: Arguments) -> Attributes:
    inputs, outputs = _side(made, "in_features"), _side(made, "out_features")
    return _dense(made, inputs, outputs, made.get("use_bias", TRUE))


def _has_many_axes(shape: Dims) -> bool:
    return len(shape) - (dims.rank(shape) is None) > 1


def _columns(call: Arguments, name: str, matrix: Dims, bias: Value) -> Dims:
    """`weight @ x + bias` runs for a matrix too, whose columns are then the examples."""
    shape = dims.exposed(call.array(name).dims, 0, 2)
    (rows, columns), (outputs, inputs) = map(dims.size, shape[-2:]), map(dims.size, matrix)
    problem = f"{call.name} takes {show((inputs,))}, and gets {show(shape)}"
    if comparing.differ(rows, inputs):
        raise Mismatch(problem, VMAP, inputs)
    if isinstance(bias, Array) and dims.unbroadcastable(columns, outputs):
        raise Mismatch(problem, VMAP, inputs)
    result = (*shape[:-2], outputs, columns)
    if isinstance(bias, Array):
        return dims.broadcast(result, bias.dims, call.name)
    return result if bias == PYTHON_NONE else (*result[:-1], None)


def _is_mapped(call: Arguments) -> bool:
    return any(each.is_abstract and not each.stages for each in call.call.host.traces[-1:])


def _product(layer: Object, call: Arguments) -> Dims:
    matrix, shape = axes_of(layer, "weight", 2), call.array("x").dims
    if slot(layer, "in_features") == _SCALAR:
        example(call, "x", ())
        return matrix[:1]
    if _has_many_axes(shape):
        return _columns(call, "x", matrix, slot(layer, "bias"))
    # A bias is added along the columns, so that with one a matrix is given only by mistake.
    is_biased = isinstance(slot(layer, "bias"), Array) and matrix[0] != sizes.ONE
    if dims.rank(shape) is None and not is_biased and not _is_mapped(call):
        return dims.UNKNOWN
    example(call, "x", matrix[1:])
    return matrix[:1]


def _linear(layer: Object, call: Arguments) -> Value:
    shape = _product(layer, call)
    if slot(layer, "out_features") == _SCALAR:
        shape = ()
        if _has_many_axes(call.array("x").dims):
            example(call, "x", axes_of(layer, "weight", 2)[1:])
    return output(layer, "weight", shape, call.array("x"))


def _mlp_layers(made: Arguments, inputs: Value, hidden: Value, outputs: Value) -> Value:
    depth = sizes.number_of(made.get("depth"))
    if depth is None or not 0 <= depth <= _DEEPEST or values.truth(made.get("scan")) is not False:
        return UNKNOWN
    sides = [inputs, *[hidden] * depth, outputs]
    flags = [*[made.get("use_bias", TRUE)] * depth, made.get("use_final_bias", TRUE)]
    return Items(tuple(_inner(made, sides[i], sides[i + 1], flags[i]) for i in range(depth + 1)))


def _activation(made: Arguments, name: str) -> Value:
    """One that is a module has a copy of its parameters for each feature."""
    is_function = not made.has(name) or isinstance(made.get(name), values.Name | values.Invocable)
    # As a leaf, one function is as good as another.
    return values.Name("jax.nn.relu") if is_function else UNKNOWN


def _new_mlp(made: Arguments) -> Attributes:
    names = ("in_size", "width_size", "out_size")
    inputs, hidden, outputs = sides = [_side(made, name) for name in names]
    return {
        **dict(zip(names, sides, strict=True)),
        **layers.kept(made, "depth"),
        "layers": _mlp_layers(made, inputs, hidden, outputs),
        "_activations": Items(
            tuple(_activation(made, name) for name in ("activation", "final_activation"))
        ),
        "_ends": _inner(made, inputs, outputs, values.BOOL),
    }


def _mlp(layer: Object, call: Arguments) -> Value:
    steps = values.fixed_items(slot(layer, "layers")) or [slot(layer, "_ends")]
    first, last = steps[0], steps[-1]
    if not isinstance(first, Object) or not isinstance(last, Object):
        raise Unsure
    if _has_many_axes(call.array("x").dims):
        _product(first, call)
        return Array(library=Library.JAX)
    example(call, "x", _as_example(first, "in_features", 1))
    return Array(_as_example(last, "out_features", 0), promotion.NUMERIC, Library.JAX)


def _as_example(layer: Object, side: str, axis: int) -> Dims:
    return () if slot(layer, side) == _SCALAR else (axes_of(layer, "weight", 2)[axis],)


def _new_embedding(made: Arguments) -> Attributes:
    names, table = ("num_embeddings", "embedding_size"), made.array("weight")
    shape: Dims = tuple(layers.width_or(made, name, None) for name in names)
    if made.has("weight"):
        fix = "Give a weight with a row for each embedding"
        shape = dims.same(shape, table.dims, made.call.origin.what, fix)
    known = layers.sized(**{e: dims.size(dim) for e, dim in zip(names, shape, strict=True)})
    held = Array(shape, library=Library.EITHER) if made.has("weight") else weight(made, *shape)
    return known | {"weight": held}


def _look_up(layer: Object, call: Arguments) -> Value:
    example(call, "x", ())
    indices = promotion.INTEGER | promotion.BOOL
    require_dtype(call.array("x"), indices, call.name, "Pass a token id, not a feature")
    if call.array("x").dtype <= promotion.BOOL:
        raise Unsure
    check_along(call, "x", axes_of(layer, "weight", 2), 0, Effect.CLAMPED)
    return as_array(slot(layer, "weight")).shaped(axes_of(layer, "weight", 2)[1:])


def _new_cell(made: Arguments, gates: int) -> Attributes:
    inputs, hidden = width(made, "input_size"), width(made, "hidden_size")
    rows = sizes.multiply(hidden, sizes.exactly(gates))
    return layers.sized(input_size=inputs, hidden_size=hidden) | {
        "weight_ih": weight(made, rows, inputs),
        "weight_hh": weight(made, rows, hidden),
        "bias": layers.optional(made, "use_bias", weight(made, rows)),
    }


def _new_gru(made: Arguments) -> Attributes:
    bias = weight(made, width(made, "hidden_size"))
    return _new_cell(made, 3) | {"bias_n": layers.optional(made, "use_bias", bias)}


def _new_lstm(made: Arguments) -> Attributes:
    return _new_cell(made, 4)


def _step(layer: Object, call: Arguments) -> Dims:
    """The shape of a cell's gates."""
    shapes = [call.array(name).dims for name in ("input", "hidden")]
    for name, weights in (("input", "weight_ih"), ("hidden", "weight_hh")):
        matrix = axes_of(layer, weights, 2)
        if _has_many_axes(call.array(name).dims):
            _columns(call, name, matrix, slot(layer, "bias") if name == "input" else UNKNOWN)
        elif dims.rank(call.array(name).dims) is not None or not any(map(_has_many_axes, shapes)):
            example(call, name, matrix[1:])
    return dims.UNKNOWN if any(map(_has_many_axes, shapes)) else axes_of(layer, "weight_hh", 2)[1:]


def _state(shape: Dims) -> Array:
    return Array(shape, promotion.NUMERIC, Library.JAX)


def _gru(layer: Object, call: Arguments) -> Value:
    return _state(_step(layer, call))


def _lstm(layer: Object, call: Arguments) -> Value:
    pair = values.fixed_items(call.get("hidden")) or ()
    call.given["hidden"], memory = pair if len(pair) == 2 else (UNKNOWN, UNKNOWN)
    state = _state(dims.broadcast(as_array(memory).dims, _step(layer, call), call.name))
    return Items((state, state))


def _new_attention(made: Arguments) -> Attributes:
    heads, features = width(made, "num_heads"), width(made, "query_size")
    outer = {e: layers.width_or(made, f"{e}_size", features) for e in _PROJECTED}
    each = sizes.floor_divide(features, heads)
    depths = {name: layers.width_or(made, name, each) for name in ("qk_size", "vo_size")}
    scored, valued = (sizes.multiply(heads, depth) for depth in depths.values())
    sides = {e: (outer[e], scored) for e in ("query", "key")}
    sides |= {"value": (outer["value"], valued), "output": (valued, outer["output"])}
    return {
        **layers.sized(num_heads=heads, **depths, **{f"{e}_size": n for e, n in outer.items()}),
        **{
            f"{name}_proj": _inner(made, *pair, made.get(f"use_{name}_bias", FALSE))
            for name, pair in sides.items()
        },
    }


def _projection(layer: Object, name: str) -> Dims:
    inner = slot(layer, f"{name}_proj")
    return axes_of(inner, "weight", 2) if isinstance(inner, Object) else (None, None)


def _check_mask(layer: Object, call: Arguments, queries: Dim, keys: Dim) -> None:
    rank = dims.rank(call.array("mask").dims)
    if rank is not None:
        wanted = (size_of(layer, "num_heads"), queries, keys) if rank == 3 else (queries, keys)
        fix = "It does not broadcast. Make it (queries, keys), or (heads, queries, keys)"
        dims.same(call.array("mask").dims, wanted, f"The mask of {call.name}", fix)


def _attention(layer: Object, call: Arguments) -> Value:
    queries, keys, given = (
        example(call, name, (None, _projection(layer, name.rstrip("_"))[1]))[0]
        for name in ("query", "key_", "value")
    )
    dims.same((keys,), (given,), call.name, "Give a value for each key")
    _check_mask(layer, call, queries, dims.better(keys, given))
    return _state((queries, _projection(layer, "output")[0]))


def _new_rope(made: Arguments) -> Attributes:
    features = width(made, "embedding_size")
    layers.require_multiple(made.call.origin.what, features, sizes.exactly(2), "features halves")
    return layers.sized(embedding_size=features)


def _rope(layer: Object, call: Arguments) -> Value:
    return call.array("x").shaped(example(call, "x", (None, size_of(layer, "embedding_size"))))


_PROJECTED = ("query", "key", "value", "output")
_WIDTHS, _CELL = "in_features out_features", "input_size hidden_size"
_TABLE, _MATRICES = "num_embeddings embedding_size", "weight_ih weight_hh bias"
_LINEAR = layer_class(
    "Linear", f"{_WIDTHS} use_bias dtype", _new_linear, Method("x", _linear), _WIDTHS, "weight bias"
)

ROWS = rows_of(
    NN,
    _LINEAR,
    layer_class(
        "MLP",
        "in_size out_size width_size depth activation final_activation use_bias use_final_bias "
        "dtype scan",
        _new_mlp,
        Method("x", _mlp),
        "in_size out_size",
        "layers _activations",
    ),
    layer_class(
        "Embedding",
        f"{_TABLE} weight dtype",
        _new_embedding,
        Method("x", _look_up),
        _TABLE,
        "weight",
    ),
    layer_class(
        "GRUCell",
        f"{_CELL} use_bias dtype",
        _new_gru,
        Method("input hidden", _gru),
        _CELL,
        f"{_MATRICES} bias_n",
    ),
    layer_class(
        "LSTMCell",
        f"{_CELL} use_bias dtype",
        _new_lstm,
        Method("input hidden", _lstm),
        _CELL,
        _MATRICES,
    ),
    layer_class(
        "MultiheadAttention",
        "num_heads query_size key_size value_size output_size qk_size vo_size use_query_bias "
        "use_key_bias use_value_bias use_output_bias dropout_p inference dtype",
        _new_attention,
        Method("query key_ value mask", _attention),
        "num_heads query_size",
        " ".join(f"{name}_proj" for name in _PROJECTED),
    ),
    layer_class(
        "RotaryPositionalEmbedding",
        "embedding_size theta dtype",
        _new_rope,
        Method("x", _rope),
        "embedding_size",
        "",
    ),
)
