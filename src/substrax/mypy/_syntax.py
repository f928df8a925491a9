"""Small questions about mypy's syntax trees and symbol tables."""

from collections.abc import Iterator

from mypy import nodes

from substrax.mypy._internals import Analyzer, Modules


def dotted_name(expression: nodes.Expression) -> str | None:
    if isinstance(expression, nodes.NameExpr):
        return expression.name
    if isinstance(expression, nodes.MemberExpr) and (left := dotted_name(expression.expr)):
        return f"{left}.{expression.name}"
    return None


def resolve(api: Analyzer, expression: nodes.Expression) -> str | None:
    """The qualified name that an expression will be bound to, before mypy has analysed it."""
    name = dotted_name(expression)
    symbol = api.lookup_qualified(name, expression, suppress_errors=True) if name else None
    return symbol.fullname if symbol else None


def callee_of(expression: nodes.Expression) -> nodes.Expression:
    """`f` for both `f` and `f(...)`, as decorators are written."""
    return expression.callee if isinstance(expression, nodes.CallExpr) else expression


def function_of(node: nodes.Node | None) -> nodes.FuncDef | None:
    if isinstance(node, nodes.OverloadedFuncDef):
        node = node.impl or (node.items[0] if node.items else None)
    if isinstance(node, nodes.Decorator):
        return node.func
    return node if isinstance(node, nodes.FuncDef) else None


def blocks_in(statement: nodes.Statement) -> list[nodes.Block]:
    """The blocks directly inside a compound statement, but not those of a definition."""
    found: list[nodes.Block | None]
    match statement:
        case nodes.IfStmt():
            found = [*statement.body, statement.else_body]
        case nodes.ForStmt() | nodes.WhileStmt():
            found = [statement.body, statement.else_body]
        case nodes.TryStmt():
            found = [
                statement.body,
                *statement.handlers,
                statement.else_body,
                statement.finally_body,
            ]
        case nodes.WithStmt():
            found = [statement.body]
        case nodes.MatchStmt():
            found = [*statement.bodies]
        case _:
            found = []
    return [block for block in found if block is not None]


def statements(block: nodes.Block) -> Iterator[tuple[nodes.Block, nodes.Statement]]:
    """Every statement in order, with the block that holds it."""
    for statement in list(block.body):
        yield block, statement
        for inner in blocks_in(statement):
            yield from statements(inner)


def assignments(
    statement: nodes.Statement,
) -> Iterator[tuple[nodes.Expression, nodes.Expression | None]]:
    """Each target that a statement binds, with its own value where that can be told."""
    match statement:
        case nodes.AssignmentStmt(rvalue=value) if not isinstance(value, nodes.TempNode):
            for target in statement.lvalues:
                yield from _paired(target, value)
        case nodes.ForStmt(index=target):
            yield from _paired(target, None)
        case nodes.WithStmt():
            for each in filter(None, statement.target):
                yield from _paired(each, None)
        case _:
            pass


def _paired(
    target: nodes.Expression, value: nodes.Expression | None
) -> Iterator[tuple[nodes.Expression, nodes.Expression | None]]:
    if not isinstance(target, nodes.TupleExpr | nodes.ListExpr):
        yield (target.expr, None) if isinstance(target, nodes.StarExpr) else (target, value)
        return
    values = value.items if isinstance(value, nodes.TupleExpr | nodes.ListExpr) else []
    starred = any(isinstance(each, nodes.StarExpr) for each in (*target.items, *values))
    for index, item in enumerate(target.items):
        yield from _paired(
            item, values[index] if len(values) == len(target.items) and not starred else None
        )


def member(scope: nodes.SymbolNode | None, dotted: str) -> nodes.SymbolNode | None:
    """What a dotted name means inside a module or a class, bases included."""
    for part in dotted.split("."):
        if isinstance(scope, nodes.MypyFile):
            symbol = scope.names.get(part)
        else:
            symbol = scope.get(part) if isinstance(scope, nodes.TypeInfo) else None
        scope = symbol.node if symbol else None
    return scope


def lookup(modules: Modules, fullname: str) -> nodes.SymbolNode | None:
    module = fullname
    while "." in module:
        module = module.rpartition(".")[0]
        if module in modules:
            return member(modules[module], fullname[len(module) + 1 :])
    return None
