"""Follows data and its annotation side by side. None is an annotation that says nothing."""

from collections.abc import Iterator
from itertools import chain, count, repeat
from typing import Any

from substrax._spec import unions
from substrax._spec.tree import Form, Node, bare_members
from substrax._spec.words import Wanted, Word, meaning
from substrax.records import _choosing

ARRAYS = (
    Form.LIST,
    Form.TUPLE,
    Form.SET,
    Form.FROZENSET,
    Form.FIXED_TUPLE,
    Form.NAMED_TUPLE,
    Form.PARTITION,
)
OBJECTS = (Form.RECORD, Form.TYPED_DICT, Form.MAPPING, Form.NAMED_TUPLE)

_FREE = Node(Form.JSON, "JsonValue")
_NAME = Node(Form.STR, "str")
AXIS = Node(Form.UNION, "axis", [_NAME, Node(Form.NONE, "None"), Node(Form.LIST, "axes", [_NAME])])
"""An entry of a `PartitionSpec`."""


def options(node: Node | None) -> list[Node]:
    """What a value may be, looking through aliases, unions, constraints and validators."""
    found: list[Node] = []
    for each in bare_members(node or _FREE):
        declared = each.source.declared if each.form is Form.CUSTOM else None
        found += [each] if declared is None else options(declared)
    return found


def tag_of(node: Node | None) -> str | None:
    objects = [each for each in options(node) if unions.is_object(each)]
    return unions.find_tag(objects) if len(objects) > 1 else None


class Holders:
    """Picks the member of an annotation that holds a list or a dictionary."""

    def __init__(self, node: Node | None) -> None:
        found = options(node)
        self.array = next((each for each in found if each.form in ARRAYS), None)
        self._objects = _choosing.labelled([each for each in found if unions.is_object(each)])
        self._object = next((each for form in OBJECTS for each in found if each.form is form), None)
        self.tag = tag_of(node)
        self._tags = _choosing.Tags(self._objects) if self.tag else None
        tags = [entry_node(each, self.tag or "") for each in self._objects.values()]
        self.tag_node = Node(Form.UNION, "tag", [each for each in tags if each is not None])
        self._wanted = Wanted.by(options(self.tag_node))

    def of_object(self, data: dict[str, Any]) -> Node | None:
        if self._tags is None or self.tag is None:
            return self._object
        tag = data.get(self.tag)
        known = {self.tag: meaning(tag, self._wanted)} if isinstance(tag, Word) else data
        return self._objects.get(self._tags.pick(known) or "")


def holder(node: Node | None, data: Any) -> Node | None:
    return Holders(node).array if data.__class__ is list else Holders(node).of_object(data)


def inside(data: Any, held_by: Node | None) -> Iterator[tuple[str | int, Any, Node | None]]:
    """Each index or key, with its value and its annotation."""
    if data.__class__ is list:
        return zip(count(), data, item_nodes(held_by), strict=False)
    return ((key, value, entry_node(held_by, key)) for key, value in data.items())


def item_nodes(array: Node | None) -> Iterator[Node | None]:
    """The annotation of each item, without end."""
    if array is None or array.form is Form.PARTITION:
        return repeat(array and AXIS)
    if array.form in (Form.FIXED_TUPLE, Form.NAMED_TUPLE):
        return chain(array.args, (field.node for field in array.fields), repeat(None))
    return repeat(array.args[0])


def entry_node(mapping: Node | None, key: str) -> Node | None:
    if mapping is None or mapping.form is Form.MAPPING:
        return mapping and mapping.args[1]
    return next((field.node for field in mapping.fields if field.name == key), None)
