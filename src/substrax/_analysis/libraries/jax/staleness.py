"""A compiled function keeps the attributes that it read of an object which is not traced."""

from collections.abc import Collection, Hashable
from typing import NamedTuple

from substrax._analysis.domain import pytrees, sizes, values
from substrax._analysis.domain.calls import Call, Host
from substrax._analysis.domain.hazards import SilentMisuse
from substrax._analysis.domain.places import Origin
from substrax._analysis.domain.state import now
from substrax._analysis.domain.traces import Trace
from substrax._analysis.domain.values import Object, Value
from substrax._analysis.libraries.jax import compiling
from substrax._analysis.libraries.jax.arguments import Place
from substrax._analysis.libraries.rows import Arguments
from substrax._spec.codes import Code

CLEARING = ("clear_caches", "clear_cache", "_clear_cache")


class _Kept(NamedTuple):
    """What an attribute was when a function was compiled."""

    function: Value
    signature: Hashable
    time: int


class _Rebound(NamedTuple):
    origin: Origin
    time: int


def note_store(host: Host, owner: Object, name: str, value: Value) -> None:
    notes, old = host.state.notes, owner.slots.get(name)
    if (_Kept, owner, name) not in notes.slots or host.traces or value is old:
        return
    is_written = isinstance(value, values.Constant) or sizes.number_of(value) is not None
    if not (is_written and value == old) and not _is_read_in_part(old):
        origin = host.sites[-1].origin("the assignment")
        host.state.write(notes, (_Rebound, owner, name), _Rebound(origin, now()))


def note_clearing(host: Host) -> None:
    for key in list(host.state.notes.slots):
        host.state.write(host.state.notes, key, None)


def _is_traced(owner: Object, call: Call, static: Collection[Place]) -> bool:
    given: list[tuple[Place, Value]] = [*enumerate(call.arguments), *call.keywords.items()]
    return any(e is owner for at, tree in given if at not in static for e in pytrees.flatten(tree))


def _is_read_in_part(value: Value | None) -> bool:
    """Whether it is an object, whose successor may be the same in all that the function reads."""
    parts = value.identity.parts if isinstance(value, values.Unknown) and value.identity else None
    return isinstance(value, Object) or any(each.is_attribute for each in (parts or {}).values())


def check(
    made: Arguments, function: Value, call: Call, trace: Trace, static: Collection[Place]
) -> None:
    """The function has been run for a call, and has read `trace.reads`."""
    host, notes = call.host, call.host.state.notes
    for owner, name in trace.reads if not host.traces else ():
        assert isinstance(owner, Object)
        if (
            owner.born > trace.born
            or not owner.cls.is_known_by_identity
            or _is_traced(owner, call, static)
        ):
            continue
        if _is_read_in_part(owner.slots.get(name)):
            continue
        kept: _Kept | None = notes.slots.get((_Kept, owner, name))
        rebound: _Rebound | None = notes.slots.get((_Rebound, owner, name))
        signature = compiling.signature(call, static)
        if not (
            kept
            and kept.function is function
            and compiling.may_share_a_compilation(kept.signature, signature)
        ):
            host.state.write(notes, (_Kept, owner, name), _Kept(function, signature, now()))
        elif rebound and rebound.time > kept.time:
            problem = f'{made.name} has compiled in the attribute "{name}", and misses its change'
            fix = "Pass it as an argument, or make the class a pytree and stop it being static"
            host.record(SilentMisuse(Code.TRACED_EFFECT, problem, fix, rebound.origin))
