"""The generated function that writes a record."""

from collections.abc import Callable, Mapping

from substrax._spec.choices import has_fallback
from substrax._spec.tree import Form, Node, bare, bare_members
from substrax.records._arrays import names_sizes
from substrax.records._json import checked_text
from substrax.records._leaves import member_of
from substrax.records._quick import Branch, Convert, Generator, Lines, Trail, chosen, unless
from substrax.records._write_leaves import Writer

_SEQUENCES = {Form.LIST: "list", Form.TUPLE: "tuple"}


def quick_writer(root: Node, writer: Callable[[Node], Writer]) -> Writer:
    return _Writing(writer).function(root)


class _Writing(Generator):
    def __init__(self, writer: Callable[[Node], Writer]) -> None:
        super().__init__()
        self._writer = writer
        self.branchers = {
            **dict.fromkeys((Form.LITERAL, Form.ENUM, Form.FLAG), self._member),
            **dict.fromkeys(_SEQUENCES, self._sequence),
            Form.FIXED_TUPLE: self._fixed_tuple,
            Form.MAPPING: self._mapping,
            Form.RECORD: self._record,
        }

    def parts(self, node: Node) -> list[Node]:
        return bare_members(node)  # Constraints are checked by reading back.

    def careful(self, node: Node, inside: Trail) -> Convert:
        return self._writer(node)

    def key(self, node: Node, variable: str, mapping: str, inside: Trail) -> Lines:
        """No two keys of exactly the declared classes are written as the same text."""
        parts = self.parts(node.args[0])
        texts = [part for part in parts if part.form is not Form.INT]
        branches = [each for part in texts for each in self._member(part, variable, inside)]
        if len(texts) < len(parts):
            branches.append((f"type({variable}) is int", [f"{variable} = f'{{{variable}}}'"]))
        if any(part.form is Form.STR for part in parts):
            branches.append(
                (f"type({variable}) is str", [f"{self.name(checked_text)}({variable})"])
            )
        other = [self.handed_over(node, mapping, inside[:-1]), "break"]
        return unless(self.as_it_is(texts, variable), chosen(branches, other))

    def taken(self, done: str, mapping: str, inside: Trail) -> Lines:
        return [f"{mapping} = {done}"]

    def _member(self, node: Node, variable: str, _inside: Trail) -> list[Branch]:
        values = {id(member_of(each)): each.value for each in node.choices if each.enum}
        if not values:
            return []
        # Any instance of such a class is a member, or a combination of flags.
        is_closed = node.form is Form.FLAG or (node.form is Form.ENUM and not has_fallback(node))
        if is_closed and all(each._value_ is each.value for each in node.source):
            condition = f"type({variable}) is {self.name(node.source)}"
            return [(condition, [f"{variable} = {variable}._value_"])]
        table = self.name(values)
        return [(f"id({variable}) in {table}", [f"{variable} = {table}[id({variable})]"])]

    def _sequence(self, node: Node, variable: str, inside: Trail) -> list[Branch]:
        condition = f"type({variable}) is {_SEQUENCES[node.form]}"
        return [(condition, self.items(node, variable, inside))]

    def _fixed_tuple(self, node: Node, variable: str, inside: Trail) -> list[Branch]:
        condition = f"type({variable}) is tuple and len({variable}) == {len(node.args)}"
        return [(condition, self.fixed_items(node, variable, inside, "[]"))]

    def _mapping(self, node: Node, variable: str, inside: Trail) -> list[Branch]:
        if any(part.form in (Form.CUSTOM, Form.UNKNOWN) for part in self.parts(node.args[0])):
            return []
        condition = f"type({variable}) is dict or isinstance({variable}, {self.name(Mapping)})"
        return [(condition, self.entries(node, variable, inside))]

    def _record(self, node: Node, variable: str, inside: Trail) -> list[Branch]:
        # The writer of a custom field is also given the record.
        if names_sizes(node) or any(bare(field.node).form is Form.CUSTOM for field in node.fields):
            return []
        lines: Lines = []
        entries: list[str] = []
        for field in node.fields:
            value = self.variable()
            lines.append(f"{value} = {variable}.{field.name}")
            lines += self.convert(field.node, value, inside)
            entries.append(f"{field.name!r}: {value}")
        lines.append(f"{variable} = {{{', '.join(entries)}}}")
        return [(f"type({variable}) is {self.name(node.source)}", lines)]
