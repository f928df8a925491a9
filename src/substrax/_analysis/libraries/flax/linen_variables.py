"""The arrays inside Linen's variables: what `init` makes, and what `apply` finds."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial

from substrax._analysis.domain import dims, identities, pytrees, sizes, values
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.values import (
    PYTHON_NONE,
    UNKNOWN,
    Array,
    Constant,
    Dict,
    Entries,
    Items,
    Object,
    Value,
)
from substrax._analysis.libraries import planning, scoping
from substrax._analysis.libraries.classes import LibraryClass, Method
from substrax._analysis.libraries.flax import linen_binding, linen_names
from substrax._analysis.libraries.flax.linen_binding import PARAMS
from substrax._analysis.libraries.jax import initializers, tracing
from substrax._analysis.libraries.python import functions
from substrax._analysis.libraries.rows import Arguments
from substrax._analysis.libraries.scoping import Path, Scopes

_DECLARED = "_declared"
_UNBOX = Method("* **", lambda box, _: box.slots["value"], computes=False)
BOX = LibraryClass("Partitioned", "", lambda _: {}, {"unbox": _UNBOX}, fields=("value",))


@dataclass(frozen=True, eq=False)
class Stacking:
    """A context in which `scan` or `vmap` gives the variables under a path one more axis."""

    path: Path
    axes: Value
    length: dims.Dim

    def axis(self, collection: str) -> Value:
        if not isinstance(self.axes, Dict) or not self.axes.content.is_complete:
            return UNKNOWN
        entries = self.axes.content.entries
        is_by_name = all(isinstance(getattr(key, "value", None), str) for key in entries)
        return entries.get(Constant(collection), PYTHON_NONE if is_by_name else UNKNOWN)


def _stacks(call: Call, path: Path) -> list[tuple[int | None, dims.Dim]]:
    """The axis and the length of each stack that a variable is in, the innermost first."""
    found: list[tuple[int | None, dims.Dim]] = []
    for each in reversed(call.host.contexts):
        if isinstance(each, Scopes):
            break
        is_under = isinstance(each, Stacking) and path[1 : len(each.path) + 1] == each.path
        if is_under and isinstance(each, Stacking) and each.axis(path[0]) != PYTHON_NONE:
            found.append((sizes.number_of(each.axis(path[0])), each.length))
    return found


def _stacked(array: Array, stacks: list[tuple[int | None, dims.Dim]]) -> Array:
    for axis, length in stacks:
        is_known = (
            axis is not None and dims.rank(array.dims) is not None and 0 <= axis <= len(array.dims)
        )
        shape = (*array.dims[:axis], length, *array.dims[axis:]) if is_known else dims.UNKNOWN
        array = array.shaped(shape)
    return array


def _stacked_leaf(stacks: list[tuple[int | None, dims.Dim]], leaf: Value) -> Value:
    return _stacked(leaf, stacks) if isinstance(leaf, Array) else UNKNOWN


def _entry(call: Call, path: Path, value: Value, initialise: Value) -> Value:
    stacks, names = _stacks(call, path), initializers.partitioning_of(initialise)
    if stacks:
        value = pytrees.mapped(partial(_stacked_leaf, stacks), value)
    if names is None:
        return value
    return Object(BOX, call.origin, {"value": value, "names": UNKNOWN if stacks else names.axes})


def _declare(call: Call, owner: Object, entry: Value) -> None:
    """We run `setup` as a module is made, before its path is known."""
    before = values.fixed_items(owner.slots.get(_DECLARED, Items(())))
    is_known = before is not None and entry is not UNKNOWN
    call.host.state.write(
        owner, _DECLARED, Items((*(before or ()), entry)) if is_known else UNKNOWN
    )


def with_table(call: Call, attributes: dict[str, Value], initialise: Value) -> dict[str, Value]:
    """An `Embed` declares its table in `setup`, so to read that is to use it."""
    table = identities.identified(attributes["embedding"], call.origin)
    entry = Items((Constant(PARAMS), Constant("embedding"), table, initialise))
    known = attributes | {"embedding": table, _DECLARED: Items((entry,))}
    if scopes := call.context(Scopes):
        twin = Object(BOX, call.origin, dict(known))
        linen_names.adopt(call, scopes, twin, linen_names.path_of(scopes, twin))
    return known


def use(
    call: Arguments, module: Object, name: Path | None, value: Value, initialise: Value = UNKNOWN
) -> Value:
    """A module's variable, as `apply` is given it. `name` begins with the collection."""
    place, scopes = call.call, call.call.context(Scopes)
    if owner := linen_names.setting_up(place):
        entry = (
            Items((*map(Constant, name), value, initialise))
            if name and owner is module
            else UNKNOWN
        )
        _declare(place, owner, entry)
        return UNKNOWN
    own = linen_names.path_of(scopes, module) if scopes else None
    if scopes is None or own is None or name is None:
        lose(place)
        return UNKNOWN
    path = (name[0], *own, *name[1:])
    enter(place, module)
    if scopes.given is not None:
        return _found(call, scopes, path, value)
    if path not in scopes.made.slots:
        call.state.write(scopes.made, path, _entry(place, path, value, initialise))
    return value


def _found(call: Arguments, scopes: Scopes, path: Path, value: Value) -> Value:
    found = scopes.look_up(path)
    if found is None and path[0] == PARAMS and scopes.look_up(path[:1]) is not None:
        problem = f"{call.name} needs the parameter {'/'.join(path[1:])}, which apply is not given"
        linen_binding.refuse(
            call.call, problem, "Apply the model to the parameters that its init makes"
        )
    if isinstance(found, Array) and isinstance(value, Array) and path[0] == PARAMS:
        needed = _stacked(value, _stacks(call.call, path)).dims
        scoping.require_shape(call.name, path[1:], found.dims, needed)
        return Array(value.dims, found.dtype, value.library)
    return UNKNOWN


def lose(call: Call) -> None:
    if scopes := call.context(Scopes):
        scopes.lose(call.host)


def add_collection(call: Call, name: str | None) -> None:
    """`init` gives one, of which nothing is known."""
    scopes = call.context(Scopes)
    if scopes and name is None:
        scopes.lose(call.host)
    elif scopes and scopes.given is None:
        call.host.state.write(scopes.made, (name,), values.Unknown(call.origin))


def enter(call: Call, module: Object) -> None:
    """A module is sure to run."""
    scopes = call.context(Scopes)
    if scopes and (path := linen_names.path_of(scopes, module)) is not None:
        if module not in scopes.notes.slots:
            linen_names.adopt(call, scopes, module, path)
        for length in range(len(path) + 1) if scopes.given is None else ():
            if path[:length] not in scopes.notes.slots:
                call.host.state.write(scopes.notes, path[:length], values.TRUE)


def compact(made: Arguments, method: Value) -> Value:
    """The modules that it makes are named in turn, which matters only in a launch."""

    def run(call: Call) -> Value:
        module = next(iter(call.arguments), None)
        if not isinstance(module, Object):
            lose(call)
            return call.to(method)
        enter(call, module)
        around = call.context(linen_names.Inside)
        is_again = around is not None and around.module is module  # As through `super()`.
        with call.host.inside(around if is_again else linen_names.Inside(module, True)):
            return call.to(method)

    return functions.wrapper(method, run) if planning.is_launched(made.call) else method


def note_stacking(call: Call, stacking: Stacking) -> None:
    """The variables that `setup` declares are added last, and so outside the transform."""
    if scopes := call.context(Scopes):
        call.host.state.write(
            scopes.notes, (Stacking, stacking.path, len(call.host.traces)), stacking
        )


def _declared(call: Call, scopes: Scopes) -> dict[Path, Value]:
    found: dict[Path, Value] = {}
    stackings = [each for each in scopes.notes.slots.values() if isinstance(each, Stacking)]
    for module in [e for e in scopes.notes.slots if isinstance(e, Object) and _DECLARED in e.slots]:
        own, entries = (
            linen_names.path_of(scopes, module),
            values.fixed_items(module.slots[_DECLARED]),
        )
        parts = [each.items for each in entries or () if isinstance(each, Items)]
        is_read = any(getattr(each[-2], "identity", UNKNOWN) in scopes.read for each in parts)
        if (
            own is None
            or entries is None
            or not (is_read or scopes.notes.slots.get(own) == values.TRUE)
        ):
            scopes.lose(call.host)
            continue
        for collection, name, value, initialise in parts:
            path = (values.text_of(collection) or "", *own, values.text_of(name) or "")
            with ExitStack() as stack:
                for each in stackings:
                    stack.enter_context(call.host.inside(each))
                found[path] = _entry(call, path, value, initialise)
    return found


def made(call: Call, scopes: Scopes, output: Value) -> Dict | None:
    """All the variables, once `init` has run the module. None if there may be others."""
    scopes.watch(call.host, pytrees.flatten(output))
    found: Mapping[Path, Value] = _declared(call, scopes) | scopes.made.slots
    is_dict = call.host.versions.at_least("flax", 0, 7, 1)
    if scopes.is_lost or not is_dict or any(each is UNKNOWN for each in found.values()):
        return None
    tree = tracing.returned(scoping.nested(found), call.given([], {}), converts=False)
    return tree if isinstance(tree, Dict) else None


def changed(call: Call, variables: Value, mutable: frozenset[str] | None) -> Value:
    """The collections that `apply` hands back. Statistics keep their shapes."""
    given = scoping.unboxed(variables)
    statistics = (
        given.content.entries.get(Constant("batch_stats")) if isinstance(given, Dict) else None
    )
    if mutable != frozenset({"batch_stats"}) or not isinstance(statistics, Dict):
        return UNKNOWN
    return Dict(Entries({Constant("batch_stats"): tracing.renewed(call.given([], {}), statistics)}))
