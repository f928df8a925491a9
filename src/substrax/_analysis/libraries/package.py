"""The record that describes one library, and the hooks by which it watches the checked code."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from substrax._analysis.domain.calls import Call, Host
from substrax._analysis.domain.state import Mark
from substrax._analysis.domain.values import Library, Object, Value
from substrax._analysis.libraries.refusing import Refusals
from substrax._analysis.libraries.rows import Arguments, Row
from substrax._analysis.libraries.traits import Trait


class Hooks:
    """What a library is told of code that imports it. A subclass overrides those that it needs."""

    def on_condition(self, host: Host, value: Value) -> None:
        """The truth of a value is tested."""

    def on_format(self, host: Host, value: Value) -> None:
        """A value is given a format, such as `:.3f`."""

    def on_membership(self, host: Host, value: Value, container: Value) -> None:
        """`value in container` is tested."""

    def on_comparison(self, call: Call) -> None:
        """Two values that may be arrays meet in `==` or `!=`."""

    def on_index(self, host: Host, owner: Value, index: Value) -> None:
        """`owner[index]` is about to be read."""

    def after_index(self, owner: Value, index: Value, result: Value) -> Value:
        """What `owner[index]` gives, for an array or an unknown value."""
        return result

    def method(self, owner: Value, name: str) -> Value | None:
        """The method that is called, if the library knows it better than the interpreter does."""
        return None

    def after_method(self, name: str, call: Call, result: Value, start: Mark) -> None:
        """The code has called a method of that name, which began at the mark."""

    def refuses(self, name: str, call: Call) -> bool:
        """The code itself calls a function of any library. True if a refusal has been recorded."""
        return False

    def on_call(self, name: str, call: Call) -> None:
        """A function of any library, or a method of an array, is about to be called."""

    def on_validation(self, model: Value, call: Call) -> None:
        """A record that converts its fields, and has no validators of its own, is constructed."""

    def on_store(self, host: Host, owner: Object, name: str, value: Value) -> None:
        """An attribute of an instance of one of the project's classes is about to be set."""

    def on_row(self, given: Arguments) -> None:
        """The rule of a row is about to run."""

    def after_row(self, name: str, call: Call, result: Value) -> Value:
        """What a row that computes arrays gives."""
        return result


class Variable(NamedTuple):
    """A name of a library whose value depends on the run, as that of `sys.argv` does."""

    read: Callable[[Call], Value]
    store: Callable[[Call, Value], None]


@dataclass(frozen=True, eq=False)
class Package:
    """All that the analysis knows of one library. Every name in it is qualified."""

    families: Mapping[str, Sequence[Row]] = field(default_factory=dict[str, Sequence[Row]])
    """Its rows, under the headings of `docs/operations.md`."""
    builds_on: Sequence["Package"] = ()
    """The libraries whose hooks it needs, and whose rows may have a home in it."""
    homes: Mapping[str, str] = field(default_factory=dict[str, str])
    """A pattern of the modules that define or repeat names, and the module that the rows use."""
    internals: str = ""
    """A pattern of the modules whose source is not followed, as it would tell nothing."""
    constants: Mapping[str, Value] = field(default_factory=dict[str, Value])
    variables: Mapping[str, Variable] = field(default_factory=dict[str, Variable])
    bases: Mapping[str, Trait] = field(default_factory=dict[str, Trait])
    """Base classes that give a class only traits. One with methods is a `LibraryClass` in a row."""
    decorators: Mapping[str, Trait] = field(default_factory=dict[str, Trait])
    """Those of classes."""
    checkers: Collection[str] = ()
    """Decorators that enforce annotations as the program runs."""
    validators: Collection[str] = ()
    """Decorators of methods that may change the fields of a record."""
    array_classes: Mapping[str, Library] = field(default_factory=dict[str, Library])
    """Its classes of arrays and their scalars, and whose arrays their instances are."""
    containers: Collection[str] = ()
    """Classes of which no number, text, array or container of Python's own is an instance."""
    test_cases: Collection[str] = ()
    """Base classes whose methods are tests."""
    errors: tuple[str, ...] = ()
    """How the names begin of the exceptions that a mismatch may raise."""
    arrays: Library = Library.JAX
    """Whose rules the arrays of its rows follow."""
    hooks: Hooks | None = None
    refusals: Refusals = ()
    """What looks at a call for what is wrong whatever the sizes, in code that imports it."""

    @cached_property
    def lineage(self) -> "list[Package]":
        """All that it builds on, and last itself."""
        return [*dict.fromkeys(e for base in self.builds_on for e in base.lineage), self]

    @cached_property
    def rows(self) -> dict[str, Row]:
        inherited = {name: row for base in self.builds_on for name, row in base.rows.items()}
        return inherited | self.own_rows()

    def own_rows(self) -> dict[str, Row]:
        return {
            f"{home}.{name}": row
            for rows in self.families.values()
            for row in rows
            for home in row.homes
            for name in row.names.split()
        }

    def mentions(self, name: str) -> bool:
        """Whether it is listed as something other than a row."""
        return any(name in each for each in (self.constants, self.bases, self.decorators))

    def public_home(self, module: str) -> str:
        for pattern, home in self.homes.items():
            if found := re.fullmatch(pattern, module):
                return found.expand(home)
        return module
