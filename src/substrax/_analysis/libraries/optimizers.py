"""optax's optimizers, whose updates have the structure of the gradients."""

from substrax._analysis.domain import joins, promotion, values
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.hazards import Update
from substrax._analysis.domain.values import UNKNOWN, Array, Items, Library, Object, Value
from substrax._analysis.libraries.classes import LibraryClass, Method
from substrax._analysis.libraries.jax import tracing
from substrax._analysis.libraries.rows import Arguments, Row, always, computed, forwarding


def _optimizer(made: Arguments) -> Value:
    rate = made.call.keywords.get("learning_rate") or next(iter(made.rest), UNKNOWN)
    parts = made.rest if made.function == "chain" else [rate]
    return Object(_OPTIMIZER, made.call.origin, {"_parts": joins.tuple_of(parts)})


def _run_schedules(optimizer: Object, call: Call) -> None:
    for part in values.fixed_items(optimizer.slots.get("_parts")) or ():
        if isinstance(part, Object) and part.cls is _OPTIMIZER:
            _run_schedules(part, call)
        elif isinstance(part, values.Invocable) and part.is_plain:
            count = Array((), promotion.INTEGER, Library.JAX)
            call.of(part, computed(count, call.given([], {})))


def _update(optimizer: Object, call: Arguments) -> Value:
    _run_schedules(optimizer, call.call)
    return Items((tracing.renewed(call.call, call.get("updates", UNKNOWN)), UNKNOWN))


def _apply_updates(call: Arguments) -> Value:
    return tracing.renewed(call.call, call.get("params", UNKNOWN))


_OPTIMIZER = LibraryClass(
    "GradientTransformation",
    "* **",
    lambda _: {},
    {
        "init": Method("params", lambda _, __: UNKNOWN),
        "update": Method("updates state params **", _update, False, Update.PARAMETERS),
    },
)
_NAMES = (
    "adabelief adadelta adafactor adagrad adam adamax adamaxw adamw adan amsgrad chain lamb lars "
    "lion nadam nadamw novograd radam rmsprop sgd yogi"
)

_ONE_NUMBER = always(Array((), library=Library.JAX))
_MEASURES = (
    Row("global_norm", "updates", _ONE_NUMBER, ("optax",)),
    Row("norm vdot", "* **", _ONE_NUMBER, ("optax.tree",)),
    Row("tree_norm tree_vdot", "* **", _ONE_NUMBER, ("optax.tree_utils",)),
)

ROWS = _MEASURES + forwarding(
    Row(_NAMES, "* **", _optimizer, ("optax",)),
    Row(
        "apply_updates",
        "params|model updates",
        _apply_updates,
        ("optax", "equinox"),
        update=Update.PARAMETERS,
    ),
)
