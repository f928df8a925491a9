"""The value of an expression."""

import ast
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from substrax._analysis.annotations.declared import Declared
from substrax._analysis.domain import generics, identities, joins, provenance, values
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.escaping import escape
from substrax._analysis.domain.mismatch import Mismatch, Unsure
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.values import (
    PYTHON_NONE,
    UNKNOWN,
    Array,
    Dict,
    List,
    Name,
    Object,
    OneOf,
    Unknown,
    Value,
)
from substrax._analysis.interpreter import (
    attributes,
    branching,
    calls,
    definitions,
    facts,
    failures,
    generators,
    guards,
    loops,
    reflection,
    settings,
    subscripts,
    variables,
)
from substrax._analysis.interpreter.assignments import SYMBOLS
from substrax._analysis.interpreter.frame import Detail, Frame
from substrax._analysis.libraries import members, operators, table
from substrax._analysis.libraries.python import conditions, dictionaries, literals

_OPERATIONS = frozenset({ast.Call, ast.BinOp, ast.UnaryOp, ast.Subscript})


def evaluate(
    frame: Frame, node: ast.expr, rule: Callable[[Frame, Any], Value] | None = None
) -> Value:
    try:
        value = (rule or _EVALUATORS.get(type(node), _unknown))(frame, node)
    except Unsure:
        return Unknown(frame.origin("an operation on an unknown value", node))
    except Mismatch as mismatch:
        frame.at(node).record(mismatch.but(expression=ast.unparse(node)))
        return Unknown(frame.origin("the mistake", node))
    if frame.program.detail is Detail.USES and isinstance(node, ast.Name | ast.Attribute):
        facts.note_use(frame, node, value)
    elif type(value) is Array and type(node) in _OPERATIONS:
        facts.count_an_operation(frame, node, value)
    return value


def _operated(operate: Callable[[Call], Value], call: Call) -> Value:
    try:
        return operate(call)
    except Mismatch as mismatch:
        raise provenance.blamed(mismatch, call.arguments) from None


def _unknown(frame: Frame, node: ast.expr) -> Value:
    children = (each for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr))
    escape(frame.state, [evaluate(frame, each) for each in children])
    return UNKNOWN


def _formatted(frame: Frame, node: ast.JoinedStr) -> Value:
    parts: list[Value] = []
    for part in node.values:
        field = part if isinstance(part, ast.FormattedValue) else None
        value = evaluate(frame, field.value if field else part)
        if field and field.conversion == -1 and getattr(field.format_spec, "values", None):
            here = frame.at(field.value)
            for hook in table.hooks(here):
                hook.on_format(here, value)
        is_plain = not field or (field.conversion == -1 and field.format_spec is None)
        parts.append(value if is_plain and not values.items_of(value) else UNKNOWN)
    text = literals.calculated(lambda *known: "".join(map(str, known)), *parts)
    return values.STRING if isinstance(text, Unknown) else text


def _belies_its_annotation(owner: Value, attribute: str) -> bool:
    """Whether it is declared an `int`, and is used as an array, as by `.size`."""
    is_declared = isinstance(owner, Size) and owner.number is None
    return is_declared and attribute in members.ATTRIBUTES and not hasattr(int, attribute)


def _attribute(frame: Frame, node: ast.Attribute) -> Value:
    owner = evaluate(frame, node.value)
    here = frame.at(node)
    if node.attr == "__dict__":
        return identities.identified(
            reflection.attributes_of(here, owner), here.origin('"__dict__"')
        )
    if isinstance(node.value, ast.Name) and _belies_its_annotation(owner, node.attr):
        variables.forget(frame, frame.scope.slots.keys() & {node.value.id})
    failures.check_attribute(here, owner, node.attr)
    value = attributes.read(here, owner, node.attr)
    if isinstance(value, Unknown) and value.reason is None:
        return identities.identified(value, frame.origin(f'"{node.attr}"', node))
    return value


def _subscript(frame: Frame, node: ast.Subscript) -> Value:
    owner, index = evaluate(frame, node.value), evaluate(frame, node.slice)
    here = frame.at(node)
    call = here.call("the index", owner, index)
    if isinstance(owner, Dict) and isinstance(index, values.Constant):
        failures.check_key(here, owner, index)
    return values.current(_operated(partial(subscripts.read, here), call))


def _slice(frame: Frame, node: ast.Slice) -> Value:
    parts = (node.lower, node.upper, node.step)
    return values.Slice(*(evaluate(frame, each) if each else PYTHON_NONE for each in parts))


def _dictionary(frame: Frame, node: ast.Dict) -> Value:
    known, state = dictionaries.EMPTY, frame.state
    pairs: list[tuple[Value, Value]] = []
    for key, item in zip(node.keys, node.values, strict=True):
        if key is not None:
            pairs.append((evaluate(frame, key), evaluate(frame, item)))
            continue
        known = dictionaries.updated(known, dictionaries.entries_of(state, pairs))
        known = dictionaries.updated(known, dictionaries.from_value(state, evaluate(frame, item)))
        pairs = []
    return Dict(dictionaries.updated(known, dictionaries.entries_of(state, pairs)))


def _is_type(value: Value) -> bool:
    return (
        isinstance(value, Name | Declared | generics.Generic | values.Type) or value == PYTHON_NONE
    )


def _binary(frame: Frame, node: ast.BinOp) -> Value:
    symbol = SYMBOLS[type(node.op)]
    operands = [joins.present(evaluate(frame, each)) for each in (node.left, node.right)]
    failures.check_operands(
        frame, node, symbol, *zip((node.left, node.right), operands, strict=True)
    )
    if symbol == "|" and any(map(_is_type, operands)):
        return generics.union(*operands)
    if any(isinstance(each, Object) for each in operands):
        return operators.on_objects(symbol, frame.call_at(node, f'"{symbol}"', *operands))
    call = frame.call_at(node, f'"{symbol}"', *operands)
    if symbol in ("%", "//", "/"):
        failures.check_divisor(frame, node, *operands)
    result = _operated(partial(operators.binary, symbol), call)
    return settings.computed(result, *operands) if frame.program.launch else result


def _unary(frame: Frame, node: ast.UnaryOp) -> Value:
    if isinstance(node.op, ast.Not):
        return conditions.negated(branching.test(frame, node.operand))
    symbol, operand = SYMBOLS[type(node.op)], joins.present(evaluate(frame, node.operand))
    return _operated(partial(operators.unary, symbol), frame.call_at(node, f'"{symbol}"', operand))


def _compare(frame: Frame, node: ast.Compare) -> Value:
    operands = [evaluate(frame, each) for each in (node.left, *node.comparators)]
    if isinstance(node.ops[0], ast.In | ast.NotIn):
        here = frame.at(node)
        for hook in table.hooks(here):
            hook.on_membership(here, operands[0], operands[1])
    results: list[Value] = []
    for i, symbol in enumerate(SYMBOLS[type(op)] for op in node.ops):
        call = frame.call_at(node, f'"{symbol}"', *operands[i : i + 2])
        written = (node.left, *node.comparators)[i : i + 2]
        if i == 0:  # A later one is made only if this holds.
            failures.check_operands(frame, node, symbol, *zip(written, operands[:2], strict=True))
        results.append(_operated(partial(operators.compare, symbol), call))
    if len(results) == 1 and isinstance(results[0], values.Constant):
        guards.note_decided(frame, node, operands)
    return results[0] if len(results) == 1 else conditions.both(results)


def _is_boolean(value: Value) -> bool:
    is_constant = isinstance(value, values.Constant) and isinstance(value.value, bool)
    return is_constant or isinstance(value, values.Condition) or value == values.BOOL


def _first_that_decides(frame: Frame, nodes: Sequence[ast.expr], *, decisive: bool) -> Value:
    value = evaluate(frame, nodes[0])
    if len(nodes) == 1:
        return value
    condition, rest = branching.as_condition(frame, value, nodes[0]), list[Value]()
    truth = values.truth(condition)
    if truth is not None:
        return (
            value if truth == decisive else _first_that_decides(frame, nodes[1:], decisive=decisive)
        )

    def otherwise() -> Value:
        branching.assume(frame, nodes[0], condition, holds=not decisive)
        rest.append(_first_that_decides(frame, nodes[1:], decisive=decisive))
        return rest[0]

    first = joins.present(value) if decisive and isinstance(value, OneOf) else value
    result = branching.any_of(
        frame, [lambda: first, otherwise], is_flag=branching.is_flag(condition)
    )
    if rest and _is_boolean(value) and _is_boolean(rest[0]):
        return (conditions.either if decisive else conditions.both)([value, rest[0]])
    return result


def _conditional(frame: Frame, node: ast.IfExp) -> Value:
    condition = branching.test(frame, node.test)
    truth = values.truth(condition)
    if truth is not None:
        return evaluate(frame, node.body if truth else node.orelse)

    def branch(holds: bool) -> Value:
        branching.assume(frame, node.test, condition, holds=holds)
        return evaluate(frame, node.body if holds else node.orelse)

    makers = [partial(branch, True), partial(branch, False)]
    return branching.any_of(frame, makers, is_flag=branching.is_flag(condition))


def _named(frame: Frame, node: ast.NamedExpr) -> Value:
    value, inner = evaluate(frame, node.value), frame.scope
    # A comprehension binds it in the scope around it, on turns that we may not run one by one.
    while not frame.scope.body and frame.scope.parent:
        frame.scope = frame.scope.parent
    is_repeated = frame.scope is not inner
    variables.assign(frame, node.target.id, UNKNOWN if is_repeated else value, node)
    frame.scope = inner
    if is_repeated:
        frame.set(node.target.id, value)
    return value


_EVALUATORS: dict[type[ast.expr], Callable[[Frame, Any], Value]] = {
    ast.Constant: lambda _, node: literals.value_of(node.value),
    ast.JoinedStr: _formatted,
    ast.Name: variables.read,
    ast.Attribute: _attribute,
    ast.Subscript: _subscript,
    ast.Slice: _slice,
    ast.Tuple: lambda frame, node: calls.spread(frame, node.elts),
    ast.List: lambda frame, node: List(calls.spread(frame, node.elts)),
    ast.Dict: _dictionary,
    ast.BinOp: _binary,
    ast.UnaryOp: _unary,
    ast.Compare: _compare,
    ast.BoolOp: lambda frame, node: _first_that_decides(
        frame, node.values, decisive=isinstance(node.op, ast.Or)
    ),
    ast.IfExp: _conditional,
    ast.NamedExpr: _named,
    ast.Yield: generators.evaluate,
    ast.YieldFrom: generators.evaluate,
    ast.Call: calls.evaluate,
    ast.Lambda: definitions.function,
    **dict.fromkeys(
        (ast.ListComp, ast.GeneratorExp, ast.SetComp, ast.DictComp), loops.comprehension
    ),
}
