"""One module's text, and what is worked out from it once."""

import ast
from dataclasses import dataclass
from functools import cached_property

from substrax.mypy import _parsing
from substrax.mypy.shapes.flow.changes import Changes, changes_in


@dataclass(eq=False)
class Source:
    name: str
    text: str
    is_package: bool = False
    is_followed: bool = True
    """If not, only the statements outside its functions may be relied on."""

    @cached_property
    def body(self) -> list[ast.stmt]:
        return _parsing.statements_of(self.text)

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def changes(self) -> Changes:
        return changes_in(self.body, self.text)

    @cached_property
    def has_other_tensors(self) -> bool:
        return "torch" in self.text or "tensorflow" in self.text

    def mentions(self, node: ast.stmt | ast.expr, word: str) -> bool:
        return any(word in line for line in self.lines[node.lineno - 1 : node.end_lineno])

    def imported_module(self, statement: ast.ImportFrom) -> str:
        parts = self.name.split(".")
        base = parts[: max(len(parts) + self.is_package - statement.level, 0)]
        return ".".join(filter(None, [*(base if statement.level else ()), statement.module]))
