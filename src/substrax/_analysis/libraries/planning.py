"""Turns values into the events of a launch's plan."""

import math
from collections.abc import Callable, Hashable, Iterator
from functools import cache, partial

from substrax._analysis.domain import dims, pytrees, sizes, values
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.launches import Launch
from substrax._analysis.domain.places import Origin
from substrax._analysis.domain.plans import Compiled, Leaf, Read, Stage, Trained, Tree
from substrax._analysis.domain.shardings import WHOLE
from substrax._analysis.domain.values import Array, Library, Object, Stacked, Value
from substrax._analysis.libraries import precision
from substrax._analysis.libraries.python import functions
from substrax._analysis.libraries.rows import as_array
from substrax._spec import dtypes

HAS_MESH = "mesh"
"""An option that is set once an array may lie on several devices."""
_DEEPEST = 40

type Path = tuple[str, ...]


def is_launched(call: Call) -> bool:
    return call.context(Launch) is not None


def _step(key: Hashable) -> str:
    name = key.value if isinstance(key, values.Constant) else key
    return name if isinstance(name, str) else str(name)


def stacked(array: Array, stack: dims.Dims) -> Array:
    sharding = array.sharding
    for _ in stack:
        sharding = sharding and sharding.with_axis(0)
    return array.shaped((*stack, *array.dims)).laid_out(sharding)


def _parts(value: Value, path: Path, stack: dims.Dims) -> Iterator[tuple[Path, Value]]:
    """Its leaves, among which an unknown value stands wherever there may be more."""
    value = values.current(value)
    node = pytrees.node_of(value)
    if len(path) > _DEEPEST:
        yield path, values.UNKNOWN
    elif isinstance(value, Stacked):
        yield from _parts(value.each, path, (*stack, value.length))
    elif node is not None and (count := pytrees.repeats_in(value)):
        yield from _parts(node.children[...], (*path, pytrees.Run(count)), stack)
    elif node is not None:
        if not node.is_complete:
            yield path, values.Unknown(value.origin if isinstance(value, Object) else None)
        is_box = isinstance(value, Object) and list(node.children) == ["value"]
        for key, child in node.children.items():
            if key is not ...:
                yield from _parts(child, path if is_box else (*path, _step(key)), stack)
    elif isinstance(value, Array) and stack:
        yield path, stacked(value, stack)
    else:
        yield path, value


def _shape(array: Array) -> tuple[int, ...] | None:
    lengths = [sizes.number_of(each) for each in dims.resolved(array.dims)]
    return None if None in lengths else tuple(each or 0 for each in lengths)


def tree_of(call: Call, value: Value) -> Tree:
    leaves, lost = list[Leaf](), list[Origin | None]()
    is_complete, is_alone = True, HAS_MESH not in call.host.state.options.slots
    shown = cache(partial(precision.shown, call=call))
    for path, part in _parts(value, (), ()):
        if not isinstance(part, Array) and not pytrees.is_leaf(part):
            is_complete = False
            lost.append(getattr(part, "reason", None))
            continue
        array = as_array(part)
        shape, names = _shape(array), shown(array.dtype)
        sharding = array.sharding or (WHOLE if is_alone or shape == () else None)
        repeats = math.prod(each.length for each in path if isinstance(each, pytrees.Run))
        leaves.append(Leaf(path, shape, min(names) if len(names) == 1 else None, sharding, repeats))
        if shape is None:
            lost.append(array.reason)
    return Tree(tuple(leaves), is_complete, next(filter(None, lost), None))


def note(
    call: Call, stage: Stage, owner: object, parameters: Value, state: Value = values.UNKNOWN
) -> None:
    if is_launched(call):
        place = tuple(each.start for each in call.host.sites)
        trees = tree_of(call, parameters), tree_of(call, state)
        call.host.record(Trained(stage, owner, *trees, place))


def _weights(value: Value, path: Path, seen: set[Object]) -> Iterator[tuple[Path, Value]]:
    """Its leaves, and the variables in the modules of NNX among them."""
    for inner, part in _parts(value, path, ()):
        is_module = isinstance(part, Object) and part.cls.is_module and part not in seen
        if isinstance(part, Object) and is_module and part.cls.stands_for(part) is part:
            seen.add(part)
            for name, held in part.slots.items():
                yield from _weights(held, (*inner, name), seen)
        else:
            yield inner, part


def note_reads(call: Call, point: Value, is_read: Callable[[Value], bool | None]) -> None:
    """A loss is differentiated by a tree, of whose leaves it may be known to read only some."""
    if is_launched(call):
        found = {path: is_read(leaf) for path, leaf in _weights(point, (), set())}
        unread = frozenset(path for path, truth in found.items() if truth is False)
        call.host.record(
            Read(None if None in found.values() else frozenset(found) - unread, unread)
        )


def _summary(call: Call, value: Value) -> str:
    value = values.current(value)
    if isinstance(value, Array):
        names = (
            value.dtype if value.library is Library.NUMPY else precision.shown(value.dtype, call)
        )
        shape = dims.show(dims.resolved(value.dims))
        return f"{dtypes.describe(names)} {shape}" if len(names) == 1 else shape
    if isinstance(value, values.Constant):
        return repr(value.value)
    if (whole := sizes.number_of(value)) is not None:
        return str(whole)
    if isinstance(value, Object):
        return value.cls.name.split()[0] if len(value.cls.name.split()) == 1 else value.origin.what
    if pytrees.is_leaf(value):
        return value.kind if isinstance(value, values.Scalar) else "int"
    tree = tree_of(call, value)
    if not tree.is_complete:
        return "?"
    if len(tree.leaves) > 4:
        return f"{sum(each.repeats for each in tree.leaves)} arrays"
    parts = (f"{'.'.join(path)}: {_summary(call, each)}" for path, each in _parts(value, (), ()))
    return f"{{{', '.join(parts)}}}"


def _title(function: Value) -> str:
    while isinstance(function, values.Invocable) and not function.is_plain and function.reaches():
        function = function.reaches()[0]
    return str(getattr(function, "title", "?"))


def note_compiled(call: Call, function: Value, origin: Origin) -> None:
    """One that is called by another is compiled as a part of that."""
    if not is_launched(call) or any(each.is_compiled or each.is_dry for each in call.host.traces):
        return
    names = functions.parameter_names(function) or ()
    given = [(names[i] if i < len(names) else str(i), e) for i, e in enumerate(call.arguments)]
    shown = tuple((name, _summary(call, e)) for name, e in (*given, *call.keywords.items()))
    call.host.record(Compiled(_title(function), origin, shown))
