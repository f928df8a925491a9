"""The state of one run through a function, a class body or a module."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from substrax.mypy.shapes.annotations.declared import Bindings
from substrax.mypy.shapes.flow.source import Source
from substrax.mypy.shapes.flow.variables import Changed, Variables
from substrax.mypy.shapes.sizes import Kind, Origin
from substrax.mypy.shapes.values import Array, Value

if TYPE_CHECKING:
    from substrax.mypy.shapes.flow.functions import Function
    from substrax.mypy.shapes.flow.program import Namespace, Program

type Node = ast.expr | ast.stmt


class Finding(NamedTuple):
    node: Node
    within: Node
    """The statement or call on any of whose lines an ignore comment counts."""
    about: Exception | Array
    """A clash, a fault of the analysis, or the answer to `reveal_type`."""
    doubt: int


class Enclosing(NamedTuple):
    frame: Frame
    line: int
    """Where the inner function is defined. What is bound after that is not known to it."""


@dataclass(eq=False, slots=True)
class Frame:
    program: Program
    source: Source
    enclosing: Enclosing | None = None
    function: Function | None = None
    namespace: Namespace | None = None
    """The class or module whose body this is."""
    depth: int = 0
    """0 for code that is being checked, and more for code that is run only for its result."""
    doubt: int = 0
    """How many conditions that we cannot decide must hold for the code to get here."""
    first_doubt: int = 0
    loops: int = 0
    is_repeating: bool = False
    """In a loop whose turns are not run one by one."""
    variables: Variables = field(default_factory=Variables)
    bindings: Bindings = field(default_factory=lambda: Bindings(Kind.ANY))
    declared_only: dict[str, Value] = field(default_factory=dict[str, Value])
    """The annotations of variables that are declared without a value."""
    returned: list[Value] = field(default_factory=list[Value])
    findings: list[Finding] = field(default_factory=list[Finding])

    @property
    def is_certain(self) -> bool:
        """Whether each call of the function runs this very step once."""
        return self.doubt == self.first_doubt and not self.is_repeating

    def origin(self, what: str, node: Node | ast.arg) -> Origin:
        return Origin(what, self.source.name, node.lineno if self.source.is_followed else 0)

    def report(self, node: Node, about: Exception | Array, within: Node | None = None) -> None:
        self.findings.append(Finding(node, within or node, about, self.doubt))

    def either(self, branches: Sequence[Callable[[], bool]]) -> bool:
        """Run each, and keep what is sure after those that go on. False if none does."""
        outcomes: list[Changed] = []
        self.doubt += 1
        for branch in branches:
            mark = self.variables.mark()
            goes_on = branch()
            changed = self.variables.take_back(mark)
            outcomes += [changed] * goes_on
        self.doubt -= 1
        self.variables.update(self.variables.joined(outcomes))
        return bool(outcomes)
