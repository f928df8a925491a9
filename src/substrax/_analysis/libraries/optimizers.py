"""optax's optimizers, whose updates have the structure of the gradients."""

from substrax._analysis.domain.hazards import Update
from substrax._analysis.domain.values import UNKNOWN, Items, Object, Value
from substrax._analysis.libraries.classes import LibraryClass, Method
from substrax._analysis.libraries.jax import tracing
from substrax._analysis.libraries.rows import Arguments, Row, forwarding


def _update(_: Object, call: Arguments) -> Value:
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

ROWS = forwarding(
    Row(_NAMES, "* **", lambda made: Object(_OPTIMIZER, made.call.origin, {}), ("optax",)),
    Row(
        "apply_updates",
        "params|model updates",
        _apply_updates,
        ("optax", "equinox"),
        update=Update.PARAMETERS,
    ),
)
