"""Flax's `TrainState`, a record of the parameters and of what trains them."""

from substrax._analysis.domain.calls import UNKNOWN_KEYWORDS, Call
from substrax._analysis.domain.hazards import Update
from substrax._analysis.domain.values import UNKNOWN, Object, Type, Value
from substrax._analysis.libraries import layers, optimizer_calls, optimizers
from substrax._analysis.libraries.classes import LibraryClass, Method, rows_of
from substrax._analysis.libraries.jax import tracing
from substrax._analysis.libraries.rows import Arguments
from substrax._analysis.libraries.traits import FIXED_TREE, Trait

_FIELDS = "step apply_fn params tx opt_state"


def _create(cls: Type, call: Call) -> Value:
    slots = {name: value for name, value in call.keywords.items() if name != UNKNOWN_KEYWORDS}
    optimizer, parameters = (slots.get(name, UNKNOWN) for name in ("tx", "params"))
    slots["opt_state"] = optimizers.initial_state(optimizer, call, parameters)
    return Object(cls, call.origin, slots, is_exact=not call.is_open)


def _with(state: Object, call: Arguments, changed: dict[str, Value]) -> Value:
    if call.call.is_open:
        return Object(state.cls, state.origin, {}, is_exact=False)
    slots = {**state.slots, **changed, **call.call.keywords}
    slots.pop("grads", None)
    return Object(state.cls, state.origin, slots, is_exact=state.is_exact)


def _apply_gradients(state: Object, call: Arguments) -> Value:
    before = layers.slot(state, "params")
    optimizer_calls.check_state(
        layers.slot(state, "tx"), call.call, layers.slot(state, "opt_state")
    )
    moments = optimizers.next_state(call.call, layers.slot(state, "opt_state"), before)
    parameters = tracing.renewed(call.call, before, keeps_dtypes=True)
    return _with(state, call, {"params": parameters, "step": UNKNOWN, "opt_state": moments})


_STATE = LibraryClass(
    "TrainState",
    _FIELDS,
    lambda made: layers.kept(made, _FIELDS),
    {
        "apply_gradients": Method("* **", _apply_gradients, False, Update.PARAMETERS),
        "replace": Method("* **", lambda state, call: _with(state, call, {}), False, Update.FIELDS),
    },
    fields=("step", "params", "opt_state"),
    traits=FIXED_TREE | Trait.INHERITED,
    constructors={"create": _create},
)

ROWS = rows_of(("flax.training.train_state",), _STATE)
