"""What a Linen module runs with: its collections, its streams of keys and its layers' widths."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

from substrax._analysis.domain import comparing, dims, values
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.hazards import Misuse
from substrax._analysis.domain.mismatch import Mismatch
from substrax._analysis.domain.places import Site
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.values import Value
from substrax._analysis.libraries import layers
from substrax._analysis.libraries.jax import keys
from substrax._analysis.libraries.rows import Arguments
from substrax._spec.codes import Code

PARAMS = "params"


@dataclass(frozen=True, eq=False)
class Widths(values.Abstract):
    """The features that reached each layer in `init`, by the calls that led to it."""

    by_place: dict[Hashable, list[Size | None]] = field(
        default_factory=dict[Hashable, list[Size | None]]
    )


class Lift(NamedTuple):
    """A transform of Linen, which passes on only the streams that `split_rngs` names."""

    streams: frozenset[str]
    name: str
    sites: tuple[Site, ...]
    outer: "Binding"


@dataclass(frozen=True, slots=True)
class Binding:
    """What a module runs with. None is what is not known."""

    is_initialising: bool | None = None
    streams: dict[str, Value] | None = None
    mutable: frozenset[str] | None = None
    collections: frozenset[str] | None = None
    widths: Widths | None = None
    depth: int = 0
    """How many calls lead to `init` or `apply`."""
    place: Call | None = None
    undrawn: dict[str | None, Value] = field(default_factory=dict[str | None, Value])
    """The keys of the streams from which no layer has drawn yet."""
    lift: Lift | None = None
    """The innermost around the module."""


def _bound(call: Call) -> Binding:
    return call.context(Binding) or Binding()


def refuse(call: Call, problem: str, fix: str) -> None:
    call.host.record(Misuse(Code.MODULE_STATE, problem, fix))


def _refuse_the_apply(call: Call, user: str, problem: str, fix: str) -> None:
    depth, cause = _bound(call).depth, call.origin._replace(what=user)
    call.host.record(Misuse(Code.MODULE_STATE, f"{user} {problem}", fix, cause, depth))


def binding_of(call: Arguments, *, needs_one: bool = True) -> Binding:
    found = call.call.context(Binding)
    if found is None and needs_one and call.call.host.is_whole_program:
        fix = "Make the variables with init, and run the module with apply(variables, ...)"
        refuse(call.call, f"{call.name} is a Linen module, and is called with no variables", fix)
    return found or Binding()


def has_own_weights(call: Call) -> bool:
    """Whether the parameters are sure to be as `init` makes them."""
    return _bound(call).widths is not None or _bound(call).is_initialising is True


def lifted(call: Call, made: Arguments) -> Binding:
    """What a module runs with inside a transform."""
    names = _names_in(made.get("split_rngs"))
    return Binding(
        lift=None if names is None else Lift(names, made.name, made.call.host.sites, _bound(call))
    )


def _names_in(streams: Value) -> frozenset[str] | None:
    if not isinstance(streams, values.Dict) or not streams.content.is_complete:
        return frozenset() if streams == values.PYTHON_NONE else None
    names = [getattr(each, "value", None) for each in streams.content.entries]
    return frozenset(map(str, names)) if all(isinstance(each, str) for each in names) else None


def _lifts(call: Call) -> list[Lift]:
    found = [lift] if (lift := _bound(call).lift) else []
    while found and (lift := found[-1].outer.lift):
        found.append(lift)
    return found


def needs_stream(call: Call, user: str, stream: str | None) -> None:
    """A stream that is not passed on falls back on that of the parameters, if that is there."""
    lifts = _lifts(call)
    lacking = next((each for each in lifts if stream not in each.streams), None)
    if stream is None or lacking is None:
        return
    outer = lifts[-1].outer
    has_parameters = outer.is_initialising or PARAMS in (outer.streams or ())
    if not has_parameters or not all(PARAMS in each.streams for each in lifts):
        problem = (
            f"{user} needs keys from the stream {stream!r}, which {lacking.name} does not pass on"
        )
        fix, cause = f"Add {stream!r}: True to split_rngs", call.origin._replace(what=user)
        call.host.record(Misuse(Code.MODULE_STATE, problem, fix, cause, place=lacking.sites))


def use_collection(call: Call, user: str, name: str | None, *, changes: bool) -> None:
    binding = _bound(call)
    if name == PARAMS and binding.lift and _lifts(call)[-1].outer.is_initialising:
        needs_stream(call, user, PARAMS)
    if name is None or binding.mutable is None or name in binding.mutable:
        return
    if changes:
        problem = f"changes the collection {name!r}, which apply has not made mutable"
        _refuse_the_apply(
            call, user, problem, f"Pass mutable=[{name!r}] to apply, and keep what it returns"
        )
    elif binding.collections is not None and name not in binding.collections:
        problem = f"needs the collection {name!r}, which apply is not given"
        _refuse_the_apply(
            call, user, problem, f"Pass apply a dict that has {name!r}, as init returns it"
        )


def make_key(call: Call, user: str, stream: str | None) -> Value:
    """A stream that is not given falls back on that of the parameters."""
    streams = _bound(call).streams
    needs_stream(call, user, stream)
    if stream is not None and streams is not None:
        source = streams.get(stream) or streams.get(PARAMS)
        if source is None:
            problem = f"needs keys from the stream {stream!r}, which apply is not given"
            _refuse_the_apply(call, user, problem, f"Pass rngs={{{stream!r}: key}} to apply")
    return keys.fresh(call)


def draw(call: Arguments, stream: str | None) -> None:
    """One key gives a layer the same numbers in each `apply`."""
    make_key(call.call, call.name, stream)
    binding = _bound(call.call)
    source = binding.undrawn.pop(stream, None)
    if source is not None and binding.place is not None:
        keys.consume(
            binding.place, keys.for_one_use(source, call.qualified), binding.place.origin.what
        )


def features_of(call: Arguments, name: str, least_rank: int = 1) -> dims.Dims:
    """The shape of an input, whose last axis the parameters that `init` made must fit."""
    binding = binding_of(call)
    use_collection(call.call, call.name, PARAMS, changes=False)
    shape = layers.takes(call, name, None, least_rank)
    if binding.widths is None:
        return shape
    sites = call.call.host.sites[binding.depth + 1 :]
    place = tuple(each.start for each in sites), call.qualified
    given, made = dims.size(shape[-1]), binding.widths.by_place
    if binding.is_initialising:
        made.setdefault(place, []).append(given and comparing.resolved(given))
    elif place in made and all(comparing.differ(given, each) for each in made[place]):
        problem = f"{call.name} was initialised for {made[place][0]} features"
        fix = "Call init with inputs of the same features as apply gets"
        raise Mismatch(f"{problem}, and gets {dims.show(shape)}", fix, given, made[place][0])
    return shape
