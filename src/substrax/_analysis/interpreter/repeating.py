"""What one turn of a loop uses up, such as a key or a donated array, and the next meets again."""

import ast
from collections.abc import Callable, Hashable
from contextlib import suppress
from functools import partial
from typing import Any

from substrax._analysis.domain import values
from substrax._analysis.domain.events import Event, Spent
from substrax._analysis.domain.hazards import Hazard
from substrax._analysis.domain.paths import Repetition
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.state import Mark, Notes, Writes
from substrax._analysis.domain.streams import Stream
from substrax._analysis.domain.values import Constant, Items, Learned, Name, Object, Value
from substrax._analysis.interpreter import flows
from substrax._analysis.interpreter.frame import Frame, Unreachable
from substrax._analysis.interpreter.scope import Scope
from substrax._analysis.libraries.numerics import widths
from substrax._analysis.project import scopes
from substrax._analysis.project.changes import Changes, changes_in
from substrax._analysis.project.source import statements_in

_LEAVING = (ast.Break, ast.Return)

LONGEST_UNROLLED = 12


def _is_setting(value: Value) -> bool:
    if isinstance(value, Items):
        return any(map(_is_setting, value.items))
    return isinstance(value, Constant | Name | Object | values.Invocable | values.Dtype)


def repetition(frame: Frame, node: ast.stmt | ast.expr, series: Items | None) -> Repetition:
    """The loop as the rules see it. `series` is what a `for` runs over."""
    is_a_range = series is None or (series.each == values.INT and series.shape_of is None)
    items = () if is_a_range else values.fixed_items(series) or ()
    is_listed = bool(items) and all(isinstance(e, Size) or _is_setting(e) for e in items)
    every, (calls, guards) = values.fixed_items(series), frame.path
    length = None if every is None else len(every)
    flow, is_short = (
        partial(flows.of_the_call, node),
        length is not None and length <= LONGEST_UNROLLED,
    )
    return Repetition(len(calls), is_listed, flow, node, len(guards), length, is_short)


def lasting_test(frame: Frame, test: ast.expr) -> Hashable:
    """What is equal for two turns of a loop in which the test is sure to go the same way."""
    if not frame.run.turns:
        return None
    changes, read = changes_in(frame.source), list[Hashable]()
    for node in ast.walk(test):
        if isinstance(node, ast.Name):
            scope = frame.scope.holder(node.id)
            value = scope.slots[node.id] if scope else None
            is_bound = any(node.id in flows.bound_in(each.node) for each in frame.loops)
            if is_bound or isinstance(value, values.Container) or node.id in changes.rebound:
                return None
            # Of a parameter that is just some bool, another call may be given the other.
            read.append(id(getattr(value, "identity", None) or scope))
        elif isinstance(node, ast.Call | ast.Subscript) or _may_be_set(node, changes):
            return None
    return test, *read


def _may_be_set(node: ast.AST, changes: Changes) -> bool:
    if not isinstance(node, ast.Attribute):
        return False
    own = (each.rebound for each in changes.classes.values())
    return any(node.attr in each for each in (changes.attributes, *own))


def once_more(frame: Frame, since: Mark, turn: Callable[[], object]) -> list[Event[object]]:
    """The hazards of the turn after the one just run. It leaves nothing else behind."""
    state, events = frame.state, frame.run.events
    if not any(
        isinstance(cell, Stream | Notes) or key is Learned.DONATED
        for cell, key in state.written(since)
    ):
        return []
    growing: list[list[Any]] = [frame.returned, frame.exits]
    growing += [each for loop in frame.loops for each in (loop.breaks, loop.continues)]
    lengths, first = [len(each) for each in growing], len(events)
    before = frame.path
    with state.trial(), suppress(Unreachable):
        turn()
    for each, length in zip(growing, lengths, strict=True):
        del each[length:]
    frame.path = before
    found = [each for each in events[first:] if isinstance(each.about, Hazard | Spent)]
    del events[first:]
    return found


def used_up(frame: Frame, since: Mark) -> Writes:
    """What the code since the mark has donated of the values that were there before it."""
    writes = frame.state.outcome(since).writes.items()
    return {
        place: e
        for place, e in writes
        if place[1] is Learned.DONATED and place[0].born < since.time
    }


def with_its_sums(
    frame: Frame, loop: ast.For | ast.AsyncFor, count: int | None
) -> Callable[[], bool]:
    """Runs the body of a long loop, and after its first turn checks what that has added to."""
    is_first = True

    def run() -> bool:
        nonlocal is_first
        start, was_first, is_first = frame.state.mark(), is_first, False
        goes_on = frame.execute(loop.body)
        if goes_on and was_first:
            _check_sums(frame, loop, start, count)
        return goes_on

    return run


def _check_sums(frame: Frame, loop: ast.For | ast.AsyncFor, since: Mark, count: int | None) -> None:
    """A later turn may take another branch than the first, or leave the loop."""
    kinds = {type(each) for each in statements_in(loop.body)}
    bound, carried = scopes.bindings_in(loop.body), list[widths.Carried]()
    changing: list[Value] = []
    for (cell, key), before in frame.state.overwritten(since).items():
        after = cell.slots.get(key)
        if cell.born > since.time or before is None or after is None:
            continue
        setters = bound.get(str(key), ()) if cell is frame.scope else ()
        is_set_once = len(setters) == 1 and setters[0] in loop.body and ast.Continue not in kinds
        if isinstance(before, Size):
            changing.append(before)
        if ast.If in kinds and not is_set_once:
            continue
        if isinstance(cell, values.Dict) and isinstance(before, values.Entries):
            carried.append(widths.Carried(values.Dict(before), values.Dict(before), cell))
        elif isinstance(cell, Scope | Object):
            carried.append(widths.Carried(before, before, after))
    count = count if kinds.isdisjoint(_LEAVING) else None
    widths.check_loop(frame.at(loop), carried, count, changing)
