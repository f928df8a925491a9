"""One module's text, and its syntax tree."""

import ast
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_BLOCKS = ("body", "handlers", "cases", "orelse", "finalbody")


@dataclass(eq=False)
class Source:
    name: str
    """The module's dotted name."""
    path: str
    text: str
    is_package: bool = False

    @cached_property
    def body(self) -> list[ast.stmt]:
        """Empty if the text cannot be parsed."""
        return statements_of(self.text)

    def line_name(self, line: int) -> str:
        """How a message refers to a line."""
        return f"line {line}"

    def imported_module(self, statement: ast.ImportFrom) -> str:
        parts = self.name.split(".")
        base = parts[: max(len(parts) + self.is_package - statement.level, 0)]
        return ".".join(filter(None, [*(base if statement.level else ()), statement.module]))

    @cached_property
    def imports(self) -> frozenset[str]:
        """All that it imports anywhere. `from a import b` gives `a` and `a.b`."""
        names: set[str] = set()
        for statement in statements_in(self.body, nested=True):
            if isinstance(statement, ast.Import):
                names.update(alias.name for alias in statement.names)
            elif isinstance(statement, ast.ImportFrom):
                module = self.imported_module(statement)
                names.update([module, *(f"{module}.{alias.name}" for alias in statement.names)])
        return frozenset(names)


class Finder(Protocol):
    def __call__(self, name: str, /) -> Source | None:
        """The module of that dotted name, if the analysis may read it."""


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


def statements_in(body: Sequence[ast.stmt], *, nested: bool = False) -> Iterator[ast.stmt]:
    """Those of one scope at any depth of `if` and the like, or with `nested` of all scopes."""
    pending: list[ast.AST] = list(reversed(body))
    while pending:
        node = pending.pop()
        if isinstance(node, ast.stmt):
            yield node
        is_compound = hasattr(node, "body") or isinstance(node, ast.Match)
        if is_compound and (nested or not isinstance(node, _DEFINITIONS)):
            pending += reversed([each for name in _BLOCKS for each in getattr(node, name, ())])
