"""In a launch, a long list of like layers is made as one layer and a count."""

import ast
from collections.abc import Callable, Hashable

from substrax._analysis.domain import dims, joins, reaching, sizes, values
from substrax._analysis.domain.dims import Variadic
from substrax._analysis.domain.state import Cell, Mark
from substrax._analysis.domain.values import Array, Container, Items, List, Object, Value
from substrax._analysis.interpreter.frame import Frame
from substrax._analysis.interpreter.scope import Scope
from substrax._analysis.libraries.classes import LibraryClass
from substrax._analysis.libraries.python import iteration
from substrax._analysis.libraries.scoping import Ledger
from substrax._analysis.project import scopes

type Turn = Callable[[Value], bool]

FEWEST = 17


def length_of(iterable: Value, series: Items) -> int | None:
    """That of a loop which is worth folding."""
    first = iterable.dims[0] if isinstance(iterable, Array) and iterable.dims else None
    length = sizes.number_of(first) or iteration.length_of(series)
    return length if length and length >= FEWEST else None


def _outline(layer: Value) -> list[Hashable] | None:
    """Its classes and shapes. None if it has no array, or one whose shape is not known."""
    parts = list(reaching.reachable([layer]))
    arrays = [each for each in parts if isinstance(each, Array)]
    shapes = [(*map(sizes.number_of, dims.resolved(each.dims)), each.dtype) for each in arrays]
    is_vague = any(isinstance(each, values.OneOf) for each in parts)
    if not shapes or is_vague or any(None in each for each in shapes):
        return None
    return [*shapes, *(each.cls for each in parts if isinstance(each, Object))]


def _is_new(layer: Value, since: int) -> bool:
    """Layers that share a weight are not as many as they seem."""
    cells = (getattr(each, "identity", each) for each in reaching.reachable([layer]))
    arrays = (e.identity for e in reaching.reachable([layer]) if isinstance(e, Array))
    modules = (e for e in cells if isinstance(e, Object) and e.cls.is_module and e.cls.has_modes)
    return all(each is None or each.born > since for each in (*arrays, *modules))


def _changed(frame: Frame, since: Mark) -> set[Cell]:
    """What holds values, was there before, and has been written, other than the frame's scope."""
    older = {cell for cell, _ in frame.state.written(since) if cell.born < since.time}
    held: set[Cell] = {e for e in older if isinstance(e, Scope | Container | Object | Ledger)}
    # What a layer's making changes in a library's own object is a stream of keys.
    streams = {e for e in held if isinstance(e, Object) and isinstance(e.cls, LibraryClass)}
    return held - streams - {frame.scope}


def _folded(first: Value, other: Value, length: int, since: Mark) -> Items | None:
    outline = _outline(first)
    is_alike = outline and outline == _outline(other) and _is_new(other, since.time)
    return Items((Variadic(count=length),), other) if is_alike else None


def _first_of(series: Items) -> Value:
    return iteration.any_item(series) if isinstance(series.items[0], Variadic) else series.items[0]


def made(frame: Frame, length: int, series: Items, make: Callable[[Value], Value]) -> Items | None:
    """A comprehension. None, with nothing changed, unless any turn makes what the first does."""
    start, count = frame.state.mark(), len(frame.run.events)
    first = make(_first_of(series))
    if _outline(first) and not _changed(frame, start):
        with frame.run.repeating_in_general():
            other = make(iteration.any_item(series))
        if (found := _folded(first, other, length, start)) and not _changed(frame, start):
            return found
    frame.state.undo(start)
    del frame.run.events[count:]
    return None


def _only_appends(loop: ast.For | ast.AsyncFor) -> bool:
    """Whether its body is plain statements, of which one calls `append`."""
    is_plain = all(isinstance(each, ast.Assign | ast.Expr) for each in loop.body)
    called = (getattr(getattr(each, "value", None), "func", None) for each in loop.body)
    return is_plain and [getattr(each, "attr", "") for each in called].count("append") == 1


def appended(
    frame: Frame, loop: ast.For | ast.AsyncFor, length: int, series: Items, turn: Turn
) -> bool:
    """The same for a loop that fills an empty list, and whose variables stay as they are."""
    state, start, count = frame.state, frame.state.mark(), len(frame.run.events)
    if _only_appends(loop) and turn(_first_of(series)):
        changed, targets = _changed(frame, start), scopes.names_in(loop.target)
        before = {name: e for name, e in frame.scope.slots.items() if name not in targets}
        with frame.run.repeating_in_general():
            goes_on = len(changed) == 1 and turn(iteration.any_item(series))
        filled = next(iter(changed), None)
        items = values.fixed_items(filled) if isinstance(filled, List) and goes_on else None
        is_steady = all(joins.alike(e, frame.scope.slots.get(name)) for name, e in before.items())
        found = _folded(items[0], items[1], length, start) if items and len(items) == 2 else None
        if filled and found and is_steady and changed == _changed(frame, start):
            state.write(filled, None, found)
            return True
    state.undo(start)
    del frame.run.events[count:]
    return False
