"""Small questions about mypy's syntax trees and symbol tables."""

from collections.abc import Iterator

from mypy import nodes

from substrax.mypy._internals import Modules


def callee_of(expression: nodes.Expression) -> nodes.Expression:
    """`f` for both `f` and `f(...)`, as a class is named or called."""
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
