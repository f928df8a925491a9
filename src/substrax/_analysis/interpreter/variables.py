"""Finds the scope that a name belongs to, to read or to set it."""

import ast
from collections.abc import Iterable

from substrax._analysis.domain import identities, values
from substrax._analysis.domain.escaping import escape
from substrax._analysis.domain.values import UNKNOWN, Unknown, Value
from substrax._analysis.interpreter.frame import Frame
from substrax._analysis.interpreter.scope import Scope
from substrax._analysis.libraries import effects, table
from substrax._analysis.project.changes import changes_in
from substrax._analysis.project.source import Source


def _script(frame: Frame) -> Scope | None:
    """The variables of the frame's module, if its own statements are run."""
    if frame.program.launch:
        return frame.program.launched.get(frame.source)
    return frame.run.script if frame.source is frame.program.checked else None


def read(frame: Frame, node: ast.Name) -> Value:
    name, scope = node.id, frame.scope.holder(node.id)
    if scope is not frame.scope and frame.owner and frame.namespace:  # noqa: SIM102
        if name in frame.namespace.bindings and frame.namespace.is_ready(name):
            return frame.namespace.get(name)
    if scope is None and (script := _script(frame)) and name in script.slots:
        scope = script
    if scope is None:
        found = frame.program.modules.global_name(frame.source, name)
        if isinstance(found, values.Name) and (variable := table.variable(found.name)):
            found = variable.read(frame.call_at(node, f'"{name}"'))
        if found is not None and not isinstance(found, Unknown | values.Array):
            return found
        return identities.identified(found or UNKNOWN, frame.origin(f'"{name}"', node))
    value: Value = scope.slots[name]
    if isinstance(value, Unknown | values.Array) and value.identity is None:
        # A join has made it, and from here on it is one value.
        value = identities.identified(value, frame.origin(f'the several values of "{name}"', node))
        frame.state.write(scope, name, value)
        note_name(value, name)
    return values.current(value)


def note_name(value: Value, variable: str, *, renames: bool = True) -> None:
    """Labels a value for messages. Inside a call it keeps the name that the caller gave it."""
    identity = value.identity if isinstance(value, Unknown | values.Array) else None
    if identity and (renames or not identities.variable_of(identity)):
        identity.variable = variable


def _home(frame: Frame, name: str) -> Scope | None:
    """The scope that an assignment sets. None for that of a module which is not being run."""
    declaration = frame.scope.foreign.get(name)
    if declaration is None:
        return frame.scope
    if isinstance(declaration, ast.Global):
        return _script(frame)
    return frame.scope.parent and frame.scope.parent.holder(name)


def write(frame: Frame, name: str, value: Value) -> None:
    if scope := _home(frame, name):
        frame.state.write(scope, name, value)
    else:
        escape(frame.state, [value])


def assign(frame: Frame, name: str, value: Value, target: ast.expr) -> None:
    """Writes a value that may be traced, and may so outlive its transform."""
    declaration = frame.scope.foreign.get(name)
    holder = _home(frame, name) if isinstance(declaration, ast.Nonlocal) else None
    if holder or isinstance(declaration, ast.Global):
        note_counted(frame, target)
        effects.note_store(frame.at(target), holder, value, f'the variable "{name}"')
    write(frame, name, value)


def note_counted(frame: Frame, target: ast.expr) -> None:
    """Traced code changes a variable, attribute or item that outlives the call."""
    is_local = isinstance(target, ast.Name) and frame.scope.slots.get(target.id) is not None
    if frame.run.traces and not is_local:
        parts = list(ast.walk(target))
        names = (getattr(each, "attr", None) or getattr(each, "id", "") for each in parts)
        keys = (str(each.value) for each in parts if isinstance(each, ast.Constant))
        frame.program.traced_counters.update(names, keys)


def forget(frame: Frame, names: Iterable[str]) -> None:
    for name in names:
        write(frame, name, UNKNOWN)


def forget_globals(frame: Frame) -> None:
    """Forgets the modules' variables that a function which is not followed may have changed."""
    if frame.program.launch:
        for source, scope in list(frame.program.launched.items()):
            forget_globals_of(frame, source, scope)
    elif frame.run.script is not None:
        forget_globals_of(frame, frame.program.checked, frame.run.script)


def forget_globals_of(frame: Frame, source: Source, scope: Scope) -> None:
    changes, names = changes_in(source), scope.slots.keys()
    if changes.mutated_by_functions:
        escape(frame.state, [scope.slots[each] for each in changes.mutated_by_functions & names])
    for name in changes.rebound & names:
        frame.state.write(scope, name, UNKNOWN)
