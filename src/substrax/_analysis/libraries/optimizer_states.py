"""The state that each of optax's transformations makes for some parameters."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache

from substrax._analysis.domain import promotion, pytrees, values
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.values import (
    FALSE,
    PYTHON_NONE,
    UNKNOWN,
    Array,
    Constant,
    Dict,
    Entries,
    Items,
    Library,
    Object,
    Stacked,
    Value,
)
from substrax._analysis.libraries import precision
from substrax._analysis.libraries.classes import LibraryClass

OWNER = "_owner"
_COUNT = Array((), promotion.only("int32"), Library.JAX)


class Owner(values.Abstract):
    """Stands for one call of `init`. Each part of the state holds it, through every step."""


@dataclass(frozen=True, slots=True, eq=False)
class Recipe(values.Abstract):
    """The function that made a transformation, and its arguments."""

    name: str
    call: Call

    def option(self, name: str, place: int | None = None) -> Value:
        """An option with no `place` comes after the first three."""
        given = self.call.arguments
        if name in self.call.keywords:
            return self.call.keywords[name]
        if self.call.is_open or (place is None and len(given) > 3):
            return UNKNOWN
        return given[place] if place is not None and place < len(given) else PYTHON_NONE


@cache
def _record_class(name: str, fields: tuple[str, ...]) -> LibraryClass:
    return LibraryClass(name, "", lambda _: {}, fields=fields)


@dataclass(frozen=True, slots=True)
class Making:
    """One call of `init`."""

    call: Call
    owner: Owner
    parameters: Value

    def record(self, name: str, **fields: Value) -> Object:
        cls = _record_class(name, tuple(fields))
        return Object(cls, self.call.origin, {**fields, OWNER: self.owner})

    def opaque(self) -> Object:
        cls = _record_class("state", ())
        return Object(cls, self.call.origin, {OWNER: self.owner}, is_exact=False)

    def zeros(self, dtype: Value = PYTHON_NONE) -> Value:
        asked = precision.firm(promotion.requested(dtype, Library.JAX), self.call)
        is_staged = any(each.stages for each in self.call.host.traces)

        def like(leaf: Value) -> Value:
            if isinstance(leaf, Stacked):
                return replace(leaf, each=pytrees.mapped(like, leaf.each))
            if not isinstance(leaf, Array):
                return values.Unknown(getattr(leaf, "reason", None))
            # Over automatic axes, the compiler lays out a constant as it sees fit.
            is_kept = not is_staged or (leaf.sharding and leaf.sharding.is_explicit)
            names = leaf.dtype if dtype == PYTHON_NONE else asked
            zeros = Array(leaf.dims, names, Library.JAX, reason=leaf.reason)
            return zeros.laid_out(leaf.sharding if is_kept else None)

        return pytrees.mapped(like, self.parameters)

    def state_of(self, optimizer: Value) -> Value:
        recipe = optimizer.slots.get("_recipe") if isinstance(optimizer, Object) else None
        return self.state_by(recipe) if isinstance(recipe, Recipe) else self.opaque()

    def state_by(self, recipe: Recipe) -> Value:
        if recipe.name in _CHAINS:
            return Items(tuple(each(self, recipe) for each in _CHAINS[recipe.name]))
        return _PARTS[recipe.name](self, recipe) if recipe.name in _PARTS else self.opaque()


type Part = Callable[[Making, Recipe], Value]


def _empty(making: Making, _: Recipe) -> Value:
    return making.record("EmptyState")


def _moments(name: str, fields: str, dtype: str = "") -> Part:
    """The option `dtype` is for the first moment alone."""

    def part(making: Making, recipe: Recipe) -> Value:
        found: dict[str, Value] = {}
        asked = recipe.option(dtype) if dtype else PYTHON_NONE
        for field in fields.split():
            found[field] = _COUNT if field == "count" else making.zeros(asked)
            asked = asked if field == "count" else PYTHON_NONE
        return making.record(name, **found)

    return part


def _is_schedule(value: Value) -> bool | None:
    if isinstance(value, values.Invocable):
        return True
    return False if pytrees.is_leaf(value) or value == PYTHON_NONE else None


_SCHEDULE = _moments("ScaleByScheduleState", "count")
_ADAM = _moments("ScaleByAdamState", "count mu nu", "mu_dtype")
_LION = _moments("ScaleByLionState", "count mu", "mu_dtype")


def _rate(making: Making, recipe: Recipe) -> Value:
    is_schedule = _is_schedule(recipe.option("learning_rate", 0))
    if is_schedule is None:
        return making.opaque()
    return (_SCHEDULE if is_schedule else _empty)(making, recipe)


def _decay(making: Making, recipe: Recipe) -> Value:
    is_alone = recipe.name == "add_decayed_weights"
    mask = recipe.option("mask", 1 if is_alone else None)
    if isinstance(recipe.option("weight_decay", 0 if is_alone else None), values.Invocable):
        return making.opaque()
    if mask == PYTHON_NONE:
        return _empty(making, recipe)
    # Whatever an unknown mask is, there are no arrays.
    inner = _empty(making, recipe)
    return making.record("MaskedState", inner_state=inner)


def _momentum(making: Making, recipe: Recipe) -> Value:
    momentum = recipe.option("momentum", 1 if recipe.name == "sgd" else None)
    if momentum == PYTHON_NONE:
        return _empty(making, recipe)
    if not pytrees.is_leaf(momentum):
        return making.opaque()
    return _moments("TraceState", "trace", "accumulator_dtype")(making, recipe)


def _rms(making: Making, recipe: Recipe) -> Value:
    flags = (recipe.option(name) for name in ("centered", "bias_correction"))
    is_plain = all(each in (PYTHON_NONE, FALSE) for each in flags)
    return making.record("ScaleByRmsState", nu=making.zeros()) if is_plain else making.opaque()


def _chain(making: Making, recipe: Recipe) -> Value:
    if recipe.call.is_open:
        return making.opaque()
    return Items(tuple(map(making.state_of, recipe.call.arguments)))


def _accumulating(making: Making, recipe: Recipe) -> Value:
    if recipe.call.keywords.keys() - {"opt", "every_k_schedule", "use_grad_mean"}:
        return making.opaque()
    return making.record(
        "MultiStepsState",
        mini_step=_COUNT,
        gradient_step=_COUNT,
        inner_opt_state=making.state_of(recipe.option("opt", 0)),
        acc_grads=making.zeros(),
    )


def _masked(making: Making, recipe: Recipe) -> Value:
    def chosen(flag: Value, leaf: Value) -> Value:
        is_chosen = values.truth(flag)
        return UNKNOWN if is_chosen is None else leaf if is_chosen else PYTHON_NONE

    mask = recipe.option("mask", 1)
    if isinstance(mask, values.Invocable):
        mask = making.call.of(mask, making.parameters)
    part = replace(making, parameters=pytrees.mapped_with_prefix(chosen, mask, making.parameters))
    return making.record("MaskedState", inner_state=part.state_of(recipe.option("inner", 0)))


# The options that have a number for a default, and so are injected though they are not given.
_NUMBERS = {"adam": "b1 b2 eps eps_root", "adamw": "b1 b2 eps eps_root weight_decay", "sgd": ""}


def _injected(making: Making, recipe: Recipe) -> Value:
    """`recipe` has the name of the inner transformation for its first argument."""
    name, *others = recipe.call.arguments
    given = {"learning_rate": others[0]} if len(others) == 1 else {}
    given |= recipe.call.keywords
    dtypes = {getattr(e, "dtype", None) for e in pytrees.flatten(making.parameters)}
    inner, dtype = values.text_of(name), next(iter(dtypes), None)
    kinds = {key: _is_schedule(each) for key, each in given.items()}
    is_plain = None not in kinds.values() and "mask" not in given and len(others) < 2
    if inner not in _NUMBERS or not is_plain or recipe.call.is_open or len(dtypes) > 1 or not dtype:
        return making.opaque()
    unchanged = (PYTHON_NONE, FALSE, values.TRUE)
    names = [*_NUMBERS[inner].split(), *(key for key in given if given[key] not in unchanged)]
    numbers = dict.fromkeys(names, Array((), dtype, Library.JAX))
    schedules = {e: making.record("WrappedScheduleState", count=_COUNT) for e in given if kinds[e]}
    return making.record(
        "InjectStatefulHyperparamsState",
        count=_COUNT,
        hyperparams=_dictionary(numbers),
        hyperparams_states=_dictionary(schedules),
        inner_state=making.state_by(Recipe(inner, recipe.call.given([], given | numbers))),
    )


def _dictionary(entries: Mapping[str, Value]) -> Dict:
    return Dict(Entries({Constant(key): each for key, each in entries.items()}))


_STATELESS = (
    "adaptive_grad_clip centralize clip clip_by_block_rms clip_by_global_norm identity scale "
    "scale_by_trust_ratio set_to_zero"
)
_PARTS: dict[str, Part] = {
    **dict.fromkeys(_STATELESS.split(), _empty),
    "scale_by_adam": _ADAM,
    "scale_by_lion": _LION,
    "scale_by_rms": _rms,
    "scale_by_schedule": _SCHEDULE,
    "scale_by_learning_rate": _rate,
    "add_decayed_weights": _decay,
    "trace": _moments("TraceState", "trace", "accumulator_dtype"),
    "ema": _moments("EmaState", "count ema", "accumulator_dtype"),
    "chain": _chain,
    "MultiSteps": _accumulating,
    "masked": _masked,
    "inject_hyperparams": _injected,
}
_CHAINS: dict[str, tuple[Part, ...]] = {
    **dict.fromkeys(("adam", "nadam", "radam", "adamax"), (_ADAM, _rate)),
    **dict.fromkeys(("adamw", "nadamw", "adamaxw"), (_ADAM, _decay, _rate)),
    "adabelief": (_moments("ScaleByBeliefState", "count mu nu"), _rate),
    "adagrad": (_moments("ScaleByRssState", "sum_of_squares"), _rate),
    "amsgrad": (_moments("ScaleByAmsgradState", "count mu nu nu_max", "mu_dtype"), _rate),
    "lamb": (_ADAM, _decay, _empty, _rate),
    "lion": (_LION, _decay, _rate),
    "rmsprop": (_rms, _rate, _momentum),
    "sgd": (_momentum, _rate),
}
NAMES = frozenset({*_PARTS, *_CHAINS})
