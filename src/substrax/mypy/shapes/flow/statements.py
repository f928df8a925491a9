"""Runs statements. Each tells whether the code goes on after it."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from substrax.mypy.shapes import comparing, values
from substrax.mypy.shapes.clash import Clash
from substrax.mypy.shapes.flow import (
    annotated,
    assignments,
    classes,
    expressions,
    functions,
    loops,
    syntax,
)
from substrax.mypy.shapes.flow.frame import Frame
from substrax.mypy.shapes.values import Name, Value

_EXPECTS_AN_ERROR = re.compile(r"raises|suppress", re.IGNORECASE)
_CATCHES_A_CLASH = re.compile(r"\b((Base)?Exception|(Type|Value|Index|Axis|Validation)Error)\b")


def run(frame: Frame, body: Sequence[ast.stmt]) -> bool:
    for statement in body:
        frame.program.fuel -= 1
        runner = _RUNNERS.get(type(statement))
        if runner is not None and not runner(frame, statement):
            return False
    return True


def _expression(frame: Frame, node: ast.Expr) -> bool:
    expressions.evaluate(frame, node.value)
    return True


def _return(frame: Frame, node: ast.Return) -> bool:
    value, function = expressions.evaluate(frame, node.value), frame.function
    if function is not None and isinstance(value, values.Array | values.Items):
        try:
            subject = f'The result of "{function.name}"'
            annotated.check(function.annotations["return"], value, frame.bindings.copy(), subject)
        except Clash as clash:
            frame.report(node.value or node, clash, node)
            value = None
    frame.returned.append(value)
    return _jump(frame, node)


def _jump(frame: Frame, _: ast.stmt) -> bool:
    # What follows the branch that this ends runs only if that branch is not taken.
    frame.doubt += 1
    return False


def _raise(frame: Frame, node: ast.Raise) -> bool:
    expressions.evaluate(frame, node.exc)
    return False


def _assert(frame: Frame, node: ast.Assert) -> bool:
    return expressions.condition(frame, node.test) is not False


def _if(frame: Frame, node: ast.If) -> bool:
    truth = expressions.condition(frame, node.test)
    if truth is not None:
        return run(frame, node.body if truth else node.orelse)
    return frame.either([partial(run, frame, node.body), partial(run, frame, node.orelse)])


def _match(frame: Frame, node: ast.Match) -> bool:
    comparing.note_comparison([None, *values.sizes_in(expressions.evaluate(frame, node.subject))])

    def case(clause: ast.match_case) -> bool:
        frame.variables.forget(syntax.captured_by(clause.pattern))
        expressions.evaluate(frame, clause.guard)
        return run(frame, clause.body)

    return frame.either([*(partial(case, clause) for clause in node.cases), lambda: True])


def _try(frame: Frame, node: ast.Try | ast.TryStar) -> bool:
    caught = (ast.unparse(each.type) if each.type else "Exception" for each in node.handlers)
    is_expected = any(map(_CATCHES_A_CLASH.search, caught))
    mark = frame.variables.mark()
    seen: dict[str, Value] = {}

    def attempt() -> bool:
        goes_on = _attempt(frame, node.body, is_expected=is_expected)
        seen.update(frame.variables.ever_since(mark))
        return goes_on and run(frame, node.orelse)

    def handle(handler: ast.ExceptHandler) -> bool:
        frame.variables.update(frame.variables.joined([{}, seen]))
        frame.variables.forget([handler.name] if handler.name else [])
        return run(frame, handler.body)

    handlers = [partial(handle, each) for each in node.handlers]
    goes_on = frame.either([attempt, *handlers]) if handlers else attempt()
    if not goes_on:
        frame.variables.forget(seen)
    return run(frame, node.finalbody) and goes_on


def _attempt(frame: Frame, body: Sequence[ast.stmt], *, is_expected: bool) -> bool:
    start = len(frame.findings)
    goes_on = run(frame, body)
    if is_expected:
        frame.findings[start:] = [
            f for f in frame.findings[start:] if not isinstance(f.about, Clash)
        ]
    return goes_on


def _with(frame: Frame, node: ast.With | ast.AsyncWith) -> bool:
    is_expected = False
    for item in node.items:
        expressions.evaluate(frame, item.context_expr)
        is_expected |= bool(_EXPECTS_AN_ERROR.search(syntax.last_name(item.context_expr)))
        if item.optional_vars:
            assignments.bind(frame, item.optional_vars, None, item.optional_vars)
    if not is_expected:
        return run(frame, node.body)
    frame.either([partial(_attempt, frame, node.body, is_expected=True), lambda: True])
    frame.variables.forget(syntax.bindings_in(node.body))
    return True


def imported(frame: Frame, node: ast.Import | ast.ImportFrom, name: str) -> Value:
    alias = next(a for a in node.names if (a.asname or a.name.partition(".")[0]) == name)
    if isinstance(node, ast.Import):
        return Name(alias.name if alias.asname else name)
    return frame.program.attribute(frame.source.imported_module(node), alias.name)


def _import(frame: Frame, node: ast.Import | ast.ImportFrom) -> bool:
    for name in syntax.bindings_in([node]).keys() - {"*"}:
        if not _is_settled(frame, node, name):
            frame.variables.set(name, imported(frame, node, name))
    return True


def _is_settled(frame: Frame, node: ast.stmt, name: str) -> bool:
    """Whether the module or class being checked will give this very value when asked."""
    return (
        frame.depth == 0 and frame.namespace is not None and frame.namespace.binding(name) is node
    )


def _function(frame: Frame, node: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    frame.variables.set(node.name, functions.define(frame, node))
    return True


def _class(frame: Frame, node: ast.ClassDef) -> bool:
    known = (
        frame.namespace.get(node.name)
        if frame.namespace and _is_settled(frame, node, node.name)
        else None
    )
    cls = known if isinstance(known, classes.Class) else classes.define(frame, node)
    frame.variables.set(node.name, cls)
    if frame.depth == 0:
        classes.check_body(frame, cls)
    return True


def _alias(frame: Frame, node: ast.TypeAlias) -> bool:
    mark = frame.variables.mark()
    frame.variables.forget(getattr(each, "name", "") for each in node.type_params)
    value = annotated.read(frame, node.value)
    frame.variables.take_back(mark)
    frame.variables.set(node.name.id, value)
    return True


_RUNNERS: dict[type[ast.stmt], Callable[[Frame, Any], bool]] = {
    ast.Expr: _expression,
    ast.Return: _return,
    ast.Raise: _raise,
    ast.Assert: _assert,
    ast.If: _if,
    ast.Match: _match,
    ast.ClassDef: _class,
    ast.TypeAlias: _alias,
    ast.Assign: lambda frame, node: assignments.assign(frame, node),
    ast.AnnAssign: lambda frame, node: assignments.annotate(frame, node),
    ast.AugAssign: lambda frame, node: assignments.augment(frame, node),
    ast.Delete: lambda frame, node: assignments.delete(frame, node),
    ast.While: lambda frame, node: loops.while_loop(frame, node),
    **dict.fromkeys((ast.For, ast.AsyncFor), lambda frame, node: loops.for_loop(frame, node)),
    **dict.fromkeys((ast.Break, ast.Continue), _jump),
    **dict.fromkeys((ast.Try, ast.TryStar), _try),
    **dict.fromkeys((ast.With, ast.AsyncWith), _with),
    **dict.fromkeys((ast.Import, ast.ImportFrom), _import),
    **dict.fromkeys((ast.FunctionDef, ast.AsyncFunctionDef), _function),
}
