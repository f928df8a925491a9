"""Keys inside arrays and carries: what a stack, a copy or a turn of a loop makes of them."""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from typing import cast

from substrax._analysis.domain import identities, pytrees, sizes, streams, values
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.reaching import reachable
from substrax._analysis.domain.state import now
from substrax._analysis.domain.streams import Key, Shared, Stream, Use
from substrax._analysis.domain.traces import Trace
from substrax._analysis.domain.values import Array, Identity, Items, Learned, Unknown, Value
from substrax._analysis.libraries.jax.keys import holding, key_in

_COPYING = frozenset(
    f"jax.numpy.{name}" for name in ("repeat", "tile", "broadcast_to", "expand_dims")
)
_STACKING = frozenset(f"jax.numpy.{name}" for name in ("stack", "array", "asarray"))


def _stack(items: tuple[Key, ...]) -> Key:
    return replace(streams.root(now()), items=items[:1] if len({*items}) == 1 else items)


def as_copies(source: Value, result: Value) -> Value:
    """`result` has a new first axis, along which each item is `source`."""
    key = key_in(source)
    return holding(result, _stack((key,))) if key else result


def with_its_keys(name: str, call: Call, result: Value) -> Value:
    """The result of a function of `jax.numpy`, which may have been given keys."""
    if (name not in _COPYING and name not in _STACKING) or not call.arguments:
        return result
    source, axis = call.arguments[0], call.keywords.get("axis")
    result = identities.identified(result, call.origin)
    if name in _STACKING:
        series = values.items_of(source) if axis in (None, sizes.ZERO) else None
        items = [key_in(each) for each in values.fixed_items(series) or ()]
        return holding(result, _stack((*filter(None, items),))) if items and all(items) else result
    key = key_in(source)
    if key is None or key.is_split or axis not in (None, sizes.ZERO) or len(key.items) > 1:
        return result
    if key.items:
        return holding(result, key)
    rank = len(source.dims) if isinstance(source, Array) and key.made_by else None
    counts = values.fixed_items(call.arguments[-1]) or call.arguments[-1:]
    if name.endswith("tile") and counts[0] == sizes.ONE:
        return result
    is_one = rank is not None or not name.endswith("repeat")
    is_first = not name.endswith("expand_dims") or sizes.ZERO in (axis, call.arguments[-1])
    return as_copies(source, result) if is_one and is_first else result


def vary(stacked: Value, trace: Trace) -> None:
    """An object stands for each of a stack, so its keys are others in each turn or example."""
    for each in reachable([stacked]):
        if key := key_in(each):
            holding(each, key.varying_in(trace))


def carried(leaf: Value, trace: Trace) -> Value:
    """A leaf of the carry as the body has it: the first turn's key, and others in later turns."""
    if not isinstance(leaf, Array | Unknown):
        return leaf
    key, identity = key_in(leaf), Identity()
    if leaf.identity and Learned.GENERATION in leaf.identity.slots:
        identity.slots[Learned.GENERATION] = leaf.identity.slots[Learned.GENERATION]
    identity.declared = leaf.identity.declared if leaf.identity else None
    identity.key = (key or streams.root(now())).varying_in(trace)
    inside = replace(leaf, identity=identity)
    trace.given.append(inside)
    return inside


def _pairs(start: Value, end: Value) -> Iterator[tuple[Key, Key]]:
    """The key in each place of a carry, before a turn and after it."""
    if isinstance(start, Unknown) and isinstance(end, Items) and (parts := values.fixed_items(end)):
        for index, part in enumerate(parts):
            yield from _pairs(identities.part_of(start, (len(parts), index)), part)
    elif (before := key_in(start)) and (after := key_in(end)):
        yield before, after


def _may_be_changed(carry: Value) -> bool:
    """In place, as a dict is by setting an item or by `update`."""
    identity = carry.identity if isinstance(carry, Unknown) else None
    if identity is None:
        return False
    return Learned.GENERATION in identity.slots or ("update", None) in (identity.parts or ())


def check_carry(call: Call, trace: Trace, initial: Value, result: Value) -> None:
    """The next turn makes the same draws again, from the keys that this one hands on."""
    pairs: list[tuple[Key, Key]] = []

    def note(start: Value, end: Value) -> Value:
        pairs.extend(_pairs(start, end))
        return start

    if trace.draws:
        pytrees.mapped(note, initial, result)
    drawn = {stream for stream, _ in trace.draws}
    given = (each for each in trace.given if isinstance(each, Unknown))
    changed = {key.streams for leaf in given if _may_be_changed(leaf) and (key := key_in(leaf))}
    for before, after in (each for each in pairs if each[1].streams not in changed):
        for stream, draw in trace.draws:
            assert isinstance(stream, Stream) and isinstance(draw, Use)
            steps = stream.steps_from(before.streams[0])
            if steps is not None and _is_steady(steps) and after.streams[0].at(steps) in drawn:
                call.host.record(Shared(draw, trace, None))


def _is_steady(steps: list[Hashable]) -> bool:
    """Whether they are the same in the next turn, as a `fold_in` of its index is not."""
    pairs = (cast("tuple[object, object]", step) for step in steps if isinstance(step, tuple))
    return all(sizes.number_of(each[1]) is not None for each in pairs if each[0] == "fold_in")
