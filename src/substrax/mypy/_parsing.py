"""Python's own parser, for what mypy's trees have lost."""

import ast
import warnings


def statements_of(text: str | bytes) -> list[ast.stmt]:
    """Empty if it cannot be parsed: mypy reads newer syntax than the Python that runs it."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []


def expression_of(text: str) -> ast.expr | None:
    match statements_of(f"({text}\n)"):
        case [ast.Expr(value=expression)]:
            return expression
        case _:
            return None
