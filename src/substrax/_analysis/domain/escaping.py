"""What is no longer known of a value once code that we do not follow has it."""

from collections.abc import Iterable

from substrax._analysis.domain import values
from substrax._analysis.domain.state import State, now
from substrax._analysis.domain.values import (
    ANY_ITEMS,
    UNKNOWN,
    Dict,
    Entries,
    Invocable,
    Items,
    Learned,
    List,
    Object,
    OneOf,
    Unknown,
    Value,
)

SHARED_ENTRIES = Entries({}, is_complete=False, is_shared=True)
_HOLDERS = (Items, List, Dict, Object, OneOf)
_CAN_ESCAPE = (*_HOLDERS, Invocable, Unknown)
_MODES = frozenset({"deterministic", "use_running_average", "decode", "inference"})


def escape(state: State, given: Iterable[Value]) -> None:
    pending = [each for each in given if isinstance(each, _CAN_ESCAPE)]
    seen: dict[int, Value] = {}
    while pending:
        value = pending.pop()
        if id(value) not in seen:
            seen[id(value)] = value
            pending += (each for each in _forget(state, value) if isinstance(each, _CAN_ESCAPE))


def _forget(state: State, value: Value) -> Iterable[Value]:
    """Returns what can be reached through the value."""
    held = inside(value)
    if isinstance(value, List) and value.content is not ANY_ITEMS:
        state.write(value, None, ANY_ITEMS)
    elif isinstance(value, Dict) and not value.content.is_shared:
        value.put(state, SHARED_ENTRIES)
    elif isinstance(value, Unknown) and value.identity:
        value.identity.escaped = now()
        if value.identity.parts:
            state.write(value.identity, Learned.GENERATION, object())
    elif isinstance(value, Object):
        held = forget_attributes(state, value, value.cls.changeable(value))
        forget_modes(state, value)
    elif isinstance(value, Invocable):
        for scope, name in value.rebinds():
            state.write(scope, name, UNKNOWN)
    return held


def forget_modes(state: State, module: Object) -> None:
    """Other code may have switched it between training and evaluation, with all that it holds."""
    pending: list[Value] = [module] if module.cls.has_modes else []
    seen: set[int] = set()
    while pending:
        value = pending.pop()
        if id(value) not in seen and isinstance(value, _HOLDERS):
            seen.add(id(value))
            if isinstance(value, Object):
                forget_attributes(state, value, _MODES & value.slots.keys())
            pending += value.slots.values() if isinstance(value, Object) else inside(value)


def forget_attributes(state: State, instance: Object, names: Iterable[str]) -> list[Value]:
    """Returns what they held."""
    known = [name for name in names if instance.slots.get(name) is not UNKNOWN]
    held = [instance.slots[name] for name in known if name in instance.slots]
    for name in known:
        state.write(instance, name, UNKNOWN)
    return held


def inside(value: Value) -> Iterable[Value]:
    if series := values.items_of(value):
        return (*series.items, series.each)
    if isinstance(value, Dict):
        return value.content.entries.values()
    if isinstance(value, Invocable):
        return value.reaches()
    if isinstance(value, Unknown):
        return value.may_be
    return value.options if isinstance(value, OneOf) else ()
