"""In a launch, the branches that a long loop takes every so many steps.

The counter is not known in the turn that stands for all. A branch is sure to be taken all the same
if its test holds for some value that the counter will have.
"""

import ast
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

from substrax._analysis.domain import sizes, values
from substrax._analysis.domain.quiet import Quiet
from substrax._analysis.domain.sizes import Size, Symbol
from substrax._analysis.interpreter import branching, flows
from substrax._analysis.interpreter.frame import Frame, Unreachable

_ENDLESS = range(sizes.LARGEST // 2)
_MOST_TRIED = 24


class Counter(NamedTuple):
    """A context in which a symbol, or a variable of a loop, has one of these values."""

    counted: Symbol | str
    steps: Sequence[int]


def _names(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def _sizes(frame: Frame, test: ast.expr) -> dict[str, Size]:
    held = ((name, frame.scope.slots.get(name)) for name in sorted(_names(test)))
    return {name: each for name, each in held if isinstance(each, Size)}


def _periodic(frame: Frame, test: ast.expr) -> Iterator[str]:
    """The loop's own whole numbers that are tested by `%`. In traced code a loop is of layers."""
    remainders = (e for e in ast.walk(test) if isinstance(e, ast.BinOp) and type(e.op) is ast.Mod)
    for name in sorted({name for each in remainders for name in _names(each.left)}):
        value = frame.scope.slots.get(name, values.UNKNOWN)
        is_bound = any(name in flows.bound_in(each.node) for each in frame.loops)
        is_open = values.is_whole(value) and sizes.number_of(value) is None
        if is_bound and is_open and not frame.run.traces:
            yield name


def _counter(frame: Frame, test: ast.expr) -> Counter | None:
    symbols = {each for size in _sizes(frame, test).values() for each in size.symbols}
    periodic = list(_periodic(frame, test))
    for each in reversed(frame.run.contexts):
        if isinstance(each, Counter) and (each.counted in symbols or each.counted in periodic):
            return each
    return Counter(periodic[0], _ENDLESS) if periodic else None


def _candidates(frame: Frame, test: ast.expr, steps: Sequence[int]) -> Sequence[int]:
    """The first and last, and those around each number that the test has."""
    if not isinstance(steps, range):
        return steps
    parts = (e for e in ast.walk(test) if isinstance(e, ast.BinOp | ast.Compare))
    written = (e.right if isinstance(e, ast.BinOp) else e.comparators[0] for e in parts)
    numbers = {sizes.number_of(frame.evaluate(each)) or 0 for each in written}
    near = (
        factor * n + shift for n in sorted(numbers) for factor in (1, 2) for shift in (-1, 0, 1)
    )
    ends = (*steps[:2], *(() if steps is _ENDLESS else steps[-1:]))
    return [each for each in dict.fromkeys((*ends, *near)) if each in steps][:_MOST_TRIED]


def _truth_at(frame: Frame, test: ast.expr, counted: Symbol | str, step: int) -> bool | None:
    number = sizes.exactly(step)
    with frame.state.trial(), suppress(Unreachable):
        for name, size in _sizes(frame, test).items():
            known = sizes.substituted(size, lambda each: number if each is counted else None)
            frame.set(name, known or size)
        if isinstance(counted, str):
            frame.set(counted, number)
        return values.truth(branching.test(frame, test))
    return None


def turns_by_outcome(frame: Frame, test: ast.expr) -> dict[bool, Counter]:
    """For each way that an undecided test is sure to go in some turn, some of those turns."""
    counter = _counter(frame, test) if frame.program.launch and frame.run.turns else None
    if counter is None:
        return {}
    count = len(frame.run.events)
    with frame.state.trial(), frame.run.inside(Quiet.EVERYTHING):
        steps = _candidates(frame, test, counter.steps)
        truths = {each: _truth_at(frame, test, counter.counted, each) for each in steps}
    del frame.run.events[count:]
    turns = {holds: [e for e in steps if truths[e] is holds] for holds in (True, False)}
    return {holds: counter._replace(steps=each) for holds, each in turns.items() if each}


@contextmanager
def narrowed(frame: Frame, counter: Counter | None) -> Generator[None]:
    if counter is None:
        yield
    else:
        with frame.run.inside(counter):
            yield
