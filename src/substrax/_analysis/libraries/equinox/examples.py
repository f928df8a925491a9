"""What the layers of Equinox share: plain arrays as weights, and one example at a time."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from substrax._analysis.domain import dims, promotion, values
from substrax._analysis.domain.dims import Dim, Dims
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.values import Array, Items, Library, Object, Value
from substrax._analysis.libraries import layers, precision
from substrax._analysis.libraries.classes import LibraryClass, Method
from substrax._analysis.libraries.jax import keys
from substrax._analysis.libraries.layers import Apply, Attributes
from substrax._analysis.libraries.numerics import recording
from substrax._analysis.libraries.rows import Arguments, Row, as_array, computed

NN = ("equinox.nn",)
VMAP = "An Equinox layer takes one example. For a batch, map the layer with jax.vmap"


# The paths of its key that a layer is sure to draw its weights from. Any other ignores its key.
_DRAWN_FROM: dict[str, tuple[keys.Steps, ...]] = {
    **dict.fromkeys(("Linear", "Conv", "ConvTranspose"), ((0,),)),
    **dict.fromkeys(("GRUCell", "LSTMCell"), keys.HALVES),
    "Embedding": keys.DIRECT,
    "MLP": ((0, 0),),
    "MultiheadAttention": tuple((index, 0) for index in range(4)),
}


def layer_class(
    name: str,
    parameters: str,
    attributes: Callable[[Arguments], Attributes],
    call: Method,
    label: str = "",
    fields: str | None = None,
) -> LibraryClass:
    """`fields` are its children as a pytree, if it keeps them all."""
    method = replace(call, parameters=f"{call.parameters} * key inference deterministic")
    children = None if fields is None else fields.split()

    def initialised(made: Arguments) -> Attributes:
        found = attributes(made)
        paths = _DRAWN_FROM.get(made.function.rstrip("123d"))
        if paths and (key := made.call.keywords.get("key")):
            keys.consume(made.call, key, made.call.origin.what, paths, made.function)
        return found

    return LibraryClass(
        name,
        f"{parameters} * key",
        initialised,
        {"__call__": method},
        label.split(),
        fields=children,
    )


def base_row(cls: LibraryClass) -> Row:
    """For a class that other layers derive from, of which `isinstance` so cannot be decided."""
    return Row(cls.name, cls.parameters, cls.__call__, NN, computes=False)


def weight(made: Arguments, *shape: Dim) -> Array:
    return Array(
        dims.chained(shape), precision.firm(made.dtype(promotion.FLOAT64), made.call), Library.JAX
    )


def axes_of(layer: Object, name: str, rank: int) -> Dims:
    """The shape of a weight as it is now. A stack of layers has more axes."""
    shape = as_array(layers.slot(layer, name)).dims
    if dims.ranks_differ(shape, (None,) * rank):
        raise Unsure
    return dims.merged(shape, (None,) * rank)


def output(layer: Object, name: str, shape: Sequence[Dim], *inputs: Array) -> Array:
    own = Array((), as_array(layers.slot(layer, name)).dtype, Library.JAX)
    return Array(dims.chained(shape), promotion.promoted([own, *inputs], Library.JAX), Library.JAX)


def example(call: Arguments, name: str, wanted: Dims) -> Dims:
    """The shape of an input that must be just this."""
    shape = call.array(name).dims
    fix = layers.MATCH_THE_INPUT
    if dims.ranks_differ(shape, wanted):
        fix = VMAP if len(shape) > len(wanted) else "Add the missing axis with [None]"
    return layers.takes_shape(call, name, wanted, fix)


def with_state(rule: Apply) -> Method:
    """The call of a layer that hands back a `state` if it is given one."""

    def run(layer: Object, call: Arguments) -> Value:
        result = recording.by_a_layer(layer, call.call, computed(rule(layer, call), call.call))
        if "state" in call.given:
            return Items((result, call.get("state")))
        return values.UNKNOWN if call.call.is_open else result

    return Method("x state", run, computes=False)
