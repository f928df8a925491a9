"""optax's optimizers, whose updates have the structure of the gradients."""

from substrax._analysis.domain import joins, promotion, reaching, values
from substrax._analysis.domain.calls import Call, Operation
from substrax._analysis.domain.hazards import Update
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.plans import Stage
from substrax._analysis.domain.values import UNKNOWN, Array, Items, Library, Object, Value
from substrax._analysis.libraries import donation, optimizer_calls, optimizer_states, planning
from substrax._analysis.libraries.classes import LibraryClass, Method
from substrax._analysis.libraries.jax import tracing
from substrax._analysis.libraries.optimizer_states import OWNER, Making, Owner, Recipe
from substrax._analysis.libraries.rows import Arguments, Row, always, computed, forwarding
from substrax._analysis.libraries.traits import Trait


def _made_by(name: str, call: Call) -> Value:
    given = call.keywords
    first = given.get("learning_rate") or given.get("opt") or next(iter(call.arguments), UNKNOWN)
    is_rate = name not in ("multi_transform", "partition")
    parts = joins.tuple_of(call.arguments if name == "chain" else [first] if is_rate else [])
    return Object(_OPTIMIZER, call.origin, {"_parts": parts, "_recipe": Recipe(name, call)})


def _optimizer(made: Arguments) -> Value:
    return _made_by(made.function, made.call.given(made.rest, made.call.keywords))


def _inject(made: Arguments) -> Value:
    factory = made.get("inner_factory")
    if not isinstance(factory, values.Name) or not factory.name.startswith("optax."):
        raise Unsure
    inner = factory.name.rpartition(".")[2] if len(made.call.everything) == 1 else None
    return Operation(lambda call: _made_by(made.function, call.after(values.Constant(inner))))


def initial_state(optimizer: Value, call: Call, parameters: Value) -> Value:
    """What `init` gives. It is worked out only in a launch."""
    optimizer_calls.check_parameters(optimizer, call, parameters)
    if not planning.is_launched(call):
        return UNKNOWN
    owner = Owner()
    state = Making(call, owner, parameters).state_of(optimizer)
    state = tracing.returned(state, call.given([], {}), converts=False)
    planning.note(call, Stage.GIVEN, owner, parameters, state)
    return state


def next_state(call: Call, state: Value, parameters: Value) -> Value:
    """The state after a step."""
    if not planning.is_launched(call):
        return UNKNOWN
    held = (each.slots.get(OWNER) for each in reaching.reachable([state]) if type(each) is Object)
    planning.note(call, Stage.UPDATED, next(filter(None, held), None), parameters, state)
    return tracing.renewed(call.given([], {}), state, keeps_dtypes=True)


def _init(optimizer: Object, call: Arguments) -> Value:
    donation.read(call.call, call.call.everything)
    return initial_state(optimizer, call.call, call.get("params"))


def _run_schedules(optimizer: Object, call: Call) -> None:
    for part in values.fixed_items(optimizer.slots.get("_parts")) or ():
        if isinstance(part, Object) and part.cls is _OPTIMIZER:
            _run_schedules(part, call)
        elif isinstance(part, values.Invocable) and part.is_plain:
            count = Array((), promotion.INTEGER, Library.JAX)
            call.of(part, computed(count, call.given([], {})))


def _update(optimizer: Object, call: Arguments) -> Value:
    optimizer_calls.check_update(optimizer, call)
    _run_schedules(optimizer, call.call)
    updates = call.get("updates", UNKNOWN)
    parameters = call.get("params") if call.has("params") else updates
    state = next_state(call.call, call.get("state"), parameters)
    return Items((tracing.renewed(call.call, updates), state))


def _apply_updates(call: Arguments) -> Value:
    casts_back = call.qualified.startswith("optax.")
    return tracing.renewed(call.call, call.get("params", UNKNOWN), keeps_dtypes=casts_back)


_OPTIMIZER = LibraryClass(
    "GradientTransformation",
    "* **",
    lambda _: {},
    {
        "init": Method("params", _init, computes=False),
        "update": Method("updates state params **", _update, False, Update.PARAMETERS),
    },
    traits=Trait.FUNCTIONS,
)
_WITH_UNKNOWN_STATE = (
    "adadelta adafactor adan apply_every apply_if_finite fromage lars multi_transform novograd "
    "partition yogi zero_nans"
)
_NAMES = sorted({*optimizer_states.NAMES, *_WITH_UNKNOWN_STATE.split()} - {"inject_hyperparams"})

_ONE_NUMBER = always(Array((), library=Library.JAX))
_MEASURES = (
    Row("global_norm", "updates", _ONE_NUMBER, ("optax",)),
    Row("norm vdot", "* **", _ONE_NUMBER, ("optax.tree",)),
    Row("tree_norm tree_vdot", "* **", _ONE_NUMBER, ("optax.tree_utils",)),
)

ROWS = _MEASURES + forwarding(
    Row(" ".join(_NAMES), "* **", _optimizer, ("optax",)),
    Row("muon", "* **", _optimizer, ("optax.contrib",)),
    Row("inject_hyperparams", "inner_factory * **", _inject, ("optax", "optax.schedules")),
    Row(
        "apply_updates",
        "params|model updates",
        _apply_updates,
        ("optax", "equinox"),
        update=Update.PARAMETERS,
    ),
)
