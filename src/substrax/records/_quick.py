"""Generates one straight-line function that converts a record whose values are as declared.

It is several times as fast as the writers and validators, which make a call for each value, and
hands them whatever it does not expect. It keeps no paths: after a refusal they are run for those.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from itertools import count
from typing import Any

from substrax._spec.tree import Form, Node, bare_members, reachable

type Lines = list[str]
type Branch = tuple[str, Lines]
"""A condition, and the statements that convert a value that meets it."""
type Trail = tuple[Node, ...]
"""The containers around a value, from the root on."""
type Convert = Callable[[Any], Any]

# When a value is the same in a record and in its JSON.
_SCALARS = {
    Form.NONE: "{0} is None",
    Form.BOOL: "type({0}) is bool",
    Form.INT: "type({0}) is int",
    Form.FLOAT: "type({0}) is float",
    Form.STR: "type({0}) is str and {0}.isascii()",
}
_AS_IT_IS = _SCALARS | {Form.JSON: " or ".join(reversed(_SCALARS.values()))}

# Python nests at most 20 loops, and a class that is used in many places must not multiply.
_MOST_LEVELS = 8
_MOST_VALUES = 2000


def indented(lines: Lines) -> Lines:
    return [f"    {line}" for line in lines]


def chosen(branches: list[Branch], otherwise: Lines) -> Lines:
    lines: Lines = []
    for condition, body in branches:
        lines += [f"{'elif' if lines else 'if'} {condition}:", *indented(body)]
    return [*lines, "else:", *indented(otherwise)] if lines else otherwise


def unless(condition: str, lines: Lines) -> Lines:
    return [f"if not ({condition}):", *indented(lines)] if condition else lines


def by_kind(pairs: Iterable[tuple[object, object]]) -> dict[str, dict[object, object]]:
    """A table for each class of scalar, since Python holds 1, 1.0 and True equal."""
    tables: dict[str, dict[object, object]] = {}
    for value, item in pairs:
        if type(value) in (str, int, float, bool):
            tables.setdefault(type(value).__name__, {})[value] = item
    return tables


class Generator(ABC):
    """Field names are identifiers. Everything else reaches the code as a named object."""

    def __init__(self) -> None:
        self._names: dict[str, Any] = {}
        self._numbers = count()
        self._values = 0
        self.branchers: dict[Form, Callable[[Node, str, Trail], list[Branch]]] = {}

    @abstractmethod
    def parts(self, node: Node) -> list[Node]:
        """The members of an annotation that a value may be converted as."""

    @abstractmethod
    def careful(self, node: Node, inside: Trail) -> Convert:
        """What converts or refuses any value."""

    @abstractmethod
    def key(self, node: Node, variable: str, mapping: str, inside: Trail) -> Lines:
        """Statements that convert a key, or else convert the whole mapping and leave its loop."""

    @abstractmethod
    def taken(self, done: str, mapping: str, inside: Trail) -> Lines:
        """Statements that replace a mapping by its converted entries."""

    def function(self, root: Node) -> Convert:
        body = [*self.convert(root, "value", ()), "return value"]
        exec("\n".join(["def convert(value):", *indented(body)]), self._names)
        convert: Convert = self._names["convert"]
        return convert

    def variable(self) -> str:
        return f"_{next(self._numbers)}"

    def name(self, thing: object) -> str:
        name = self.variable()
        self._names[name] = thing
        return name

    def convert(self, node: Node, variable: str, inside: Trail) -> Lines:
        """Statements that replace a variable's value by what it is converted to."""
        self._values += 1
        handed_over = self.handed_over(node, variable, inside)
        converting = chosen(self.branches(node, variable, inside), [handed_over])
        return unless(self.as_it_is(self.parts(node), variable), converting)

    def branches(self, node: Node, variable: str, inside: Trail) -> list[Branch]:
        has_room = len(inside) < _MOST_LEVELS and self._values < _MOST_VALUES
        return [
            branch
            for part in self.parts(node)
            if part.form in self.branchers and (part.choices or (has_room and part not in inside))
            for branch in self.branchers[part.form](part, variable, (*inside, part))
        ]

    def handed_over(self, node: Node, variable: str, inside: Trail) -> str:
        """Most are never called, so each is made on its first call."""
        name = self.variable()

        def first_call(value: object) -> object:
            self._names[name] = convert = self.careful(node, inside)
            return convert(value)

        self._names[name] = first_call
        return f"{variable} = {name}({variable})"

    def as_it_is(self, parts: list[Node], variable: str) -> str:
        """The condition under which a value needs no converting. Empty if there is none."""
        checks = [_AS_IT_IS[part.form].format(variable) for part in parts if part.form in _AS_IT_IS]
        literals = [each.value for part in parts for each in part.choices if each.enum is None]
        checks += [
            f"type({variable}) is {kind} and {variable} in {self.name(values)}"
            for kind, values in by_kind((each, each) for each in literals).items()
        ]
        return " or ".join(checks)

    def _is_flat(self, node: Node) -> bool:
        parts = self.parts(node)
        return bool(parts) and all(
            part.form in _SCALARS or (part.choices and not any(each.enum for each in part.choices))
            for part in parts
        )

    def _copied(self, loop: str, check: str, copy: str, variable: str, inside: Trail) -> Lines:
        hand_over = self.handed_over(inside[-1], variable, inside[:-1])
        body = unless(check or "False", [hand_over, "break"])
        return [loop, *indented(body), "else:", f"    {variable} = {copy}"]

    def items(self, node: Node, variable: str, inside: Trail, *, to_tuple: bool = False) -> Lines:
        item, done = self.variable(), self.variable()
        loop = f"for {item} in {variable}:"
        if self._is_flat(node.args[0]):
            copy = f"tuple({variable})" if to_tuple else f"[*{variable}]"
            check = self.as_it_is(self.parts(node.args[0]), item)
            return self._copied(loop, check, copy, variable, inside)
        body = [*self.convert(node.args[0], item, inside), f"{done}.append({item})"]
        result = f"tuple({done})" if to_tuple else done
        return [f"{done} = []", loop, *indented(body), f"{variable} = {result}"]

    def fixed_items(self, node: Node, variable: str, inside: Trail, brackets: str) -> Lines:
        items = [self.variable() for _ in node.args]
        lines = [f"[{', '.join(items)}] = {variable}"]
        for arg, item in zip(node.args, items, strict=True):
            lines += self.convert(arg, item, inside)
        listed = "".join(f"{item}, " for item in items)
        return [*lines, f"{variable} = {brackets[0]}{listed}{brackets[1]}"]

    def _copied_entries(self, node: Node, variable: str, inside: Trail) -> Lines:
        """For a mapping whose keys and values all stay as they are."""
        key = self.variable()
        key_check = self.as_it_is(self.parts(node.args[0]), key) or "False"
        check = self.as_it_is(self.parts(node.args[1]), f"{variable}[{key}]") or "False"
        loop, copy = f"for {key} in {variable}:", f"{{**{variable}}}"
        return self._copied(loop, f"({key_check}) and ({check})", copy, variable, inside)

    def entries(self, node: Node, variable: str, inside: Trail) -> Lines:
        if all(map(self._is_flat, node.args)) and not has_integer_keys(node):
            return self._copied_entries(node, variable, inside)
        key, item, done = self.variable(), self.variable(), self.variable()
        # `items()` repays its cost only for many entries, as there are where they hold records.
        if any(each.form is Form.RECORD for each in reachable(node.args)):
            loop = [f"for {key}, {item} in {variable}.items():"]
        else:
            loop = [f"for {key} in {variable}:", f"    {item} = {variable}[{key}]"]
        body = [*self.key(node, key, variable, inside), *self.convert(node.args[1], item, inside)]
        loop += indented([*body, f"{done}[{key}] = {item}"])
        return [f"{done} = {{}}", *loop, "else:", *indented(self.taken(done, variable, inside))]


def has_integer_keys(mapping: Node) -> bool:
    return any(part.form is Form.INT for part in bare_members(mapping.args[0]))
