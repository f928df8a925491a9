"""Loops and comprehensions. A short known one is unrolled, and any other run until it settles."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from functools import partial

from substrax.mypy.shapes import dims, values
from substrax.mypy.shapes.clash import Clash
from substrax.mypy.shapes.dims import GAP
from substrax.mypy.shapes.flow import assignments, expressions, statements, syntax
from substrax.mypy.shapes.flow.frame import Frame
from substrax.mypy.shapes.flow.variables import Changed
from substrax.mypy.shapes.values import Items, Value

type Comprehension = ast.ListComp | ast.GeneratorExp | ast.SetComp | ast.DictComp

_LONGEST_UNROLLED = 12
_DEEPEST_REPEATED = 3


def _to_unroll(frame: Frame, iterable: Value) -> tuple[Value, ...] | None:
    items = values.fixed_items(iterable)
    is_cheap = frame.program.fuel > 0 and frame.loops < _DEEPEST_REPEATED
    return items if items is not None and len(items) <= _LONGEST_UNROLLED and is_cheap else None


def _jumps(body: Sequence[ast.stmt]) -> bool:
    return any(isinstance(each, ast.Break | ast.Continue) for each in syntax.statements_in(body))


def for_loop(frame: Frame, node: ast.For | ast.AsyncFor) -> bool:
    iterable = expressions.evaluate(frame, node.iter)

    def turn(element: Value) -> bool:
        assignments.bind(frame, node.target, element, node.target)
        return statements.run(frame, node.body)

    items = _to_unroll(frame, iterable)
    if items is None or _jumps(node.body):
        element = values.element_of(iterable)
        return _repeat(frame, node, lambda: turn(element))
    frame.loops += 1
    goes_on = all(map(turn, items))
    frame.loops -= 1
    return goes_on and statements.run(frame, node.orelse)


def while_loop(frame: Frame, node: ast.While) -> bool:
    def turn() -> bool:
        holds = expressions.condition(frame, node.test) is not False
        return holds and statements.run(frame, node.body)

    return _repeat(frame, node, turn)


def _turn(frame: Frame, turn: Callable[[], bool], *, jumps: bool) -> Changed:
    """What one turn leaves in the variables. It is then undone."""
    variables, doubt = frame.variables, frame.doubt
    mark, returns = variables.mark(), len(frame.returned)
    was_repeating = frame.is_repeating
    frame.loops, frame.is_repeating = frame.loops + 1, True
    goes_on = turn()
    frame.loops, frame.is_repeating = frame.loops - 1, was_repeating
    seen = variables.ever_since(mark) if jumps else {}
    changed = variables.take_back(mark)
    frame.doubt = doubt + (len(frame.returned) > returns)
    return seen if jumps or not goes_on else changed


def _repeat(
    frame: Frame, node: ast.For | ast.AsyncFor | ast.While, turn: Callable[[], bool]
) -> bool:
    run_turn = partial(_turn, frame, turn, jumps=_jumps(node.body))
    variables, bound = frame.variables, syntax.bindings_in([node])
    carries = any(
        not isinstance(variables.current.get(name), values.Opaque | None) for name in bound
    )
    if not (carries and frame.loops < _DEEPEST_REPEATED and _settles(frame, run_turn)):
        new = bound.keys() - variables.current.keys()
        variables.forget(bound)
        variables.update({name: each if name in new else None for name, each in run_turn().items()})
    frame.either([lambda: statements.run(frame, node.orelse), lambda: True])
    return True


def _settles(frame: Frame, run_turn: Callable[[], Changed]) -> bool:
    """Run the first turn, and then one that stands for all, unless it changes what is known."""
    variables, start, doubt = frame.variables, len(frame.findings), frame.doubt
    first = run_turn()
    # A branch that clashes in the first turn may be there for later ones.
    sure = [f for f in frame.findings[start:] if f.doubt <= doubt and isinstance(f.about, Clash)]
    frame.findings[start:] = sure
    new = [name for name in first if name not in variables.current]
    variables.update(variables.joined([{}, first]) | dict.fromkeys(new))
    later = run_turn()
    known = variables.joined([{}, later])
    if any(
        name not in variables.current or known[name] != variables.current[name] for name in known
    ):
        del frame.findings[start + len(sure) :]
        return False
    variables.update({name: later.get(name) for name in new})
    return True


def comprehension(frame: Frame, node: Comprehension) -> Value:
    mark = frame.variables.mark()
    results: list[Value] = []
    is_exact = _generate(frame, node, node.generators, results)
    frame.variables.take_back(mark)
    if not isinstance(node, ast.ListComp | ast.GeneratorExp):
        values.forget(Items(tuple(results)))
        return None
    if is_exact and len(dims.chained(results)) == len(results):
        return values.bounded(Items(tuple(results), mutable=True))
    return values.bounded(Items((GAP,), mutable=True, each=values.join_all(results)))


def _generate(
    frame: Frame, node: Comprehension, clauses: Sequence[ast.comprehension], results: list[Value]
) -> bool:
    """Whether `results` has one value for each that the comprehension makes."""
    if not clauses:
        parts = (node.key, node.value) if isinstance(node, ast.DictComp) else (node.elt,)
        results += [expressions.evaluate(frame, part) for part in parts]
        return True
    clause, doubt = clauses[0], frame.doubt
    iterable = expressions.evaluate(frame, clause.iter)
    items = None if clause.ifs else _to_unroll(frame, iterable)
    is_exact = items is not None
    frame.loops += 1
    was_repeating, frame.is_repeating = frame.is_repeating, True
    for element in [values.element_of(iterable)] if items is None else items:
        frame.program.fuel -= 1
        assignments.bind(frame, clause.target, element, clause.target)
        for test in clause.ifs:
            expressions.evaluate(frame, test)
            frame.doubt += 1
        is_exact &= _generate(frame, node, clauses[1:], results)
    frame.loops, frame.doubt, frame.is_repeating = frame.loops - 1, doubt, was_repeating
    return is_exact
