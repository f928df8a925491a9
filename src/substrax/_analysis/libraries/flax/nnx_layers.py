"""The table of Flax NNX's layers, and the small ones that belong to no other group."""

from substrax._analysis.domain import dims, joins, promotion, values
from substrax._analysis.domain.calls import UNKNOWN_KEYWORDS
from substrax._analysis.domain.dims import VARIADIC
from substrax._analysis.domain.hazards import Misuse
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.values import UNKNOWN, Array, Library, List, Object, Value
from substrax._analysis.libraries import effects, layers
from substrax._analysis.libraries.classes import LibraryClass, Method, rows_of
from substrax._analysis.libraries.flax import (
    nnx_attention,
    nnx_linear,
    nnx_norms,
    nnx_recurrent,
)
from substrax._analysis.libraries.flax.nnx_state import NNX, next_key, parameter
from substrax._analysis.libraries.jax import keys
from substrax._analysis.libraries.layers import Attributes, axis_of, layer_class, slot, takes, width
from substrax._analysis.libraries.numerics import indices
from substrax._analysis.libraries.rows import Arguments, as_array, require_dtype
from substrax._spec.codes import Code


def _new_embedding(made: Arguments) -> Attributes:
    count, features = width(made, "num_embeddings"), width(made, "features")
    table = parameter(made, layers.weight(made, count, features), "embedding")
    return {**layers.sized(num_embeddings=count, features=features), "embedding": table}


def look_up(layer: Object, call: Arguments) -> Value:
    ids = call.array("inputs")
    require_dtype(ids, promotion.INTEGER, call.name, "Pass token ids, not features")
    indices.check_along(call, "inputs", (axis_of(layer, "embedding", 0),), 0, indices.Effect.NAN)
    return layers.output(slot(layer, "embedding"), (*ids.dims, axis_of(layer, "embedding", -1)))


def attend(layer: Object, call: Arguments) -> Value:
    if not call.array("query").dims:
        raise Unsure  # `dot` scales by a scalar.
    shape = takes(call, "query", axis_of(layer, "embedding", -1))
    result = (*shape[:-1], axis_of(layer, "embedding", 0))
    return layers.output(slot(layer, "embedding"), result, call.array("query"))


def _new_dropout(made: Arguments) -> Attributes:
    return layers.kept(made, "rate deterministic rngs", deterministic=values.FALSE)


def _dropout(layer: Object, call: Arguments) -> Value:
    if layers.option(layer, call, "deterministic") is False and layers.drops(slot(layer, "rate")):
        source = call.get("rngs") if call.has("rngs") else slot(layer, "rngs")
        if source == values.PYTHON_NONE:
            problem = f"{call.name} is in training mode, and has no source of keys"
            fix = "Give it rngs=, in the constructor or in the call, or call eval() on the model"
            call.call.host.record(Misuse(Code.MODULE_STATE, problem, fix, layer.origin))
        elif not call.has("rngs"):
            effects.note_change(call.call, layer, f"The count of the keys of {call.name}")
        elif isinstance(source, Object):
            keys.consume(call.call, next_key(source, call), call.name)
        else:
            keys.consume(call.call, source if isinstance(source, Array) else UNKNOWN, call.name)
    return dropout(layer, call)


def dropout(_: Object, call: Arguments) -> Value:
    x = as_array(call.get("inputs"))
    return Array(x.dims, x.dtype | promotion.divided(x.dtype, Library.JAX))


def _new_prelu(made: Arguments) -> Attributes:
    shape = as_array(made.get("negative_slope_init", values.FLOAT)).dims
    return {"negative_slope": parameter(made, layers.weight(made, *shape))}


def prelu(layer: Object, call: Arguments) -> Value:
    slope = as_array(slot(layer, "negative_slope")).dims
    shape = dims.broadcast(as_array(call.get("inputs")).dims, slope, call.name)
    return Array(shape, promotion.NUMERIC, Library.JAX)


def _new_sequence(made: Arguments) -> Attributes:
    return {"layers": List(joins.tuple_of(made.rest))}


def in_sequence(layer: Object, call: Arguments) -> Value:
    steps = values.fixed_items(slot(layer, "layers"))
    if not steps or len(call.rest) != 1:
        raise Unsure
    # Each layer gets those of the keywords that it has parameters for.
    keywords = {UNKNOWN_KEYWORDS: UNKNOWN} if call.call.keywords else {}
    result = call.call.given(call.rest, keywords).to(steps[0])
    for step in steps[1:]:
        # A tuple is spread over the next layer's parameters, so only an array is passed on.
        result = call.call.given([result if isinstance(result, Array) else VARIADIC], keywords).to(
            step
        )
    return result


ROWS = (
    *nnx_linear.ROWS,
    *nnx_norms.ROWS,
    *nnx_attention.ROWS,
    *nnx_recurrent.ROWS,
    *rows_of(
        NNX,
        layer_class(
            "Embed",
            "num_embeddings features *",
            _new_embedding,
            "inputs *",
            look_up,
            "num_embeddings features",
            attend=Method("query", attend),
        ),
        layer_class(
            "Dropout",
            "rate * deterministic rngs",
            _new_dropout,
            "inputs * deterministic rngs",
            _dropout,
        ),
        layer_class("PReLU", "negative_slope_init", _new_prelu, "inputs", prelu),
        LibraryClass(
            "Sequential",
            "*",
            _new_sequence,
            {"__call__": Method("* **", in_sequence, computes=False)},
        ),
    ),
)
