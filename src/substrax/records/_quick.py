"""Generates one straight-line function that writes a record whose values are as declared.

It is several times as fast as the writers, which make a call for each value, and hands them
whatever it does not expect. It keeps no paths: after a refusal they are run to find those.
"""

from collections.abc import Callable
from itertools import count
from typing import Any

from substrax._spec.tree import Form, Node, bare, bare_members
from substrax.records._arrays import names_sizes
from substrax.records._write_leaves import Writer

# When a value is already what it is written as.
_AS_IT_IS = {
    Form.NONE: "{0} is None",
    Form.BOOL: "type({0}) is bool",
    Form.INT: "type({0}) is int",
    Form.FLOAT: "type({0}) is float",
    Form.STR: "type({0}) is str and {0}.isascii()",
}
_SEQUENCES = {Form.LIST: "list", Form.TUPLE: "tuple"}

# Python nests at most 20 loops, and a class that is used in many places must not multiply.
_MOST_LEVELS = 8
_MOST_VALUES = 2000


def quick_writer(root: Node, writer: Callable[[Node], Writer]) -> Writer:
    generator = _Generator(writer)
    body = generator.convert(root, "value", ())
    exec("\n".join(["def write(value):", *_indented([*body, "return value"])]), generator.names)
    write: Writer = generator.names["write"]
    return write


def _indented(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]


def _as_it_is(node: Node, variable: str) -> str:
    checks = (_AS_IT_IS[part.form] for part in bare_members(node) if part.form in _AS_IT_IS)
    return " or ".join(check.format(variable) for check in checks)


class _Generator:
    """Field names are identifiers. Everything else reaches the code as a named object."""

    def __init__(self, writer: Callable[[Node], Writer]) -> None:
        self.names: dict[str, Any] = {}
        self._writer = writer
        self._numbers = count()
        self._values = 0

    def _name(self, thing: object = None) -> str:
        name = f"_{next(self._numbers)}"
        if thing is not None:
            self.names[name] = thing
        return name

    def convert(self, node: Node, variable: str, inside: tuple[Node, ...]) -> list[str]:
        """Statements that replace a variable's value by its JSON."""
        self._values += 1
        has_room = len(inside) < _MOST_LEVELS and self._values < _MOST_VALUES
        branches = [
            branch
            for part in bare_members(node)
            if has_room and part not in inside
            if (branch := self._branch(part, variable, (*inside, part)))
        ]
        lines: list[str] = []
        for condition, body in branches:
            lines += [f"{'elif' if lines else 'if'} {condition}:", *_indented(body)]
        unexpected = f"not ({_as_it_is(node, variable) or False})"
        call = f"{variable} = {self._name(self._writer(node))}({variable})"
        return [*lines, f"{'elif' if lines else 'if'} {unexpected}:", f"    {call}"]

    def _branch(
        self, node: Node, variable: str, inside: tuple[Node, ...]
    ) -> tuple[str, list[str]] | None:
        if node.form in _SEQUENCES:
            return f"type({variable}) is {_SEQUENCES[node.form]}", self._items(
                node, variable, inside
            )
        # The writer of a custom field is also given the record.
        plain = all(bare(field.node).form is not Form.CUSTOM for field in node.fields)
        if node.form is Form.RECORD and plain and not names_sizes(node):
            return f"type({variable}) is {self._name(node.source)}", self._fields(
                node, variable, inside
            )
        return None

    def _fields(self, node: Node, variable: str, inside: tuple[Node, ...]) -> list[str]:
        lines: list[str] = []
        entries: list[str] = []
        for field in node.fields:
            value = self._name()
            lines += [
                f"{value} = {variable}.{field.name}",
                *self.convert(field.node, value, inside),
            ]
            entries.append(f"{field.name!r}: {value}")
        return [*lines, f"{variable} = {{{', '.join(entries)}}}"]

    def _items(self, node: Node, variable: str, inside: tuple[Node, ...]) -> list[str]:
        item, done = self._name(), self._name()
        if all(part.form in _AS_IT_IS for part in bare_members(node.args[0])):
            return [
                f"for {item} in {variable}:",
                f"    if not ({_as_it_is(node.args[0], item)}):",
                f"        {variable} = {self._name(self._writer(node))}({variable})",
                "        break",
                "else:",
                f"    {variable} = [*{variable}]",
            ]
        body = [*self.convert(node.args[0], item, inside), f"{done}.append({item})"]
        return [
            f"{done} = []",
            f"for {item} in {variable}:",
            *_indented(body),
            f"{variable} = {done}",
        ]
