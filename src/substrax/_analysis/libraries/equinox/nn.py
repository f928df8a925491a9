"""The table of `equinox.nn`, with the layers that hold others or keep a shape as it is."""

from substrax._analysis.domain import dims, promotion, reaching, sizes, values
from substrax._analysis.domain.calls import Call, Operation
from substrax._analysis.domain.hazards import Misuse
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.values import (
    PYTHON_NONE,
    UNKNOWN,
    Array,
    Items,
    Library,
    Object,
    Slice,
    Value,
)
from substrax._analysis.libraries import layers
from substrax._analysis.libraries.classes import LibraryClass, Method, rows_of
from substrax._analysis.libraries.equinox import linear, norms, spatial
from substrax._analysis.libraries.equinox.examples import NN, layer_class
from substrax._analysis.libraries.jax import keys
from substrax._analysis.libraries.layers import Attributes, slot
from substrax._analysis.libraries.rows import Arguments, Row, as_array, forwarding
from substrax._spec.codes import Code


def _nothing(_: Arguments) -> Attributes:
    return {}


def _identity(_: Object, call: Arguments) -> Value:
    return call.get("x", UNKNOWN)


def _new_lambda(made: Arguments) -> Attributes:
    return layers.kept(made, "fn")


def _lambda(layer: Object, call: Arguments) -> Value:
    return call.call.of(slot(layer, "fn"), call.get("x", UNKNOWN))


def _new_dropout(made: Arguments) -> Attributes:
    known = layers.kept(made, "p inference", p=values.Constant(0.5), inference=values.FALSE)
    return known | {"inference": made.get("deterministic")} if made.has("deterministic") else known


def _dropout(layer: Object, call: Arguments) -> Value:
    is_training = layers.option(layer, call, "inference") is False and not call.has("deterministic")
    if is_training and layers.drops(slot(layer, "p")):
        if not call.has("key"):
            problem = f"{call.name} is not in inference mode, and is given no key"
            fix = "Pass key=, or switch the model with eqx.nn.inference_mode"
            call.call.host.record(Misuse(Code.MODULE_STATE, problem, fix, layer.origin))
        keys.consume(call.call, call.get("key"), call.name)
    x = as_array(call.get("x"))
    return Array(x.dims, x.dtype | promotion.divided(x.dtype, Library.JAX) | promotion.FLOAT)


def _new_prelu(made: Arguments) -> Attributes:
    shape = as_array(made.get("init_alpha", values.FLOAT)).dims
    return {"negative_slope": Array(shape, promotion.NUMERIC, Library.JAX)}


def _prelu(layer: Object, call: Arguments) -> Value:
    slope = as_array(slot(layer, "negative_slope")).dims
    shape = dims.broadcast(call.array("x").dims, slope, call.name)
    return Array(shape, promotion.NUMERIC, Library.JAX)


def _new_sequence(made: Arguments) -> Attributes:
    series = values.items_of(made.get("layers"))
    return {"layers": Items(series.items, series.each) if series else UNKNOWN}


def _takes_state(step: Value) -> bool:
    """One of the project's classes says so itself, in `is_stateful`."""
    if not isinstance(step, Object) or not isinstance(step.cls, LibraryClass):
        raise Unsure
    return step.cls in (*norms.STATEFUL, _SEQUENTIAL)


def _sequential(layer: Object, call: Arguments) -> Value:
    steps, has_state = values.fixed_items(slot(layer, "layers")), "state" in call.given
    if steps is None or call.call.is_open:
        raise Unsure
    x = call.get("x", UNKNOWN)
    for step in steps:
        key: Attributes = {"key": UNKNOWN if call.has("key") else PYTHON_NONE}
        if has_state and _takes_state(step):
            pair = values.fixed_items(call.call.given([x], key | {"state": UNKNOWN}).to(step))
            x = pair[0] if pair else UNKNOWN
        else:
            x = call.call.given([x], key).to(step)
    return Items((x, UNKNOWN)) if has_state else x


def _part(layer: Object, call: Arguments) -> Value:
    steps, index = values.fixed_items(slot(layer, "layers")), call.get("i")
    if steps is None:
        raise Unsure
    if isinstance(index, Slice):
        ends = (index.start, index.stop, index.step)
        bounds = [sizes.number_of(each) for each in ends]
        if bounds[2] == 0 or bounds.count(None) != ends.count(PYTHON_NONE):
            raise Unsure
        return Object(_SEQUENTIAL, layer.origin, {"layers": Items(steps[slice(*bounds)])})
    place = call.number("i")
    return steps[place] if -len(steps) <= place < len(steps) else UNKNOWN


def _new_shared(made: Arguments) -> Attributes:
    return {"_whole": made.get("pytree")}


def _shared(layer: Object, _: Arguments) -> Value:
    """Its constructor has checked that the shared parts have the shapes of those they replace."""
    return slot(layer, "_whole")


def _inference_mode(call: Arguments) -> Value:
    return reaching.copied(call.get("pytree"), {"inference": call.get("value", values.TRUE)})


def _make_with_state(call: Arguments) -> Value:
    make = call.get("make_model")

    def run(given: Call) -> Value:
        return Items((given.to(make), UNKNOWN))

    return Operation(run, (make,))


def _same_model(call: Arguments) -> Value:
    return call.get("model", UNKNOWN)


_SEQUENTIAL = LibraryClass(
    "Sequential",
    "layers",
    _new_sequence,
    {
        "__call__": Method("x state key", _sequential, computes=False),
        "__getitem__": Method("i", _part, computes=False),
    },
    fields=("layers",),
)

_DROPOUT = "x * key inference deterministic"

ROWS = (
    *linear.ROWS,
    *spatial.ROWS,
    *norms.ROWS,
    *rows_of(
        NN,
        _SEQUENTIAL,
        layer_class(
            "Identity", "* **", _nothing, Method("x", _identity, computes=False), fields=""
        ),
        layer_class("Lambda", "fn", _new_lambda, Method("x", _lambda, computes=False), fields="fn"),
        layer_class(
            "Dropout",
            "p inference * deterministic",
            _new_dropout,
            Method(_DROPOUT, _dropout),
            fields="",
        ),
        layer_class(
            "PReLU", "init_alpha", _new_prelu, Method("x", _prelu), fields="negative_slope"
        ),
        layer_class("Shared", "pytree where get", _new_shared, Method("", _shared, computes=False)),
    ),
    *forwarding(
        Row("inference_mode", "pytree value", _inference_mode, NN),
        Row("make_with_state", "make_model", _make_with_state, NN),
        Row("delete_init_state", "model", _same_model, NN),
    ),
)
