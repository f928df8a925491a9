"""What the analysis hands to the plugin, the command and the editor."""

import ast
from collections.abc import Hashable
from enum import Enum, auto
from typing import NamedTuple

from substrax._spec.codes import Code


class Span(NamedTuple):
    """As in Python's syntax trees: lines count from 1, and columns in UTF-8 bytes from 0."""

    line: int
    column: int
    end_line: int
    end_column: int


class Related(NamedTuple):
    """Another place that explains a finding, such as where a size was set."""

    path: str
    line: int
    message: str


class Home(NamedTuple):
    """The place in another file on which a finding belongs."""

    path: str
    span: Span
    message: str = ""
    """Its words there, if they are others."""


class Finding(NamedTuple):
    path: str
    span: Span
    code: str
    message: str
    fix: str
    ignorable_lines: tuple[int, ...] = ()
    """The lines on which an ignore comment silences it."""
    related: tuple[Related, ...] = ()
    home: Home | None = None
    """A front that shows several files at once moves it there."""


class Claim(NamedTuple):
    """What a rule about classes says, before it is known to be the first to say so."""

    code: Code
    subject: Hashable
    """Equal for two claims about one fault."""
    at: ast.expr | ast.stmt
    message: str
    fix: str


class Role(Enum):
    ASSIGNED = auto()
    PART = auto()
    """A returned value, or an item of a tuple that is assigned."""
    USED = auto()


class Fact(NamedTuple):
    """What is known of the value at one place."""

    span: Span
    subject: str
    """The assigned name as it is written, or "return"."""
    shape: str | None = None
    """Such as "(batch, ?, 3)". None if the value is not known to be an array."""
    dtype: str | None = None
    reason: str | None = None
    """Why the value, or a part of its shape, is unknown."""
    role: Role = Role.ASSIGNED
    layer: str | None = None
    """A layer's class and sizes."""


def printable(text: str) -> str:
    """With escapes for the characters that a terminal or a CI log would obey, or hide."""
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


class Note(NamedTuple):
    span: Span
    message: str


class Loss(NamedTuple):
    """What left the shapes of some operations unknown."""

    path: str
    line: int
    what: str
    operations: int


class Coverage(NamedTuple):
    """How much of a file's array code the analysis could see into."""

    operations: int = 0
    known: int = 0
    """The operations whose result had a known shape, on some way to them."""
    losses: tuple[Loss, ...] = ()
    spent: tuple[Note, ...] = ()
    """The definitions whose check ran out of a budget."""


class Unchecked(NamedTuple):
    """What an import that cannot be resolved has hidden from the record rules."""

    line: int
    what: str
    module: str


class Report(NamedTuple):
    """All that was learned of one file."""

    findings: tuple[Finding, ...] = ()
    facts: tuple[Fact, ...] = ()
    """One for each assignment and return of an array or an unknown, if they were asked for."""
    revealed: tuple[Note, ...] = ()
    """The answers to `reveal_type`."""
    faults: tuple[Note, ...] = ()
    """Where the analysis itself failed, and so left code unchecked."""
    coverage: Coverage = Coverage()
    unchecked: tuple[Unchecked, ...] = ()
