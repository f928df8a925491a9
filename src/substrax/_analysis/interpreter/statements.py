"""Runs statements. Each tells whether the code goes on after it."""

import ast
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any

from substrax._analysis.annotations import promises
from substrax._analysis.domain import learning, values
from substrax._analysis.domain.escaping import escape
from substrax._analysis.domain.mismatch import Mismatch
from substrax._analysis.domain.quiet import Quiet
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.values import PYTHON_NONE, UNKNOWN, Name, Object, Value
from substrax._analysis.interpreter import (
    assignments,
    branching,
    calls,
    counting,
    definitions,
    exploring,
    expressions,
    facts,
    following,
    functions,
    guards,
    importing,
    loops,
    namespaces,
    raising,
    variables,
)
from substrax._analysis.interpreter.frame import STEPS_PER_STATEMENT, Catching, Frame, Unreachable
from substrax._analysis.interpreter.scope import Scope
from substrax._analysis.libraries import table
from substrax._analysis.libraries.classes import LibraryClass
from substrax._analysis.libraries.python import conditions
from substrax._analysis.project import scopes

# Past this many ways out of one call, the state after it is given up instead of joined.
_MOST_EXITS = 32


def execute(frame: Frame, body: Sequence[ast.stmt]) -> bool:
    for statement in body:
        frame.run.steps_left -= 1
        if frame.is_checking and not frame.loops:
            frame.run.steps_left = max(frame.run.steps_left, STEPS_PER_STATEMENT)
        runner = _RUNNERS.get(type(statement))
        frame.run.stop = None
        try:
            goes_on = runner is None or runner(frame, statement)
        except Unreachable:
            goes_on = False
        if not goes_on:
            frame.run.stop = frame.run.stop or frame.at(statement)
            return False
    return True


def _expression(frame: Frame, node: ast.Expr) -> bool:
    rule = partial(calls.evaluate, is_statement=True) if isinstance(node.value, ast.Call) else None
    expressions.evaluate(frame, node.value, rule)
    return True


def _return(frame: Frame, node: ast.Return) -> bool:
    value, function = frame.evaluate(node.value) if node.value else PYTHON_NONE, frame.function
    if node.value:
        exploring.as_traced(frame, value, node.value)
    if isinstance(function, functions.Function) and "return" in function.annotations:
        try:
            subject = f'The result of "{function.name}"'
            promises.check(function.annotations["return"], value, frame.bindings.copy(), subject)
        except Mismatch as mismatch:
            frame.record(mismatch, node.value or node, node)
            value = value if mismatch.rests_on else UNKNOWN
    if node.value and node.col_offset != node.value.col_offset:  # Not the body of a lambda.
        facts.note(frame, node, value)
    frame.returned.append(values.current(value))
    is_nested = frame.is_conditional or frame.loops or frame.exits
    frame.guard()
    if frame.start and is_nested and len(frame.exits) < _MOST_EXITS:
        frame.exits.append(frame.state.outcome(frame.start))
    elif frame.start and is_nested:
        frame.returned.append(UNKNOWN)
        escape(frame.state, frame.scope.slots.values())
        frame.exits[-1] = frame.state.outcome(frame.start)
    return False


def _jump(frame: Frame, node: ast.Break | ast.Continue) -> bool:
    frame.guard()
    for loop in frame.loops[-1:]:
        if isinstance(node, ast.Break):
            loop.breaks.append(frame.state.outcome(loop.start))
        else:
            loop.continues.append(frame.state.outcome(loop.turn))
    return False


def _assert(frame: Frame, node: ast.Assert) -> bool:
    condition = guards.test(frame, node.test, node, raises_if=False)
    if values.truth(condition) is False:
        raising.assertion(frame, node)
        return False
    branching.assume(frame, node.test, condition, holds=True)
    return True


def _if(frame: Frame, node: ast.If) -> bool:
    if isinstance(node.body[0], ast.Raise):
        condition = guards.test(frame, node.test, node, raises_if=True)
    else:
        condition = branching.test(frame, node.test)
    truth = values.truth(condition)
    if truth is not None:
        body = node.body if truth else node.orelse
        frame.decided.append((node.test, truth))
        goes_on = execute(frame, body)
        if body and goes_on:  # What follows is not only for the values that a test has let by.
            frame.decided.clear()
        return goes_on
    turns = counting.turns_by_outcome(frame, node.test)

    def branch(holds: bool) -> bool:
        branching.assume(frame, node.test, condition, holds=holds)
        with counting.narrowed(frame, turns.get(holds)):
            return execute(frame, node.body if holds else node.orelse)

    frame.decided.clear()
    return branching.either(
        frame,
        [partial(branch, True), partial(branch, False)],
        is_flag=branching.is_flag(condition),
        test=node.test,
        reached=[index for index, holds in enumerate((True, False)) if holds in turns],
    )


def _matches(frame: Frame, subject: Value, pattern: ast.pattern) -> bool | None:
    match pattern:
        case ast.MatchValue(value=written):
            return values.truth(
                conditions.compared(frame.state, "==", subject, frame.evaluate(written))
            )
        case ast.MatchOr(patterns=patterns):
            verdicts = [_matches(frame, subject, each) for each in patterns]
            return True if True in verdicts else None if None in verdicts else False
        case ast.MatchAs(pattern=None):
            return True
        case _:
            for each in values.fixed_items(subject) or (subject,):
                learning.note_test(frame.state, each if isinstance(each, Size) else None, None)
            return None


def _match(frame: Frame, node: ast.Match) -> bool:
    subject = frame.evaluate(node.subject)

    def case(clause: ast.match_case) -> bool:
        captured = scopes.captured_by(clause.pattern)
        if captured:
            escape(frame.state, [subject])
        variables.forget(frame, captured)
        if clause.guard:
            branching.test(frame, clause.guard)
        return execute(frame, clause.body)

    branches: list[branching.Branch] = []
    for clause in node.cases:
        verdict = _matches(frame, subject, clause.pattern)
        if isinstance(pattern := clause.pattern, ast.MatchValue) and verdict is not None:
            test = ast.copy_location(ast.Compare(node.subject, [ast.Eq()], [pattern.value]), node)
            frame.decided.append((test, verdict))
        if verdict is not False:
            branches.append(partial(case, clause))
        if verdict and not clause.guard:
            return branching.either(frame, branches) if branches[1:] else branches[0]()
    return branching.either(frame, [*branches, lambda: True])


def _may_catch_a_mismatch(caught: Value) -> bool:
    classes = values.fixed_items(caught) or (caught,)
    return any(
        isinstance(each, Name) and each.name.startswith(table.package_of(each.name).errors)
        for each in classes
    )


def _attempt(frame: Frame, body: Sequence[ast.stmt], *around: object) -> bool:
    contexts, place = frame.run.contexts, len(frame.run.contexts)
    contexts += around
    try:
        return execute(frame, body)
    finally:
        # What a library has entered in the body stays in force.
        del contexts[place : place + len(around)]


def _interrupted(frame: Frame, body: Sequence[ast.stmt]) -> None:
    """The state wherever an exception may have stopped the body."""
    for name, statements in scopes.bindings_in(body).items():
        is_import = all(isinstance(each, ast.Import | ast.ImportFrom) for each in statements)
        if name in frame.scope.slots or not is_import:
            escape(frame.state, [frame.scope.slots.get(name, UNKNOWN)])
            variables.forget(frame, [name])


def _contexts_of_a_try(frame: Frame, node: ast.Try | ast.TryStar) -> list[object]:
    """In a launch, a handler that ends by raising does not keep it from failing."""
    is_launched = frame.program.launch is not None
    handlers = [e for e in node.handlers if not (is_launched and type(e.body[-1]) is ast.Raise)]
    caught = [frame.evaluate(e.type) if e.type else Name("builtins.Exception") for e in handlers]
    if any(map(_may_catch_a_mismatch, caught)):
        return [Quiet.EVERYTHING]
    return [Catching()] if any(e != Name("builtins.KeyboardInterrupt") for e in caught) else []


def _try(frame: Frame, node: ast.Try | ast.TryStar) -> bool:
    around = _contexts_of_a_try(frame, node)

    def attempt() -> bool:
        if node.handlers:  # It is what happens unless something goes wrong.
            *outer, own = frame.path.guards
            frame.path = frame.path._replace(guards=(*outer, own._replace(is_flag=False)))
        return _attempt(frame, node.body, *around) and execute(frame, node.orelse)

    def handle(handler: ast.ExceptHandler) -> bool:
        rebound = scopes.bindings_in(handler.body)
        _interrupted(frame, [e for e in node.body if not _binds_only(e, rebound)])
        variables.forget(frame, [handler.name] if handler.name else [])
        return execute(frame, handler.body)

    handlers = [partial(handle, each) for each in node.handlers]
    reached = [0] if frame.program.launch else []
    goes_on = (
        branching.either(frame, [attempt, *handlers], reached=reached) if handlers else attempt()
    )
    frame.decided.clear()
    if not goes_on and node.finalbody:
        _interrupted(frame, node.body)
    return execute(frame, node.finalbody) and goes_on


def _binds_only(statement: ast.stmt, names: dict[str, list[ast.stmt]]) -> bool:
    """Whether it is one assignment of these names, which sets nothing if it fails."""
    return (
        isinstance(statement, ast.Assign) and scopes.bindings_in([statement]).keys() <= names.keys()
    )


def _expects_an_error(frame: Frame, manager: ast.expr) -> bool:
    """Whether it is given an error's class, as `pytest.raises` and `suppress` are."""
    given = manager.args[:2] if isinstance(manager, ast.Call) else []
    names = [each for each in given if isinstance(each, ast.Name | ast.Attribute | ast.Tuple)]
    classes = [e for each in map(frame.evaluate, names) for e in values.fixed_items(each) or [each]]
    return any(_is_an_exception(each) for each in classes)


def _is_an_exception(value: Value) -> bool:
    if isinstance(value, Name):
        return value.name in namespaces.EXCEPTIONS or _may_catch_a_mismatch(value)
    return any(map(_is_an_exception, getattr(value, "bases", ())))


def _with(frame: Frame, node: ast.With | ast.AsyncWith) -> bool:
    with frame.run.inside(None), ExitStack() as exits:
        return _run_managed(frame, node, exits)


def _entered(frame: Frame, node: ast.expr, exits: ExitStack) -> Value:
    manager = frame.evaluate(node)
    if isinstance(manager, Object) and isinstance(manager.cls, LibraryClass):
        here = frame.at(node)
        if "__exit__" in manager.cls.methods:
            exits.callback(here.call('"with"').to, here.attribute(manager, "__exit__"))
        return here.call('"with"').to(here.attribute(manager, "__enter__"))
    if isinstance(manager, Object):  # Its `__enter__` is not followed.
        following.skip(frame.at(node), manager, frame.call_at(node, '"with"'))
    return UNKNOWN


def _run_managed(frame: Frame, node: ast.With | ast.AsyncWith, exits: ExitStack) -> bool:
    is_expected = False
    for item in node.items:
        entered = _entered(frame, item.context_expr, exits)
        is_expected |= _expects_an_error(frame, item.context_expr)
        if item.optional_vars:
            assignments.bind(frame, item.optional_vars, entered, item.optional_vars)
    if not is_expected:
        return execute(frame, node.body)
    branching.either(frame, [partial(_attempt, frame, node.body, Quiet.EVERYTHING), lambda: True])
    _interrupted(frame, node.body)
    return True


def _definition(frame: Frame, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> bool:
    if isinstance(node, ast.ClassDef):
        variables.write(frame, node.name, definitions.class_(frame, node))
    else:
        variables.write(frame, node.name, definitions.function(frame, node))
    return True


def _alias(frame: Frame, node: ast.TypeAlias) -> bool:
    outer = frame.scope
    frame.scope = Scope(outer, (), {getattr(e, "name", ""): UNKNOWN for e in node.type_params})
    try:
        value = functions.annotation(frame, node.value)
    finally:
        frame.scope = outer
    variables.write(frame, node.name.id, value)
    return True


def _declare(frame: Frame, node: ast.Global | ast.Nonlocal) -> bool:
    if frame.function:
        frame.scope.foreign.update(dict.fromkeys(node.names, node))
    return True


_RUNNERS: dict[type[ast.stmt], Callable[[Frame, Any], bool]] = {
    ast.Expr: _expression,
    ast.Return: _return,
    ast.Raise: raising.statement,
    ast.Assert: _assert,
    ast.If: _if,
    ast.Match: _match,
    ast.TypeAlias: _alias,
    ast.Assign: assignments.assign,
    ast.AnnAssign: assignments.annotate,
    ast.AugAssign: assignments.augment,
    ast.Delete: assignments.delete,
    ast.While: loops.while_loop,
    **dict.fromkeys((ast.For, ast.AsyncFor), loops.for_loop),
    **dict.fromkeys((ast.Break, ast.Continue), _jump),
    **dict.fromkeys((ast.Try, ast.TryStar), _try),
    **dict.fromkeys((ast.With, ast.AsyncWith), _with),
    **dict.fromkeys((ast.Import, ast.ImportFrom), importing.statement),
    **dict.fromkeys((ast.Global, ast.Nonlocal), _declare),
    **dict.fromkeys(scopes.DEFINITIONS, _definition),
}
