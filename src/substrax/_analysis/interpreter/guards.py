"""An `assert`, or a test before a `raise`."""

import ast

from substrax._analysis.domain import dims, learning, provenance, values
from substrax._analysis.domain.mismatch import Mismatch
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.values import Value
from substrax._analysis.interpreter import branching
from substrax._analysis.interpreter.frame import Frame

_LONGEST_TEST = 80


def _reads_a_shape(frame: Frame, test: ast.expr) -> bool:
    """Other integers may count calls, which jax makes fewer of than are followed."""
    return any(
        (isinstance(each, ast.Attribute) and each.attr in ("shape", "ndim"))
        or (isinstance(each, ast.Name) and each.id in frame.axes)
        for each in ast.walk(test)
    )


def _sizes(value: Value) -> list[Size]:
    return [each for each in values.fixed_items(value) or (value,) if isinstance(each, Size)]


def _shown(value: Value) -> str:
    row = values.items_of(value)
    return dims.show(row.items) if row else str(value)


def test(frame: Frame, node: ast.expr) -> Value:
    start = frame.state.mark()
    condition = branching.test(frame, node)
    if not any(isinstance(each, ast.Eq | ast.NotEq | ast.Not) for each in ast.walk(node)):
        learning.rule_out_zero(frame.state, start)
    return condition


def note_failure(frame: Frame, test: ast.expr, statement: ast.stmt) -> None:
    """`test` has just been decided, and the way that it has gone raises."""
    if frame.compared is None or not _reads_a_shape(frame, test):
        return
    node, operands = frame.compared
    if node not in ast.walk(test) or not all(map(_sizes, operands)):
        return
    written = ast.unparse(node)
    subject = f"The test {written}" if len(written) <= _LONGEST_TEST else "This test"
    problem = f"{subject} raises, as it compares {' with '.join(map(_shown, operands))}"
    pairs = zip(_sizes(operands[0]), _sizes(operands[1]), strict=False)
    culprits = next((pair for pair in pairs if pair[0] != pair[1]), ())
    fix = "Give it the shape that it asks for, or correct the test"
    mismatch = Mismatch(problem, fix, *culprits)
    provenance.blame(mismatch, operands)
    frame.record(mismatch, test, statement if type(statement) is ast.Assert else test)
