"""Small questions about mypy's syntax trees and symbol tables."""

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
