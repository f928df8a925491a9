"""What the text around a call says: whether its result is read, and whether a loop repeats it."""

import ast
from collections.abc import Iterable
from functools import lru_cache

from substrax._analysis.finding import Span
from substrax._analysis.project.source import Source

type _Parents = dict[ast.AST, ast.AST]

_FORM = ("shape", "dtype", "ndim", "size")
_TRACING = ("init", "init_with_output", "eval_shape")
"""What takes example inputs after its first argument."""


@lru_cache(maxsize=4)
def parents_in(source: Source) -> _Parents:
    nodes = ast.walk(ast.Module(source.body, []))
    return {child: node for node in nodes for child in ast.iter_child_nodes(node)}


def call_at(span: Span, parents: _Parents) -> ast.Call | None:
    calls = (each for each in parents if isinstance(each, ast.Call))
    return next(
        (e for e in calls if (e.lineno, e.col_offset, e.end_lineno, e.end_col_offset) == span), None
    )


def _names(nodes: Iterable[ast.AST]) -> set[str]:
    return {e.id for node in nodes for e in ast.walk(node) if isinstance(e, ast.Name)}


def _takes_only_the_form(node: ast.AST, parents: _Parents) -> bool:
    match parents[node]:
        case ast.Attribute(attr=name):
            return name in _FORM
        case ast.Call(ast.Attribute(attr=name), given):
            return name in _TRACING and node in given[1:]
        case _:
            return False


def _uses(variable: str, node: ast.AST) -> list[ast.Name]:
    return [each for each in ast.walk(node) if isinstance(each, ast.Name) and each.id == variable]


def _is_overwritten(variable: str, statement: ast.stmt, parents: _Parents) -> bool:
    """By the very next statement, which does not read it."""
    block: list[ast.stmt] = getattr(parents[statement], "body", [])
    match block[block.index(statement) + 1 :] if statement in block else block[:0]:
        case [ast.Assign([ast.Name(name)], value), *_]:
            return name == variable and not _uses(variable, value)
        case _:
            return False


def is_unread(source: Source, span: Span) -> bool:
    """A variable that nothing mentions again may be read from outside, and so does not count."""
    parents = parents_in(source)
    node: ast.AST | None = call_at(span, parents)
    if node is None:
        return False
    while isinstance(parents[node], ast.BinOp):
        node = parents[node]
    match statement := parents[node]:
        case ast.Assign([ast.Name(variable)]) | ast.AnnAssign(ast.Name(variable)):
            scope: ast.AST = statement
            while not isinstance(scope, ast.FunctionDef | ast.Module):
                scope = parents[scope]
            reads = [each for each in _uses(variable, scope) if isinstance(each.ctx, ast.Load)]
            is_an_example = bool(reads) and all(_takes_only_the_form(e, parents) for e in reads)
            return is_an_example or _is_overwritten(variable, statement, parents)
        case _:
            return _takes_only_the_form(node, parents)


def _may_hold_once(condition: ast.If | ast.IfExp, loop: ast.AST) -> bool:
    """It picks out a turn, as `i == 0` does, or its own branch changes what it tests."""
    test, inside = condition.test, list(ast.walk(condition))
    stored = (e for e in inside if isinstance(getattr(e, "ctx", None), ast.Store))
    called = (e.value.func for e in inside if type(e) is ast.Expr and type(e.value) is ast.Call)
    if _names([*stored, *called]) & _names([test]):
        return True
    heads = [each for each in ast.walk(loop) if isinstance(each, ast.For | ast.comprehension)]
    counted = [each for each in ast.walk(loop) if isinstance(each, ast.AugAssign)]
    counters = _names(each.target for each in (*heads, *counted))
    return _picks_a_turn(test, counters)


def _picks_a_turn(test: ast.expr, counters: set[str]) -> bool:
    match test:
        case ast.BoolOp(values=parts):
            return any(_picks_a_turn(each, counters) for each in parts)
        case ast.UnaryOp(operand=part):
            return _picks_a_turn(part, counters)
        case ast.Compare(ast.BinOp(op=ast.Mod())):
            return False
        case ast.Compare(ops=[ast.Eq() | ast.NotEq()]):
            return True
        case ast.Compare(ast.Name(name), _, [ast.Constant(1) | ast.BinOp(op=ast.Sub())]):
            return name in counters
        case _:
            return isinstance(test, ast.Name) and test.id in counters


def _first_branch(condition: ast.If | ast.IfExp) -> list[ast.AST]:
    return [condition.body] if isinstance(condition, ast.IfExp) else [*condition.body]


def may_recur(source: Source, span: Span) -> bool:
    """Whether the conditions on which a loop gets to the call may hold in several turns."""
    parents = parents_in(source)
    call = call_at(span, parents)
    node: ast.AST | None = call
    loop = None
    while node and not isinstance(node, ast.FunctionDef):
        loop = node if isinstance(node, ast.For | ast.While) else loop
        node = parents.get(node)
    if call is None or loop is None:
        return False
    return not any(
        # `if i > 0: continue` leaves one turn, though `if i > 0` alone holds in many.
        _may_hold_once(condition, loop)
        or not any(call in ast.walk(e) for e in _first_branch(condition))
        for condition in ast.walk(loop)
        if isinstance(condition, ast.If | ast.IfExp)
        and any(each is call or isinstance(each, ast.Continue) for each in ast.walk(condition))
    )


def is_unpacked(source: object, span: Span) -> bool:
    """Whether the result of a call is assigned to two names."""
    parents = parents_in(source) if isinstance(source, Source) else {}
    call = call_at(span, parents)
    match call and parents[call]:
        case ast.Assign([ast.Tuple([_, _])]):
            return True
        case _:
            return False
