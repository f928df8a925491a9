"""What one turn of a loop uses up, such as a key or a donated array, and the next meets again."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from substrax._analysis.domain import values
from substrax._analysis.domain.events import Event, Spent
from substrax._analysis.domain.hazards import Hazard, Over
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.state import Mark, Writes
from substrax._analysis.domain.values import Constant, Items, Learned, Name, Object, Value
from substrax._analysis.interpreter.frame import Frame, Unreachable

_USING_UP = (Learned.CONSUMED, Learned.DONATED)


def _is_setting(value: Value) -> bool:
    if isinstance(value, Items):
        return any(map(_is_setting, value.items))
    return isinstance(value, Constant | Name | Object | values.Callable | values.Dtype)


def kind_of(row: Items) -> Over:
    """What a loop over these is for."""
    if row.each == values.INT and row.shape_of is None:
        return Over.COUNT
    items = values.fixed_items(row) or ()
    is_listed = all(isinstance(each, Size) or _is_setting(each) for each in items)
    return Over.SETTINGS if items and is_listed else Over.DATA


def once_more(frame: Frame, since: Mark, turn: Callable[[], object]) -> list[Event[object]]:
    """The hazards of the turn after the one just run. It leaves nothing else behind."""
    state, events = frame.state, frame.run.events
    if not any(key in _USING_UP for _, key in state.written(since)):
        return []
    growing: list[list[Any]] = [frame.returned, frame.exits]
    growing += [each for loop in frame.loops for each in (loop.breaks, loop.continues)]
    lengths, first = [len(each) for each in growing], len(events)
    before = frame.conditions, frame.flags, frame.jumps
    with state.trial(), suppress(Unreachable):
        turn()
    for each, length in zip(growing, lengths, strict=True):
        del each[length:]
    frame.conditions, frame.flags, frame.jumps = before
    found = [each for each in events[first:] if isinstance(each.about, Hazard | Spent)]
    del events[first:]
    return found


def used_up(frame: Frame, since: Mark) -> Writes:
    """What the code since the mark has used up of the values that were there before it."""
    writes = frame.state.outcome(since).writes.items()
    return {place: e for place, e in writes if place[1] in _USING_UP and place[0].born < since.time}
