"""The variables of an NNX module, and the `State` that holds their arrays."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from substrax._analysis.domain import dims, pytrees, values
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.values import (
    UNKNOWN,
    Array,
    Dict,
    Name,
    Object,
    OneOf,
    Stacked,
    Unknown,
    Value,
)
from substrax._analysis.libraries import planning, scoping
from substrax._analysis.libraries.classes import LibraryClass
from substrax._analysis.libraries.flax.nnx_state import KIND, VARIABLE
from substrax._analysis.libraries.rows import words
from substrax._analysis.libraries.scoping import Path

STATE = LibraryClass("State", "", lambda _: {}, fields=("value",), changing=("value",))
# The attributes of a library's layer that may be variables or layers. Its others are options.
_HOLDING = words("kernel bias scale embedding layers cell base_module layer_instance _others")
_MODES = ("deterministic", "use_running_average", "decode")
_KINDS = {"LoRAParam": ("LoRAParam", "Param")}
_OTHER = "other"
"""The kind of a bare array, and of those of a stream, an optimizer or a metric."""


class Held(NamedTuple):
    path: Path
    variable: Object | None
    stack: dims.Dims
    """The axes that `vmap` has put before its own."""

    @property
    def kind(self) -> str | None:
        return values.text_of(self.variable.slots.get(KIND)) if self.variable else _OTHER

    @property
    def array(self) -> Value:
        value = values.current(self.variable.slots["value"]) if self.variable else UNKNOWN
        if not self.stack:
            return value
        return planning.stacked(value, self.stack) if isinstance(value, Array) else UNKNOWN


def _attributes(module: Object) -> Iterator[tuple[str, Value]]:
    is_layer = isinstance(module.cls, LibraryClass)
    if not module.is_exact or "*" in module.slots:
        raise Unsure
    for name, each in sorted(module.slots.items()):
        is_option = name not in _HOLDING if is_layer else name in _MODES
        if not (is_option and not isinstance(each, Object)):
            yield name, each


def _in_module(module: Object, path: Path, stack: dims.Dims, seen: set[int]) -> Iterator[Held]:
    if module.cls.has_modes:
        for name, each in _attributes(module):
            yield from _walk(each, (*path, name), stack, seen)
    elif isinstance(module.cls, LibraryClass):
        yield Held(path, module if module.cls is VARIABLE else None, stack)
    else:
        raise Unsure


def _walk(value: Value, path: Path, stack: dims.Dims, seen: set[int]) -> Iterator[Held]:
    """Raises `Unsure` if there may be others."""
    if isinstance(value, Unknown | OneOf):
        raise Unsure
    if isinstance(value, Stacked):
        yield from _walk(value.each, path, (*stack, value.length), seen)
    elif isinstance(value, Object) and value.cls.is_module:
        if id(value) not in seen:
            seen.add(id(value))
            yield from _in_module(value, path, stack, seen)
    elif isinstance(value, Array):
        yield Held(path, None, stack)
    elif isinstance(value, values.Container | values.Items) and (node := pytrees.node_of(value)):
        if count := pytrees.repeats_in(value):
            yield from _walk(node.children[...], (*path, pytrees.Run(count)), stack, seen)
            return
        if not node.is_complete and not _is_of_numbers(value):
            raise Unsure
        for key, each in node.children.items():
            yield from _walk(each, (*path, str(getattr(key, "value", key))), stack, seen)


def _is_of_numbers(value: Value) -> bool:
    series = values.items_of(value)
    return series is not None and values.is_real(series.each)


def _matches(selector: Value, kind: str | None) -> bool:
    if selector in (values.ELLIPSIS, values.TRUE):
        return True
    if (several := values.fixed_items(selector)) is not None:
        return any(_matches(each, kind) for each in several)
    name = selector.name.removeprefix("flax.nnx.") if isinstance(selector, Name) else ""
    if kind is None or name == "Variable" or name not in VARIABLE.name.split():
        raise Unsure
    return name in _KINDS.get(kind, (kind,))


def states(call: Call, node: Value, selectors: Sequence[Value]) -> list[Value | None]:
    """One for each filter, or None where its arrays are not known one by one."""
    groups: list[list[Held]] = [[] for _ in selectors]
    try:
        if not planning.is_launched(call) or not isinstance(node, Object | Stacked):
            raise Unsure
        for each in _walk(node, (), (), set()):
            place = next((i for i, e in enumerate(selectors) if _matches(e, each.kind)), None)
            if place is not None:
                groups[place].append(each)
    except Unsure:
        return [None] * len(selectors)
    return [_state(call, each) for each in groups]


def _state(call: Call, group: Sequence[Held]) -> Value | None:
    if not all(each.path for each in group):
        return None
    return Object(STATE, call.origin, {"value": scoping.nested({e.path: e.array for e in group})})


def _at(state: Value, path: Path) -> Value | None:
    return scoping.Scopes(state).look_up(path)


def load(call: Call, node: Value, given: Sequence[Value]) -> bool:
    """Puts the arrays of states into a module. False if they are not all known."""
    is_known = all(
        isinstance(e, Object) and e.cls is STATE and isinstance(e.slots["value"], Dict)
        for e in given
    )
    try:
        held = list(_walk(node, (), (), set())) if is_known else None
    except Unsure:
        return False
    for each in held or ():
        found = next(filter(None, (_at(state, each.path) for state in given)), None)
        if found and each.variable:
            is_whole = isinstance(found, Array) and not each.stack
            call.host.state.write(
                each.variable, "value", found if is_whole else _one_of(each, found, call)
            )
    return held is not None


def _one_of(stacked: Held, found: Value, call: Call) -> Value:
    own, whole = stacked._replace(stack=()).array, stacked.array
    if (
        isinstance(own, Array)
        and isinstance(whole, Array)
        and isinstance(found, Array)
        and found.dims == whole.dims
    ):
        return Array(
            own.dims,
            found.dtype,
            found.library,
            sharding=own.sharding if found.sharding == whole.sharding else None,
        )
    return Array(reason=call.origin)
