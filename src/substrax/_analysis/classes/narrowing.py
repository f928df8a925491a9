"""What the conditions of a function say of a variable or an attribute, where it is used."""

import ast
from collections.abc import Iterator, Sequence

from substrax._analysis.classes.names import Scope
from substrax._analysis.project import scopes
from substrax._analysis.project.effects import nodes_in, path_of

_TESTS_OF_CLASS = frozenset(
    {f"builtins.{name}" for name in ("isinstance", "issubclass", "callable", "type", "hasattr")}
    | {"dataclasses.is_dataclass"}
)
_JUMPS = (ast.Return, ast.Raise, ast.Continue, ast.Break)


def holds(block: Sequence[ast.AST], node: ast.expr) -> bool:
    """Whether a node lies within the text of a run of statements or expressions."""
    if not block:
        return False
    first, last = block[0], block[-1]
    start = (getattr(first, "lineno", 0), getattr(first, "col_offset", 0))
    end = (getattr(last, "end_lineno", 0) or 0, getattr(last, "end_col_offset", 0) or 0)
    return start <= (node.lineno, node.col_offset) < end


def narrowed(node: ast.expr, scope: Scope) -> ast.expr | bool:
    """The class that `isinstance` has found it to be, or else whether its declared type holds."""
    path, is_declared = path_of(node), True
    for test, passed, failed in _conditions(scope):
        if test.lineno > node.lineno and not holds([*passed, *failed], node):
            continue
        while isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
            test, passed, failed = test.operand, failed, passed
        if isinstance(test, ast.Call) and len(test.args) == 2 and path_of(test.args[0]) == path:
            is_sure = holds(passed, node) or (_jumps(failed) and not holds(failed, node))
            if is_sure and scope.named(test) == "builtins.isinstance":
                return test.args[1]
        is_declared &= not _may_exclude(test, passed, failed, node, scope)
    return is_declared


def _conditions(scope: Scope) -> Iterator[tuple[ast.expr, Sequence[ast.AST], Sequence[ast.AST]]]:
    """Each test, with what runs if it passes and if it fails."""
    while scope.parent and not scope.body:
        scope = scope.parent
    if _conditions not in scope.made:
        kinds = (ast.If, ast.IfExp, ast.While, ast.Assert, ast.Match, ast.comprehension)
        body = [each for each in scope.body if not isinstance(each, scopes.DEFINITIONS)]
        scope.made[_conditions] = [each for each in nodes_in(body) if isinstance(each, kinds)]
    for each in scope.made[_conditions]:
        match each:
            case ast.If(test, body, other) | ast.While(test, body, other):
                yield test, body, other
            case ast.IfExp(test, value, alternative):
                yield test, [value], [alternative]
            case ast.Assert(test):
                yield test, [], [ast.Raise()]
            case ast.Match(subject):
                yield ast.copy_location(ast.Compare(subject, [ast.Eq()], []), subject), [], []
            case _:
                yield from ((test, [], []) for test in each.ifs)


def _jumps(block: Sequence[ast.AST]) -> bool:
    return bool(block) and isinstance(block[-1], _JUMPS)


def _may_exclude(
    test: ast.expr,
    passed: Sequence[ast.AST],
    failed: Sequence[ast.AST],
    node: ast.expr,
    scope: Scope,
) -> bool:
    """Whether a test may rule out a member of its type other than None."""
    path = path_of(node)
    match test:
        case ast.Compare(left, [ast.Is() | ast.Eq()], [ast.Constant(None)]):
            return _may_exclude(left, failed, passed, node, scope)
        case ast.Compare(left, [ast.IsNot() | ast.NotEq()], [ast.Constant(None)]):
            return _may_exclude(left, passed, failed, node, scope)
        case ast.UnaryOp(ast.Not(), inner):
            return _may_exclude(inner, failed, passed, node, scope)
        case ast.BoolOp(values=parts):
            return any(_may_exclude(each, passed, failed, node, scope) for each in parts)
        case ast.Compare(ast.Call() as call):
            return _may_exclude(call, passed, failed, node, scope)
        case ast.Compare(left, [ast.Is() | ast.IsNot() | ast.Eq() | ast.NotEq()]):
            return path_of(left) == path
        case ast.Call(args=[first, *_]):
            return path_of(first) == path and scope.named(test) in _TESTS_OF_CLASS
        case _:
            is_none = holds(failed, node) or (_jumps(passed) and not holds(passed, node))
            return is_none and path_of(test) == path
