"""Runs of code by itself, with no caller in sight, which leave no trace in the state."""

import ast
import contextlib
from collections.abc import Generator
from contextlib import contextmanager

from substrax._analysis.domain import identities, values
from substrax._analysis.domain.calls import UNKNOWN_KEYWORDS, Call, Operation
from substrax._analysis.domain.escaping import escape, forget_attributes
from substrax._analysis.domain.events import Event, Fault, Spent
from substrax._analysis.domain.hazards import Concretised, Hazard
from substrax._analysis.domain.mismatch import Mismatch
from substrax._analysis.domain.values import PYTHON_NONE, UNKNOWN, Array, Value
from substrax._analysis.interpreter import functions, instances
from substrax._analysis.interpreter.classes import Class
from substrax._analysis.interpreter.frame import Frame, Place, Run, Unreachable
from substrax._analysis.interpreter.functions import Function
from substrax._analysis.interpreter.scope import Scope
from substrax._analysis.project import scopes
from substrax._analysis.project.scopes import FunctionNode


@contextmanager
def isolated_run(frame: Frame, node: FunctionNode | ast.ClassDef) -> Generator[Run]:
    """A run that leaves no trace in the state, and that no fault of ours lets harm another."""
    run = Run(contexts=[*frame.run.quiet])
    try:
        with frame.state.trial():
            _forget_what_may_change(frame, node)
            yield run
    except Exception as error:
        frame.record(Fault(error), node)
    frame.program.recording.events += run.events


def _forget_what_may_change(frame: Frame, node: FunctionNode | ast.ClassDef) -> None:
    """Forgets what a closure reads and later code may set, as it may be called at any time."""
    closure = functions.enclosing_scope(frame)
    for name in sorted(scopes.usage_of(node).names) if closure else ():
        scope = closure
        while scope is not None and name not in scope.slots and name not in scope.last_bound:
            scope = scope.parent
        if scope is None:
            continue
        if isinstance(held := scope.slots.get(name), values.Container):
            escape(frame.state, [held])
        elif isinstance(held, values.Object):
            forget_attributes(frame.state, held, held.cls.unsettled(held))
        if scope.last_bound.get(name, 0) > node.lineno or name in scope.shared:
            frame.state.write(scope, name, UNKNOWN)


def _function_in(value: Value) -> Function | None:
    while isinstance(value, Operation) and value.holds:
        value = value.holds[0]
    return (value.wrapped or value) if isinstance(value, Function) else None


def _required(here: Place, compiled: Operation, function: Function) -> list[Value]:
    return [
        identities.identified(UNKNOWN, here.origin(f'"{name}"'))
        for index, name in enumerate(compiled.parameters or ())
        if name not in function.defaults or index < compiled.fewest_arguments
    ]


def _named(function: Function) -> dict[str, Value]:
    """What must be given by name. A `partial` may have given it, so it is not taken as traced."""
    is_needed = any(each.arg not in function.defaults for each in function.node.args.kwonlyargs)
    return {UNKNOWN_KEYWORDS: UNKNOWN} if is_needed else {}


def _hazards_of(frame: Frame, compiled: Operation, call: Call) -> list[Event[object]]:
    with frame.state.trial(), contextlib.suppress(Mismatch, Unreachable):
        call.to(compiled)
    found = [each for each in frame.run.events if isinstance(each.about, Hazard | Fault | Spent)]
    frame.run.events.clear()
    return found


def as_traced(
    home: Frame,
    compiled: Value,
    place: ast.expr,
    *,
    takes_self: bool = False,
    is_its_only_form: bool = False,
    heir: Class | None = None,
) -> None:
    """Call what `jit` has made as any caller would: with a value for each required parameter.

    `heir` is a class that inherits it as a method.
    """
    if not home.is_checking or not isinstance(compiled, Operation) or not compiled.is_compiled:
        return
    function, checked = _function_in(compiled), home.program.checked_definitions
    if function is None or compiled.parameters is None or (place in checked and not heir):
        return
    checked.add(place)
    with isolated_run(home, function.node) as run:
        frame = Frame(home.program, run, home.source, Scope(None, ()))
        given = _required(frame.at(place), compiled, function)
        if takes_self and isinstance(function.owner, Class):
            given[:1] = [instances.itself(heir or function.owner, function.name)]
        call = frame.call_at(place, f'"{function.title}"').given(given, _named(function))
        found = _hazards_of(frame, compiled, call)
        optional = {name: Array() for name, e in function.defaults.items() if e == PYTHON_NONE}
        if optional and not is_its_only_form and any(type(e.about) is Concretised for e in found):
            # What it does for None may be meant for callers of the function that is not compiled.
            with_arrays = call.given(given, {**call.keywords, **optional})
            again = {e.site.start for e in _hazards_of(frame, compiled, with_arrays)}
            found = [e for e in found if type(e.about) is not Concretised or e.site.start in again]
        run.events[:] = found
