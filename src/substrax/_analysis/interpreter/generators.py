"""What a generator yields. Its body runs later and in pieces, so nothing else of it is kept."""

import ast
from collections.abc import Callable
from contextlib import suppress
from functools import partial, reduce
from typing import NamedTuple

from substrax._analysis.domain import dims, joins, pytrees
from substrax._analysis.domain.dims import VARIADIC, Dim
from substrax._analysis.domain.escaping import escape
from substrax._analysis.domain.quiet import Quiet
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.state import Mark
from substrax._analysis.domain.values import PYTHON_NONE, UNKNOWN, Array, Items, Value
from substrax._analysis.interpreter.frame import Frame, Place, Unreachable
from substrax._analysis.libraries.python import sequences


class _Yielded(NamedTuple):
    """The context in which a generator's body is run."""

    values: list[Value]


def _in_any_turn(dim: Dim, start: Mark) -> Dim:
    """An axis as any turn has it: unknown, if the generator itself has measured it."""
    is_older = isinstance(dim, Size) and all(each.born < start.time for each in dim.symbols)
    return dim if is_older else VARIADIC if isinstance(dim, dims.Variadic) else None


def _lasting(start: Mark, leaf: Value) -> Value:
    if not isinstance(leaf, Array):
        return UNKNOWN
    shape = tuple(_in_any_turn(each, start) for each in leaf.dims)
    return Array(shape, leaf.dtype, leaf.library, reason=leaf.reason)


def evaluate(frame: Frame, node: ast.Yield | ast.YieldFrom) -> Value:
    value = frame.evaluate(node.value) if node.value else PYTHON_NONE
    if frame.start is not None and (yielded := frame.run.innermost(_Yielded)):
        each = value if isinstance(node, ast.Yield) else joins.element_of(sequences.iterated(value))
        yielded.values.append(pytrees.mapped(partial(_lasting, frame.start), each))
    escape(frame.state, [value])
    return UNKNOWN


def _joined(a: Value, b: Value) -> Value:
    """Two trees joined leaf by leaf, as two dictionaries would be taken for two objects."""
    differences: list[Value] = []

    def differ(*_: Value) -> None:
        differences.append(a)

    tree = pytrees.mapped(joins.join, a, b, on_difference=differ, on_incomplete=differ)
    return UNKNOWN if differences else tree


def items(caller: Place, run_the_body: Callable[[], object]) -> Value:
    yielded: list[Value] = []
    with caller.inside(_Yielded(yielded)), caller.inside(Quiet.HAZARDS):  # noqa: SIM117
        with caller.state.trial(), suppress(Unreachable):
            run_the_body()
    return Items((VARIADIC,), reduce(_joined, yielded)) if yielded else UNKNOWN
