"""The variables of one run through a function, a class body or a module."""

import ast
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from substrax._analysis.domain.state import Cell, Join
from substrax._analysis.domain.values import Value
from substrax._analysis.project import scopes
from substrax._analysis.project.source import statements_in


class Scope(Cell):
    """A set of variables, which are its slots."""

    def __init__(
        self,
        parent: "Scope | None",
        body: Sequence[ast.stmt],
        slots: dict[str, Value] | None = None,
    ) -> None:
        super().__init__(slots)
        self.parent, self.body, self.is_private = parent, body, True
        self.foreign: dict[str, ast.Global | ast.Nonlocal] = {}
        """The names that it has declared to be those of another scope."""
        self.declared: dict[str, Value] = {}
        """The annotations of the variables that are declared without a value."""
        self.axes: set[str] = set()
        """The variables into which a shape has been unpacked."""

    def merged(self, key: Any, contents: list[Any], join: Join) -> Any:
        """The join of the branches that bind it, as it cannot be read after the others."""
        return join([each for each in contents if each is not None])

    @cached_property
    def last_bound(self) -> dict[str, int]:
        """The last line of a statement that binds each of its names."""
        return {
            name: max(
                each.lineno if isinstance(each, scopes.DEFINITIONS) else each.end_lineno or 0
                for each in statements
            )
            for name, statements in scopes.bindings_in(self.body).items()
        }

    @cached_property
    def shared(self) -> set[str]:
        """Its names that a function inside it may set."""
        inside = statements_in(self.body, nested=True)
        return {name for each in inside if isinstance(each, ast.Nonlocal) for name in each.names}

    def holder(self, name: str) -> "Scope | None":
        scope: Scope | None = self
        while scope is not None and name not in scope.slots:
            scope = scope.parent
        return scope

    def capture(self) -> None:
        scope: Scope | None = self
        while scope is not None:
            scope.is_private, scope = False, scope.parent
