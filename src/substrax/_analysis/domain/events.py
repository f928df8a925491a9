"""What the interpreter records as it runs, which is all that the rules read."""

import ast
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from substrax._analysis.domain.paths import Entered, Path
from substrax._analysis.domain.places import Module, Origin, Site
from substrax._analysis.domain.values import Value
from substrax._analysis.finding import Role


class Event[T](NamedTuple):
    about: T
    site: Site
    path: Path
    """From the code being checked down to the function that holds `site`."""
    is_in_a_test: bool = False

    @property
    def calls(self) -> tuple[Entered, ...]:
        return self.path.calls

    @property
    def sites(self) -> tuple[Site, ...]:
        return (*(each.site for each in self.path.calls), self.site)


class Assigned(NamedTuple):
    subject: str
    shape: str | None
    dtype: str | None
    reason: str | None
    role: Role = Role.ASSIGNED
    layer: str | None = None


class Revealed(NamedTuple):
    fact: Assigned
    value: Value


class Spent(NamedTuple):
    """A budget has run out."""

    budget: str


class Fault(NamedTuple):
    error: Exception


@dataclass
class Recording:
    module: Module
    find: Callable[[str], Module | None]
    events: list[Event[object]] = field(default_factory=list[Event[object]])
    traced_bodies: set[object] = field(default_factory=set[object])
    """The functions that some call runs under a transform."""

    quiet: set[ast.stmt] = field(default_factory=set[ast.stmt])
    """The definitions whose check met nothing to report."""
    operations: dict[ast.expr, Origin | None] = field(default_factory=dict[ast.expr, Origin | None])
    """The module's operations on arrays, each with what lost its shape if no run has known it."""
    is_read_back: bool = False
    """Another module that was followed has imported this one."""

    def of[T](self, kind: type[T]) -> list[Event[T]]:
        return [
            Event(each.about, *each[1:]) for each in self.events if isinstance(each.about, kind)
        ]
