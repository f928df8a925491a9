"""The value of an expression."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from typing import Any

from substrax.mypy.shapes import dims, sizes, values
from substrax.mypy.shapes.annotations import forms
from substrax.mypy.shapes.annotations.declared import Declared
from substrax.mypy.shapes.clash import Clash, Unsure
from substrax.mypy.shapes.dims import GAP
from substrax.mypy.shapes.flow import calls, classes, functions, instances, loops
from substrax.mypy.shapes.flow.frame import Enclosing, Frame
from substrax.mypy.shapes.operations import indexing, operators, table
from substrax.mypy.shapes.values import (
    NONE,
    Array,
    Constant,
    Entries,
    Items,
    Name,
    Opaque,
    Operation,
    Value,
)

SYMBOLS: dict[type[ast.AST], str] = {
    **{ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%"},
    **{ast.Pow: "**", ast.MatMult: "@", ast.LShift: "<<", ast.RShift: ">>", ast.BitAnd: "&"},
    **{ast.BitOr: "|", ast.BitXor: "^", ast.USub: "-", ast.UAdd: "+", ast.Invert: "~"},
    **{ast.Not: "not", ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">"},
    **{ast.GtE: ">=", ast.Is: "is", ast.IsNot: "is not", ast.In: "in", ast.NotIn: "not in"},
}


def evaluate(frame: Frame, node: ast.expr | None) -> Value:
    if node is None:
        return NONE
    try:
        return _EVALUATORS.get(type(node), _unknown)(frame, node)
    except Unsure:
        return None
    except Clash as clash:
        frame.report(calls.culprit(node, clash), clash, node)
        return None


def condition(frame: Frame, node: ast.expr) -> bool | None:
    try:
        return operators.tested(evaluate(frame, node))
    except Clash as clash:
        frame.report(node, clash)
        return None


def _unknown(frame: Frame, node: ast.expr) -> Value:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.expr):
            values.forget(evaluate(frame, child))
    return None


def _formatted(frame: Frame, node: ast.JoinedStr) -> Value:
    for part in node.values:
        if isinstance(part, ast.FormattedValue):
            evaluate(frame, part.value)
    return values.Scalar("str")


def _constant(_: Frame, node: ast.Constant) -> Value:
    if type(node.value) is int:
        return sizes.exactly(node.value) if node.value < sizes.LARGEST else values.INT
    return Constant(node.value)


def _name(frame: Frame, node: ast.Name) -> Value:
    name = node.id
    if name in frame.variables.current:
        return None if name in frame.source.changes.variables else frame.variables.current[name]
    if frame.function and name in frame.function.locals:
        return None
    if frame.namespace and frame.namespace.owner and name in frame.namespace.bindings:
        return frame.namespace.get(name)
    return _outer_name(frame, frame.enclosing, name)


def _outer_name(frame: Frame, enclosing: Enclosing | None, name: str) -> Value:
    while enclosing is not None:
        outer = enclosing.frame
        last_bound = outer.function.locals.get(name) if outer.function else None
        if last_bound is not None or name in outer.variables.current:
            is_settled = (last_bound or 0) <= enclosing.line
            is_shared = name in frame.source.changes.variables
            return outer.variables.current.get(name) if is_settled and not is_shared else None
        enclosing = outer.enclosing
    return frame.program.global_name(frame.source, name)


def _attribute(frame: Frame, node: ast.Attribute) -> Value:
    return attribute(frame, evaluate(frame, node.value), node.attr)


def attribute(frame: Frame, owner: Value, name: str) -> Value:
    if isinstance(owner, Name):
        return frame.program.attribute(owner.name, name)
    if isinstance(owner, Array):
        return table.attribute(owner, name)
    if isinstance(owner, instances.Instance | instances.Super | classes.Class):
        return owner.attribute(frame, name)
    if isinstance(owner, Operation):
        is_changed = name in frame.program.checked.changes.attributes[None]
        return None if is_changed else owner.attributes.get(name)
    if isinstance(owner, Opaque | None):
        return _attribute_of_unknown(frame, owner, name)
    # A method that only reads a container may still hand out those inside it.
    is_read = name in ("items", "keys", "values", "get", "index", "count")
    values.forget(Items(values.inside(owner)) if is_read else owner)
    return None


def _attribute_of_unknown(frame: Frame, owner: Opaque | None, name: str) -> Value:
    if name == "shape":
        return table.shape_of(Array())
    if name == "reshape" and not frame.source.has_other_tensors:
        return table.method(Array(), name)
    is_changed = name in frame.source.changes.attributes[None]
    return None if owner is None or is_changed else owner.attribute(name)


def _subscript(frame: Frame, node: ast.Subscript) -> Value:
    owner, index = evaluate(frame, node.value), evaluate(frame, node.slice)
    key = values.text_of(index)
    if isinstance(owner, Array):
        return values.stamped(indexing.indexed(owner, index), frame.origin("the index", node))
    if isinstance(owner, Items):
        return operators.item(owner, index)
    if isinstance(owner, Name):
        return forms.subscript(owner, index)
    if isinstance(owner, indexing.At):
        return owner.updater(index)
    if isinstance(owner, Entries) and key is not None:
        return owner.entries.get(key)
    if isinstance(owner, instances.Instance):
        return owner.item(frame, index)
    # A generic class is the class.
    return owner if isinstance(owner, classes.Class) else None


def _slice(frame: Frame, node: ast.Slice) -> Value:
    return values.Slice(*(evaluate(frame, each) for each in (node.lower, node.upper, node.step)))


def spread(frame: Frame, nodes: Sequence[ast.expr]) -> Items:
    """The items of a display or of a call, with `*` applied."""
    items: list[Value] = []
    gaps: list[Value] = []
    for node in nodes:
        value = evaluate(frame, node.value if isinstance(node, ast.Starred) else node)
        if not isinstance(node, ast.Starred):
            items.append(value)
            continue
        row = value if isinstance(value, Items) else Items((GAP,))
        items += row.items
        gaps += [row.each] * (GAP in row.items)
    chained = dims.chained(items)
    if len(chained) != len(items):
        values.forget(Items(tuple(items)))
    return Items(chained, each=gaps[0] if gaps and len(chained) == len(items) else None)


def _sequence(frame: Frame, node: ast.Tuple | ast.List) -> Value:
    row = spread(frame, node.elts)
    row.mutable = isinstance(node, ast.List)
    row.maker = frame if row.mutable else None
    return values.bounded(row)


def _dictionary(frame: Frame, node: ast.Dict) -> Value:
    entries: dict[str, Value] = {}
    for key, item in zip(node.keys, node.values, strict=True):
        name, value = values.text_of(evaluate(frame, key)), evaluate(frame, item)
        if name is None:
            values.forget(Items((value, Entries(entries))))
            entries = {}  # It may replace any of those before it.
        else:
            entries[name] = value
    return values.bounded(Entries(entries))


def _is_type(value: Value) -> bool:
    return isinstance(value, Name | Declared | forms.Generic | classes.Class) or value == NONE


def _binary(frame: Frame, node: ast.BinOp) -> Value:
    symbol, operands = (
        SYMBOLS[type(node.op)],
        [evaluate(frame, node.left), evaluate(frame, node.right)],
    )
    if symbol == "|" and any(map(_is_type, operands)):
        return forms.union(*operands)
    return operators.binary(symbol, calls.new_call(frame, node, f'"{symbol}"', operands))


def _unary(frame: Frame, node: ast.UnaryOp) -> Value:
    symbol, operand = SYMBOLS[type(node.op)], evaluate(frame, node.operand)
    return operators.unary(symbol, calls.new_call(frame, node, f'"{symbol}"', [operand]))


def _compare(frame: Frame, node: ast.Compare) -> Value:
    operands = [evaluate(frame, each) for each in (node.left, *node.comparators)]
    results = [
        operators.compare(
            SYMBOLS[type(op)],
            calls.new_call(frame, node, f'"{SYMBOLS[type(op)]}"', operands[i : i + 2]),
        )
        for i, op in enumerate(node.ops)
    ]
    return results[0] if len(results) == 1 else None


def _first_that_decides(frame: Frame, node: ast.BoolOp) -> Value:
    decisive = isinstance(node.op, ast.Or)
    candidates: list[Value] = []
    doubt = frame.doubt
    for operand in node.values:
        value = evaluate(frame, operand)
        truth = operators.tested(value) if operand is not node.values[-1] else values.truth(value)
        if truth is None or truth == decisive or operand is node.values[-1]:
            candidates.append(value)
        if truth == decisive:
            break
        frame.doubt += truth is None
    frame.doubt = doubt
    if len(candidates) > 1 and values.truth(candidates[-1]) == decisive:
        # Whichever it is, it has that truth, and only a test of it can tell.
        return Constant(decisive) if all(each in _TRUTHS for each in candidates) else None
    return values.join_all(candidates)


_TRUTHS = (values.BOOL, values.TRUE, values.FALSE)


def _conditional(frame: Frame, node: ast.IfExp) -> Value:
    truth = condition(frame, node.test)
    if truth is not None:
        return evaluate(frame, node.body if truth else node.orelse)
    results: list[Value] = []

    def branch(chosen: ast.expr) -> bool:
        results.append(evaluate(frame, chosen))
        return True

    frame.either([lambda: branch(node.body), lambda: branch(node.orelse)])
    return values.join_all(results)


def _named(frame: Frame, node: ast.NamedExpr) -> Value:
    """The name stays unknown, as do all that `:=` binds."""
    frame.variables.set(node.target.id, None)
    value = evaluate(frame, node.value)
    values.forget(value)
    return value


_EVALUATORS: dict[type[ast.expr], Callable[[Frame, Any], Value]] = {
    ast.Constant: _constant,
    ast.JoinedStr: _formatted,
    ast.Name: _name,
    ast.Attribute: _attribute,
    ast.Subscript: _subscript,
    ast.Slice: _slice,
    ast.Tuple: _sequence,
    ast.List: _sequence,
    ast.Dict: _dictionary,
    ast.BinOp: _binary,
    ast.UnaryOp: _unary,
    ast.Compare: _compare,
    ast.BoolOp: _first_that_decides,
    ast.IfExp: _conditional,
    ast.NamedExpr: _named,
    ast.Call: lambda frame, node: calls.evaluate(frame, node),
    ast.Lambda: lambda frame, node: functions.define(frame, node),
    **dict.fromkeys(
        (ast.ListComp, ast.GeneratorExp, ast.SetComp, ast.DictComp),
        lambda frame, node: loops.comprehension(frame, node),
    ),
}
