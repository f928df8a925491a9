"""What optax's transformations refuse: no parameters, or a state that has lost its structure."""

from collections.abc import Iterator

from substrax._analysis.domain import identities, sizes, values
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.hazards import Misuse
from substrax._analysis.domain.places import Origin
from substrax._analysis.domain.values import Identity, Learned, Name, Object, Unknown, Value
from substrax._analysis.libraries.jax import arguments
from substrax._analysis.libraries.optimizer_states import Recipe
from substrax._analysis.libraries.refusing import Given, Refusals, refusal, sequence_kind
from substrax._analysis.libraries.rows import Arguments, words

_RESTORED = "a restore with no target"
_NEED_PARAMETERS = words(
    "adadelta adafactor adamaxw adamw adan adaptive_grad_clip add_decayed_weights fromage lamb "
    "lars lion nadamw novograd scale_by_trust_ratio"
)
# Their state is a record with an array for each parameter.
_WITH_MOMENTS = words(
    "adabelief adadelta adagrad adam adamax adamaxw adamw adan amsgrad lamb lion nadam nadamw "
    "novograd radam rmsprop scale_by_adam scale_by_lion scale_by_rms yogi"
)


def _stages(optimizer: Value) -> Iterator[tuple[str, Origin]]:
    recipe = optimizer.slots.get("_recipe") if isinstance(optimizer, Object) else None
    if isinstance(optimizer, Object) and isinstance(recipe, Recipe):
        is_injected = recipe.name == "inject_hyperparams"
        name = (values.text_of(recipe.call.arguments[0]) or "") if is_injected else recipe.name
        yield name, optimizer.origin._replace(what=f'"{name}"')
        for part in values.fixed_items(optimizer.slots.get("_parts")) or ():
            yield from _stages(part)


def _first(optimizer: Value, names: frozenset[str]) -> Origin | None:
    return next((origin for name, origin in _stages(optimizer) if name in names), None)


def without_structure(call: Call) -> Value:
    """What a checkpoint holds, with a list for each tuple and a dict for each record."""
    identity = Identity()
    identity.maker, identity.operation = call.origin, _RESTORED
    return Unknown(call.origin, identity)


def _restore_of(value: Value) -> Origin | None:
    owners = list(identities.owners(value.identity if isinstance(value, Unknown) else None))
    if not owners or any(Learned.GENERATION in each.slots for each in owners):
        return None
    return owners[-1].maker if owners[-1].operation == _RESTORED else None


def check_state(optimizer: Value, call: Call, state: Value) -> None:
    if (restore := _restore_of(state)) and (stage := _first(optimizer, _WITH_MOMENTS)):
        problem = f"The state of {stage.what} was restored with no target, as lists and dicts"
        call.host.record(
            refusal(problem, "Give the restore a target, such as a new state", restore)
        )


def check_update(optimizer: Value, given: Arguments) -> None:
    check_state(optimizer, given.call, given.get("state"))
    is_data = type(given.get("state")) is values.Dict
    if is_data and (stage := _first(optimizer, _WITH_MOMENTS)):
        problem = f"The update of {stage.what} is given a dict as its state"
        given.call.host.record(refusal(problem, "Call update(grads, state, params)"))
    if not given.has("params") and (stage := _first(optimizer, _NEED_PARAMETERS)):
        problem = f"The update of {stage.what} needs the parameters, and is not given them"
        given.call.host.record(refusal(problem, "Call update(grads, state, params)", stage))


def check_parameters(optimizer: Value, call: Call, parameters: Value) -> None:
    if stage := _first(optimizer, _WITH_MOMENTS):
        arguments.check_filtered(call, parameters, f"The init of {stage.what}")


def _chain(given: Given) -> Misuse | None:
    for part in given.placed:
        if sequence_kind(part):
            return refusal(f"{given.name} is given a list", "Unpack it: optax.chain(*stages)")
        if isinstance(part, Name) and (name := part.name.removeprefix("optax.")) in _WITH_MOMENTS:
            return refusal(f'{given.name} is given the function "{name}"', f"Call it: {name}(...)")
    return None


def _warmed_up(given: Given) -> Misuse | None:
    places = (("warmup_steps", 2), ("decay_steps", 3))
    warmup, total = (sizes.number_of(given.get(*each)) for each in places)
    if warmup is None or total is None or warmup < total:
        return None
    problem = f"{given.name} has {total} decay_steps, which its {warmup} warmup_steps use up"
    return refusal(problem, "Count the warmup in decay_steps, which is the length of the whole")


REFUSALS: Refusals = (
    (["optax.chain"], _chain),
    (
        ["optax.warmup_cosine_decay_schedule", "optax.schedules.warmup_cosine_decay_schedule"],
        _warmed_up,
    ),
)
