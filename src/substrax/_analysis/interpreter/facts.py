"""Puts what is known of a value into words, at the moment when it is known."""

import ast
from collections.abc import Sequence
from dataclasses import replace

from substrax._analysis.domain import dims, joins, values
from substrax._analysis.domain.events import Assigned
from substrax._analysis.domain.places import Module
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.values import Array, Object, Unknown, Value
from substrax._analysis.finding import Role
from substrax._analysis.interpreter.classes import Class
from substrax._analysis.interpreter.frame import Detail, Frame
from substrax._analysis.libraries import precision
from substrax._analysis.libraries.classes import LibraryClass
from substrax._analysis.libraries.traits import Trait
from substrax._spec import dtypes


def described(subject: str, value: Value, reader: Module) -> Assigned | None:
    """A value in words. None for what is known to be no array."""
    value = joins.present(value)
    if not isinstance(value, Array | Unknown):
        return None
    reason = value.reason and f"{value.reason.what} {value.reason.place(reader)}"
    if isinstance(value, Unknown):
        return Assigned(subject, None, None, reason)
    shape = dims.show(value.dims)
    dtype = None if value.dtype == dtypes.ALL else dtypes.describe(value.dtype)
    return Assigned(subject, shape, dtype, reason if "?" in shape or "..." in shape else None)


def _in_one_dtype(frame: Frame, node: ast.expr | ast.stmt, value: Value) -> Value:
    """An array that may be weakly typed keeps both widths, of which a launch knows the one."""
    if not isinstance(value, Array) or value.library is not values.Library.JAX:
        return value
    return replace(value, dtype=precision.shown(value.dtype, frame.call_at(node, "")))


def note(frame: Frame, node: ast.expr | ast.stmt, value: Value) -> None:
    if not frame.program.detail or not frame.program.shows(frame.source):
        return
    subject = "return" if isinstance(node, ast.Return) else ast.unparse(node)
    series = values.fixed_items(value) if isinstance(value, values.Items) else None
    parts = (
        {f"{subject}[{i}]": each for i, each in enumerate(series[:8])}
        if series
        else {subject: value}
    )
    for name, part in parts.items():
        if fact := described(name, _in_one_dtype(frame, node, part), frame.source):
            is_part = series or isinstance(node, ast.Return)
            frame.record(fact._replace(role=Role.PART) if is_part else fact, node)
    if (
        frame.program.detail is Detail.USES
        and isinstance(value, Object)
        and isinstance(node, ast.expr)
    ):
        note_use(frame, node, value)


def count_an_operation(frame: Frame, node: ast.expr, result: Array | Unknown) -> None:
    operations = frame.program.recording.operations
    if not frame.program.shows(frame.source) or operations.get(node, frame) is None:
        return
    if isinstance(result, Array) and dims.is_spelled_out(result.dims):
        operations[node] = None
    elif node not in operations:
        operations[node] = result.reason or frame.origin("an array of unknown shape", node)


def _setting(name: str, value: Value) -> str | None:
    if isinstance(value, Size):
        return f"{name}={value}"
    array = joins.present(value)
    return (
        f"{name}: {dims.show(array.dims)}"
        if isinstance(array, Array) and array.dims != dims.UNKNOWN
        else None
    )


def _layer(value: Value) -> str | None:
    """A layer in words: its sizes, and the shapes of its own weights."""
    if not isinstance(value, Object) or not isinstance(value.cls, Class | LibraryClass):
        return None
    if not value.cls.has(Trait.MODEL):
        return None
    name = value.cls.name if isinstance(value.cls, Class) else value.origin.what.partition("(")[0]
    known = (_setting(*each) for each in value.slots.items() if not each[0].startswith("_"))
    return f"{name}({', '.join(filter(None, known))})"


def note_use(frame: Frame, node: ast.expr | ast.arg, value: Value) -> None:
    """Records what an editor's hover shows."""
    if not frame.program.shows(frame.source):
        return
    subject = node.arg if isinstance(node, ast.arg) else ast.unparse(node)
    layer = _layer(value)
    fact = (
        Assigned(subject, None, None, None, layer=layer)
        if layer
        else described(subject, value, frame.source)
    )
    if fact:
        frame.record(fact._replace(role=Role.USED), node)


def note_parameters(frame: Frame, parameters: Sequence[ast.arg]) -> None:
    for each in parameters if frame.program.detail is Detail.USES else ():
        note_use(frame, each, frame.scope.slots.get(each.arg, values.PYTHON_NONE))
