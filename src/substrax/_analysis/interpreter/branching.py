"""Runs both ways of a condition that cannot be decided, and joins them."""

import ast
from collections.abc import Callable, Sequence

from substrax._analysis.domain import joins, provenance, values
from substrax._analysis.domain.mismatch import Mismatch
from substrax._analysis.domain.state import Outcome
from substrax._analysis.domain.values import BOOL, PYTHON_NONE, Condition, OneOf, Value
from substrax._analysis.interpreter import repeating
from substrax._analysis.interpreter.frame import Frame, Reached, Unreachable
from substrax._analysis.libraries import table
from substrax._analysis.libraries.python import conditions

type Branch = Callable[[], bool]


def either(
    frame: Frame,
    branches: Sequence[Branch],
    *,
    is_flag: bool = True,
    test: ast.expr | None = None,
    reached: Sequence[int] = (),
) -> bool:
    """Run each, and keep what is sure after those that go on. False if none does.

    `reached` are the places of those that a launch is sure to take at some time.
    """
    state, outcomes = frame.state, list[Outcome]()
    mark, before, has_jumped = state.mark(), frame.path, False
    tested, is_reached = test and repeating.lasting_test(frame, test), False
    for index, branch in enumerate(branches):
        frame.guard(Reached() if index in reached else tested and (tested, index), is_flag=is_flag)
        start = state.mark()
        try:
            goes_on = branch()
        except Unreachable:
            goes_on = False
        except BaseException:
            state.undo(start)
            raise
        finally:
            has_jumped |= len(frame.path.guards) > len(before.guards) + 1
            inner = frame.path.guards[len(before.guards) :]
            frame.path = before
        outcome = state.take_back(start)
        if goes_on:
            outcomes.append(outcome)
            is_reached |= all(isinstance(each.outcome, Reached) for each in inner)
    if has_jumped:  # What follows runs only if the branch that returns or jumps is not taken.
        frame.guard(Reached() if is_reached else tested and (tested, "after"), is_flag=is_flag)
    state.join(mark, outcomes)
    return bool(outcomes)


def any_of(frame: Frame, makers: Sequence[Callable[[], Value]], *, is_flag: bool = True) -> Value:
    """The value that one or another of them gives."""
    results: list[Value] = []

    def branch(make: Callable[[], Value]) -> Branch:
        def run() -> bool:
            results.append(values.current(make()))
            return True

        return run

    either(frame, [branch(each) for each in makers], is_flag=is_flag)
    return joins.join_all(results)


def as_condition(frame: Frame, value: Value, node: ast.expr) -> Value:
    if frame.run.traces:
        here = frame.at(node)
        for hook in table.hooks(here):
            hook.on_condition(here, value)
    try:
        return conditions.tested(frame.state, value)
    except Mismatch as mismatch:
        frame.record(provenance.blamed(mismatch, [value]), node)
        return BOOL


def test(frame: Frame, node: ast.expr) -> Value:
    if isinstance(node, ast.BoolOp):
        return _test_in_turn(frame, node.values, is_all=isinstance(node.op, ast.And))
    return as_condition(frame, frame.evaluate(node), node)


def _test_in_turn(frame: Frame, nodes: Sequence[ast.expr], *, is_all: bool) -> Value:
    """An `and` or an `or`, whose operands are tested until one settles it."""
    results: list[Value] = []
    before = frame.path
    for node in nodes:
        results.append(test(frame, node))
        truth = values.truth(results[-1])
        if truth is not None and truth != is_all:
            break
        if truth is None:
            frame.guard()
    frame.path = before
    return conditions.both(results) if is_all else conditions.either(results)


def is_flag(condition: Value) -> bool:
    return not (isinstance(condition, Condition) and condition.tests_presence)


def assume(frame: Frame, node: ast.expr, condition: Value, *, holds: bool) -> None:
    conditions.assume(frame.state, condition, holds=holds)
    _narrow(frame, node, holds=holds)


def _narrow(frame: Frame, node: ast.expr, *, holds: bool) -> None:
    """Narrows an optional variable that is tested against `None`."""
    match node:
        case ast.UnaryOp(op=ast.Not()):
            _narrow(frame, node.operand, holds=not holds)
        case ast.BoolOp() if isinstance(node.op, ast.And) == holds:
            for each in node.values:
                _narrow(frame, each, holds=holds)
        case ast.Compare(ast.Name(id=name), [ast.Is() | ast.IsNot() as op], [ast.Constant(None)]):
            value = frame.scope.slots.get(name)
            if isinstance(value, OneOf) and PYTHON_NONE in value.options:
                others = [each for each in value.options if each != PYTHON_NONE]
                is_none = isinstance(op, ast.Is) == holds
                frame.set(name, PYTHON_NONE if is_none else joins.join_all(others))
        case _:
            pass
