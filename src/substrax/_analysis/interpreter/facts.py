"""Puts what is known of a value into words, at the moment when it is known."""

import ast

from substrax._analysis.domain import dims, values
from substrax._analysis.domain.events import Assigned
from substrax._analysis.domain.sizes import Module
from substrax._analysis.domain.values import Array, Unknown, Value
from substrax._analysis.interpreter.frame import Frame
from substrax._spec import dtypes


def described(subject: str, value: Value, reader: Module) -> Assigned | None:
    """None for what is known to be no array."""
    value = values.present(value)
    if not isinstance(value, Array | Unknown):
        return None
    reason = value.reason and f"{value.reason.what} {value.reason.place(reader)}"
    if isinstance(value, Unknown):
        return Assigned(subject, None, None, reason)
    shape = dims.show(value.dims)
    dtype = None if value.dtype == dtypes.ALL else dtypes.describe(value.dtype)
    return Assigned(subject, shape, dtype, reason if "?" in shape or "..." in shape else None)


def note(frame: Frame, node: ast.expr | ast.stmt, value: Value) -> None:
    if not frame.program.with_facts or frame.source is not frame.program.checked:
        return
    subject = "return" if isinstance(node, ast.Return) else ast.unparse(node)
    row = values.fixed_items(value) if isinstance(value, values.Items) else None
    parts = {f"{subject}[{i}]": each for i, each in enumerate(row[:8])} if row else {subject: value}
    for name, part in parts.items():
        if fact := described(name, part, frame.source):
            frame.note(fact, node)
