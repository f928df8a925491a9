"""What the interpreter records as it runs, which is all that the rules read."""

import ast
from dataclasses import dataclass, field
from typing import NamedTuple

from substrax._analysis.domain.places import Site
from substrax._analysis.domain.sizes import Module, Origin
from substrax._analysis.domain.values import Value
from substrax._analysis.finding import Role


class Entered(NamedTuple):
    """A call that was followed into its function."""

    title: str
    site: Site
    arrays: int = 0
    """How many of its arguments may be or hold arrays or floats."""


class Event[T](NamedTuple):
    about: T
    site: Site
    calls: tuple[Entered, ...]
    """From the code being checked down to the function that holds `site`."""
    conditions: int
    """How many conditions that we cannot decide must hold for the code to get here."""
    is_sure: bool
    """No condition that we cannot decide lies between the first of those calls and here."""
    is_behind_a_flag: bool
    """Such a condition lies anywhere on the way, other than a test for an optional value."""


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


type EqualSettings = tuple[object, frozenset[str]]


@dataclass
class Recording:
    module: Module
    events: list[Event[object]] = field(default_factory=list[Event[object]])
    equal_settings: set[EqualSettings] = field(default_factory=set[EqualSettings])
    """Two parameters or fields that some call gives one size, and the function or class of them."""

    traced_bodies: set[object] = field(default_factory=set[object])
    """The functions that some call runs under a transform."""

    quiet: dict[ast.stmt, frozenset[frozenset[str]]] = field(
        default_factory=dict[ast.stmt, frozenset[frozenset[str]]]
    )
    """The definitions whose check met nothing to report, with the settings that it saw equal."""
    operations: dict[ast.expr, Origin | None] = field(default_factory=dict[ast.expr, Origin | None])
    """The module's operations on arrays, each with what lost its shape if no run has known it."""
    is_read_back: bool = False
    """Another module that was followed has imported this one."""

    def of[T](self, kind: type[T]) -> list[Event[T]]:
        return [
            Event(each.about, *each[1:]) for each in self.events if isinstance(each.about, kind)
        ]
