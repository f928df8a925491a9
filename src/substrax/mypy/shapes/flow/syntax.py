"""The statements and the names of a scope."""

import ast
from collections.abc import Iterator, Sequence

type FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def statements_in(body: Sequence[ast.stmt]) -> Iterator[ast.stmt]:
    """Those of one scope, at any depth of `if`, `for`, `try` and the like."""
    pending = list(reversed(body))
    while pending:
        statement = pending.pop()
        yield statement
        if not isinstance(statement, _DEFINITIONS):
            pending += reversed(_blocks_of(statement))


def _blocks_of(statement: ast.stmt) -> list[ast.stmt]:
    if isinstance(statement, ast.Match):
        return [each for case in statement.cases for each in case.body]
    if isinstance(statement, ast.Try | ast.TryStar):
        handlers = [each for handler in statement.handlers for each in handler.body]
        return [*statement.body, *handlers, *statement.orelse, *statement.finalbody]
    return [*getattr(statement, "body", ()), *getattr(statement, "orelse", ())]


def leaves_of(target: ast.expr) -> Iterator[ast.expr]:
    if isinstance(target, ast.Tuple | ast.List):
        for each in target.elts:
            yield from leaves_of(each)
    else:
        yield from leaves_of(target.value) if isinstance(target, ast.Starred) else (target,)


def targets_of(statement: ast.stmt) -> Iterator[ast.expr]:
    match statement:
        case ast.Assign(targets=targets) | ast.Delete(targets=targets):
            pass
        case ast.AnnAssign() | ast.AugAssign() | ast.For() | ast.AsyncFor():
            targets = [statement.target]
        case ast.With(items=items) | ast.AsyncWith(items=items):
            targets = [item.optional_vars for item in items if item.optional_vars]
        case _:
            targets = [statement.name] if isinstance(statement, ast.TypeAlias) else []
    for target in targets:
        yield from leaves_of(target)


def captured_by(pattern: ast.pattern) -> list[str]:
    names = (
        getattr(each, "name", None) or getattr(each, "rest", None) for each in ast.walk(pattern)
    )
    return [name for name in names if name]


def _names_bound_by(statement: ast.stmt) -> list[str]:
    if isinstance(statement, _DEFINITIONS):
        return [statement.name]
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return [each.asname or each.name.partition(".")[0] for each in statement.names]
    if isinstance(statement, ast.Match):
        return [name for case in statement.cases for name in captured_by(case.pattern)]
    if isinstance(statement, ast.Try | ast.TryStar):
        return [handler.name for handler in statement.handlers if handler.name]
    return [each.id for each in targets_of(statement) if isinstance(each, ast.Name)]


def bindings_in(body: Sequence[ast.stmt]) -> dict[str, list[ast.stmt]]:
    """The statements that bind each name of a scope."""
    found: dict[str, list[ast.stmt]] = {}
    for statement in statements_in(body):
        for name in _names_bound_by(statement):
            found.setdefault(name, []).append(statement)
    return found


def parameters_of(node: FunctionNode) -> list[ast.arg]:
    given = node.args
    return [*given.posonlyargs, *given.args, *given.kwonlyargs]


def last_name(node: ast.expr) -> str:
    """`b` for `a.b[0]` and for `a.b()`."""
    while isinstance(node, ast.Subscript | ast.Call):
        node = node.value if isinstance(node, ast.Subscript) else node.func
    return node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", "")
