"""Hands a call to the rule, the function or the class that it is for."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from substrax.mypy.shapes import comparing, dims, values
from substrax.mypy.shapes.annotations import forms
from substrax.mypy.shapes.clash import Clash, Unsure
from substrax.mypy.shapes.flow import (
    annotated,
    classes,
    expressions,
    following,
    functions,
    instances,
    syntax,
)
from substrax.mypy.shapes.flow.frame import Frame, Node
from substrax.mypy.shapes.operations import table
from substrax.mypy.shapes.sizes import Kind, Size
from substrax.mypy.shapes.values import Array, Call, Entries, Items, Name, Opaque, Operation, Value

_CHECKS = re.compile(r"assert|check|validate|verify|ensure|expect|require", re.IGNORECASE)


@dataclass(slots=True)
class Descriptor(values.Known):
    kind: str
    function: Value


def new_call(frame: Frame, node: Node, what: str, arguments: list[Value]) -> Call:
    return Call(arguments, {}, frame.origin(what, node), partial(invoke, frame))


def evaluate(frame: Frame, node: ast.Call) -> Value:
    function = _callee(frame, node.func)
    name = syntax.last_name(node) or "a call"
    call = new_call(frame, node, f'"{name}"', [*expressions.spread(frame, node.args).items])
    for keyword in node.keywords:
        value = expressions.evaluate(frame, keyword.value)
        # A dictionary may hold more than we know of.
        call.keywords |= {keyword.arg: value} if keyword.arg else {"**": None}
    if isinstance(function, Name) and function.name in _REVEALERS and call.arguments:
        return _reveal(frame, node, call.arguments[0])
    if _CHECKS.search(name):
        given = Items(call.everything)
        comparing.note_comparison([None, *values.sizes_in(given)])
    result = invoke(frame, function, call)
    if isinstance(function, Operation) and function.input_width and _starts_plainly(node):
        _learn(frame, node.args[0], call.arguments[0], function.input_width)
    return values.stamped(result, call.origin) if isinstance(result, Array) else result


def _starts_plainly(node: ast.Call) -> bool:
    return bool(node.args) and not isinstance(node.args[0], ast.Starred)


def _callee(frame: Frame, node: ast.expr) -> Value:
    if not (isinstance(node, ast.Attribute) and node.attr == "append"):
        return expressions.evaluate(frame, node)
    row = expressions.evaluate(frame, node.value)
    if isinstance(row, Items) and row.maker is frame and frame.is_certain:
        return Operation(lambda call: values.append(row, call.arguments))
    return expressions.attribute(frame, row, node.attr)


_REVEALERS = ("builtins.reveal_type", "typing.reveal_type")


def _reveal(frame: Frame, node: ast.Call, value: Value) -> Value:
    if isinstance(value, Array):
        frame.report(node.args[0], value)
    return value


def _learn(frame: Frame, node: ast.expr, given: Value, features: Size) -> None:
    """What a layer has taken has its number of features, as a residual sum then needs."""
    array = Array() if isinstance(given, Opaque | None) else given
    if not isinstance(array, Array) or not array.dims:
        return
    shape = dims.exposed(array.dims, 0, 1)
    last = dims.size(shape[-1])
    symbol = last and last.lone_symbol
    if symbol and frame.doubt == 0 and not symbol.learned and symbol.kind in _LEARNERS:
        symbol.learned = features
    elif last is None and isinstance(node, ast.Name) and node.id in frame.variables.current:
        frame.variables.set(node.id, array.shaped((*shape[:-1], features)))


_LEARNERS = (Kind.ANY, Kind.NAMED, Kind.MEASURED)


def invoke(frame: Frame, function: Value, call: Call) -> Value:
    if isinstance(function, Operation):
        return _run(function, call)
    if isinstance(function, functions.Function):
        return following.call(frame, function, call)
    if isinstance(function, classes.Class):
        return instances.construct(frame, function, call)
    if isinstance(function, instances.Instance):
        return invoke(frame, function.method(frame, "__call__"), call)
    name = function.name if isinstance(function, Name) else ""
    if table.knows(name):
        return table.apply(name, call)
    if name in forms.CALLS:
        return forms.CALLS[name](call)
    if name in _SPECIAL:
        return _SPECIAL[name](frame, call)
    lose_track(call)
    for value in call.everything:
        if isinstance(value, instances.Instance):
            value.lose_settings()
    return None


def _run(operation: Operation, call: Call) -> Value:
    try:
        return operation.run(call)
    except Unsure:
        return None


def lose_track(call: Call) -> None:
    for value in call.everything:
        if isinstance(value, Items | Entries):
            values.forget(value)


def culprit(node: ast.expr, clash: Clash) -> ast.expr:
    """The argument that a clash is about, if it is about one."""
    if not isinstance(node, ast.Call) or clash.argument is None:
        return node
    given: dict[int | str | None, ast.expr] = {each.arg: each.value for each in node.keywords}
    if not any(isinstance(each, ast.Starred) for each in node.args):
        given |= dict(enumerate(node.args))
    return given.get(clash.argument, node)


def _of_the_given_type(frame: Frame, call: Call) -> Value:
    return annotated.result(frame, next(iter(call.arguments), None), call.origin)


def _cast(frame: Frame, call: Call) -> Value:
    """A cast to a plain array class says nothing against what is known."""
    declared = _of_the_given_type(frame, call)
    is_vague = isinstance(declared, Array) and declared.dims == dims.UNKNOWN
    return call.arguments[-1] if is_vague and isinstance(call.arguments[-1], Array) else declared


def _descriptor(kind: str) -> Callable[[Frame, Call], Value]:
    return lambda _, call: Descriptor(kind, next(iter(call.arguments), None))


_SPECIAL: dict[str, Callable[[Frame, Call], Value]] = {
    "builtins.super": lambda frame, call: instances.super_of(frame, call),
    "builtins.staticmethod": _descriptor("static"),
    "builtins.classmethod": _descriptor("class"),
    "builtins.property": _descriptor("property"),
    "functools.cached_property": _descriptor("property"),
    "typing.cast": _cast,
    "dataclasses.replace": lambda _, call: instances.replaced(call),
    "substrax.records.read_record": _of_the_given_type,
    "substrax.records.load_record": _of_the_given_type,
}
