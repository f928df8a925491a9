"""What a generator yields. Its body runs later and in pieces, so nothing else of it is kept."""

import ast
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from substrax._analysis.domain import dims, pytrees, sizes
from substrax._analysis.domain.dims import VARIADIC, Dim
from substrax._analysis.domain.escaping import escape
from substrax._analysis.domain.quiet import Quiet
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.state import Mark
from substrax._analysis.domain.values import (
    MOST_ITEMS,
    PYTHON_NONE,
    UNKNOWN,
    Array,
    Constant,
    Container,
    Items,
    Object,
    Value,
)
from substrax._analysis.interpreter.frame import Frame, Place, Unreachable
from substrax._analysis.interpreter.scope import Scope
from substrax._analysis.libraries.python import iteration, sequences


class _Yield(NamedTuple):
    value: Value
    is_sure: bool
    """No undecided condition lies on the way to it."""
    is_single: bool
    """It stands for one item, and not for those of many turns."""


class _Yielding(NamedTuple):
    """The context in which a generator's body is run."""

    found: list[_Yield]
    guards: int
    general_turns: int


def _in_any_turn(dim: Dim, start: Mark) -> Dim:
    """An axis as any turn has it: unknown, if the generator itself has measured it."""
    is_older = isinstance(dim, Size) and all(each.born < start.time for each in dim.symbols)
    return dim if is_older else VARIADIC if isinstance(dim, dims.Variadic) else None


def _lasting(start: Mark, leaf: Value, *, is_launched: bool) -> Value:
    if not isinstance(leaf, Array):
        is_known = isinstance(leaf, Constant) or sizes.number_of(leaf) is not None
        return leaf if is_known and is_launched else UNKNOWN
    shape = tuple(_in_any_turn(each, start) for each in leaf.dims)
    return replace(leaf, dims=shape, trace=None, identity=None)


def evaluate(frame: Frame, node: ast.Yield | ast.YieldFrom) -> Value:
    value = frame.evaluate(node.value) if node.value else PYTHON_NONE
    if frame.start is not None and (yielding := frame.run.innermost(_Yielding)):
        is_one = isinstance(node, ast.Yield)
        each = value if is_one else iteration.any_item(sequences.iterated(value))
        lasting = partial(_lasting, frame.start, is_launched=frame.program.launch is not None)
        is_sure = len(frame.path.guards) == yielding.guards
        is_single = is_one and is_sure and frame.run.general_turns == yielding.general_turns
        yielding.found.append(_Yield(pytrees.mapped(lasting, each), is_sure, is_single))
    escape(frame.state, [value])
    return UNKNOWN


def _in_order(found: Sequence[_Yield]) -> Items:
    """The first and the last, which is often a short batch, are kept apart from the others."""
    given = tuple(each.value for each in found)
    if all(each.is_single for each in found) and len(found) <= MOST_ITEMS:
        return iteration.Yielded(given)
    first = given[:1] if found[0].is_sure else ()
    last = given[-1:] if found[-1].is_single else ()
    each = iteration.merged(Items(given[: len(given) - len(last)]))
    return iteration.Yielded((*first, VARIADIC, *last), each)


def items(caller: Place, run_the_body: Callable[[], object], skip: Callable[[], object]) -> Value:
    """`skip` forgets what the body may change, which a launch does only if it changes something."""
    state = caller.state
    yielding = _Yielding([], len(caller.path.guards), caller.run.general_turns)
    with caller.inside(yielding), caller.inside(Quiet.HAZARDS), state.trial():
        start = state.mark()
        with suppress(Unreachable):
            run_the_body()
        older = (cell for cell, _ in state.written(start) if cell.born < start.time)
        has_effects = any(isinstance(each, Scope | Container | Object) for each in older)
    if has_effects or not caller.program.launch:
        skip()
    if not yielding.found:
        return UNKNOWN
    if caller.program.launch:
        return _in_order(yielding.found)
    return Items((VARIADIC,), iteration.merged(Items(tuple(e.value for e in yielding.found))))
