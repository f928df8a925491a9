"""An `assert`, or a test before a `raise`."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass

from substrax._analysis.domain import dims, learning, provenance, values
from substrax._analysis.domain.mismatch import Mismatch
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.values import Value
from substrax._analysis.interpreter import branching, raising
from substrax._analysis.interpreter.frame import Frame, Unreachable

_LONGEST_TEST = 80


def _reads_a_shape(frame: Frame, test: ast.expr) -> bool:
    """Whether it tests a shape. Other integers may count calls, of which jax makes fewer."""
    return any(
        (isinstance(each, ast.Attribute) and each.attr in ("shape", "ndim"))
        or (isinstance(each, ast.Name) and each.id in frame.scope.axes)
        for each in ast.walk(test)
    )


def _sizes(value: Value) -> list[Size]:
    return [each for each in values.fixed_items(value) or (value,) if isinstance(each, Size)]


def _shown(value: Value) -> str:
    series = values.items_of(value)
    return dims.show(series.items) if series else str(value)


@dataclass
class _Decided:
    """The context of a guard's test, with the last of its comparisons that was decided."""

    test: ast.expr
    last: tuple[ast.Compare, Sequence[Value]] | None = None


def note_decided(frame: Frame, node: ast.Compare, operands: Sequence[Value]) -> None:
    decided = frame.run.innermost(_Decided)
    if decided and decided.test.lineno <= node.lineno and node in ast.walk(decided.test):
        decided.last = node, operands


def test(frame: Frame, node: ast.expr, statement: ast.stmt, *, raises_if: bool) -> Value:
    """The condition. If it is sure to raise on a shape, that is recorded and ends the path.

    One that refuses a default which is yet to be replaced is not decided.
    """
    start, decided = frame.state.mark(), _Decided(node)
    with frame.run.inside(decided):
        condition = branching.test(frame, node)
    if not any(isinstance(each, ast.Eq | ast.NotEq | ast.Not) for each in ast.walk(node)):
        learning.rule_out_zero(frame.state, start)
    if values.truth(condition) is not raises_if:
        return condition
    if decided.last and _reads_a_shape(frame, node) and all(map(_sizes, decided.last[1])):
        _note_failure(frame, node, statement, *decided.last)
        raise Unreachable
    if frame.program.launch and raising.awaits_a_value(frame, node, holds=raises_if):
        return values.BOOL
    return condition


def _note_failure(
    frame: Frame, test: ast.expr, statement: ast.stmt, node: ast.Compare, operands: Sequence[Value]
) -> None:
    written = ast.unparse(node)
    subject = f"The test {written}" if len(written) <= _LONGEST_TEST else "This test"
    problem = f"{subject} raises, as it compares {' with '.join(map(_shown, operands))}"
    pairs = zip(_sizes(operands[0]), _sizes(operands[1]), strict=False)
    culprits = next((pair for pair in pairs if pair[0] != pair[1]), ())
    fix = "Give it the shape that it asks for, or correct the test"
    mismatch = provenance.blamed(Mismatch(problem, fix, *culprits), operands)
    frame.record(mismatch, test, statement if type(statement) is ast.Assert else test)
