"""Small helpers over Python's `ast`."""

import ast
from collections.abc import Iterator

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
type Function = ast.FunctionDef | ast.AsyncFunctionDef

ANY = "_Any_"
"""`typing.Any` in a built stub, under a name that upstream does not use."""


def name(text: str) -> ast.expr:
    return ast.Name(text)


def last_name(expression: ast.AST | None) -> str:
    """`c` for `c`, `a.b.c`, `a.c(...)` and `a.c[...]`."""
    while isinstance(expression, ast.Call | ast.Subscript):
        expression = expression.func if isinstance(expression, ast.Call) else expression.value
    return getattr(expression, "attr", None) or getattr(expression, "id", "")


def blocks(statement: ast.AST) -> list[list[ast.stmt]]:
    """The blocks of an `if` or a `try`, whose names belong to the scope around it."""
    if isinstance(statement, ast.If):
        return [statement.body, statement.orelse]
    if isinstance(statement, ast.Try):
        return [statement.body, *(each.body for each in statement.handlers), statement.orelse]
    return []


def in_scope(body: list[ast.stmt]) -> Iterator[tuple[list[ast.stmt], ast.stmt]]:
    """Every statement of a scope, with the list that holds it."""
    for statement in list(body):
        yield body, statement
        for block in blocks(statement):
            yield from in_scope(block)


def bound_names(statement: ast.stmt) -> list[str]:
    match statement:
        case (
            ast.FunctionDef(name=bound)
            | ast.AsyncFunctionDef(name=bound)
            | ast.ClassDef(name=bound)
        ):
            return [bound]
        case ast.Import(names=names) | ast.ImportFrom(names=names):
            return [each.asname or each.name.partition(".")[0] for each in names]
        case ast.Assign(targets=targets):
            parts = (part for each in targets for part in getattr(each, "elts", [each]))
            return [part.id for part in parts if isinstance(part, ast.Name)]
        case ast.AnnAssign(target=ast.Name(id=bound)) | ast.TypeAlias(name=ast.Name(id=bound)):
            return [bound]
        case _:
            return []


def docstring(body: list[ast.stmt]) -> list[ast.stmt]:
    match body:
        case [ast.Expr(value=ast.Constant(value=str())) as first, *_]:
            return [first]
        case _:
            return []


def put_first(module: ast.Module, statements: list[ast.stmt]) -> None:
    """Below the docstring and the `__future__` imports."""
    body = module.body
    futures = [i for i, each in enumerate(body) if getattr(each, "module", "") == "__future__"]
    position = futures[-1] + 1 if futures else len(docstring(body))
    body[position:position] = statements


def ellipsis() -> ast.stmt:
    return ast.Expr(ast.Constant(...))


def parameters(arguments: ast.arguments) -> list[ast.arg]:
    variadic = [each for each in (arguments.vararg, arguments.kwarg) if each]
    return [*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs, *variadic]
