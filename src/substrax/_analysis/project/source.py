"""One module's text, and its syntax tree."""

import ast
import re
import sys
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Protocol

_CLAUSES = frozenset({ast.ExceptHandler, ast.match_case})
# The fields that hold statements, from the last to the first.
_BLOCKS: dict[type, tuple[str, ...]] = {
    **dict.fromkeys((ast.If, ast.For, ast.AsyncFor, ast.While), ("orelse", "body")),
    **dict.fromkeys((ast.Try, ast.TryStar), ("finalbody", "orelse", "handlers", "body")),
    **dict.fromkeys((ast.With, ast.AsyncWith, *_CLAUSES), ("body",)),
    ast.Match: ("cases",),
}
_ALL_BLOCKS = _BLOCKS | dict.fromkeys(
    (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef), ("body",)
)

# What newer Pythons have added, by the parser's message and the line that it refuses.
_NEWER_SYNTAX = {
    r"\b(?:def|class|type) +\w+\[[^\]]*=": ("a type parameter's default", (3, 13)),
    r"(?i)(?<![\w'\"])(?:tr?|rt)['\"]": ("a template string", (3, 14)),
    r"^multiple exception types": ("except without parentheses", (3, 14)),
    r"\n\s*lazy +(?:import|from) ": ("a lazy import", (3, 15)),
    r"unpacking cannot be used in (?:dict )?comprehension": ("unpacking here", (3, 15)),
}


class Place(NamedTuple):
    """Where a person finds a line."""

    line: int
    text: str
    cell: int | None = None
    """In a notebook: counted from 1 over all cells. `line` then counts within the cell."""


class Problem(NamedTuple):
    """Why a file, or a cell of it, cannot be read."""

    message: str
    line: int | None = None
    cell: int | None = None


@dataclass(eq=False)
class Source:
    name: str
    """The module's dotted name."""
    path: str
    text: str
    is_package: bool = False
    unread: tuple[Problem, ...] = ()
    """Why some or all of the file is missing from `text`."""
    lost: frozenset[int] = frozenset()
    """The half-typed lines that others stand in for."""

    @cached_property
    def _parsed(self) -> list[ast.stmt] | Problem:
        return parse(self.text)

    @cached_property
    def body(self) -> list[ast.stmt]:
        """Empty if the text cannot be parsed."""
        return [] if isinstance(self._parsed, Problem) else self._parsed

    @property
    def problems(self) -> tuple[Problem, ...]:
        return (*self.unread, self._parsed) if isinstance(self._parsed, Problem) else self.unread

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def place(self, line: int) -> Place:
        return Place(line, self.lines[line - 1] if 0 < line <= len(self.lines) else "")

    def characters_before(self, line: int, column: int) -> int:
        """Syntax trees count columns in UTF-8 bytes, and people in characters."""
        start = self.place(line).text.encode(errors="replace")[:column]
        return len(start.decode(errors="ignore"))

    def line_name(self, line: int) -> str:
        """How a message refers to a line."""
        return f"line {line}"

    def displays(self, line: int) -> bool:
        """Whether the value of an expression that ends on this line is shown, and so is used."""
        return False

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
        """The module of that dotted name if the interpreter may follow it, or see `queries`."""


def parse(text: str | bytes) -> list[ast.stmt] | Problem:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text).body
    except SyntaxError as error:
        return Problem(_explained(error), error.lineno)
    except ValueError as error:
        return Problem(str(error))
    except (RecursionError, MemoryError):
        return Problem("nested too deeply for Python's parser: split the longest expression")


def _explained(error: SyntaxError) -> str:
    for pattern, (what, version) in _NEWER_SYNTAX.items():
        if sys.version_info < version and re.search(pattern, f"{error.msg}\n{error.text}"):
            needed, running = ("{}.{}".format(*each) for each in (version, sys.version_info))
            return (
                f"{error.msg}: {what} needs Python {needed}, which is newer than the {running} "
                f"that runs substrax. Install substrax with Python {needed}"
            )
    return error.msg


def statements_of(text: str | bytes) -> list[ast.stmt]:
    """Empty if it cannot be parsed: mypy reads newer syntax than the Python that runs it."""
    parsed = parse(text)
    return [] if isinstance(parsed, Problem) else parsed


def expression_of(text: str) -> ast.expr | None:
    match statements_of(f"({text}\n)"):
        case [ast.Expr(value=expression)]:
            return expression
        case _:
            return None


def statements_in(body: Sequence[ast.stmt], *, nested: bool = False) -> Iterator[ast.stmt]:
    """Those of one scope at any depth of `if` and the like, or with `nested` of all scopes."""
    blocks = _ALL_BLOCKS if nested else _BLOCKS
    pending: list[Any] = list(reversed(body))
    while pending:
        node = pending.pop()
        if node.__class__ not in _CLAUSES:
            yield node
        for name in blocks.get(node.__class__, ()):
            pending += getattr(node, name)[::-1]
