"""Turns the errors of the reader into the ones that the user sees."""

from collections.abc import Sequence
from typing import Any

from pydantic_core import ErrorDetails, ValidationError

from substrax._spec.names import closest
from substrax._spec.tree import Form, Node, bare
from substrax.records import _choosing, _steps
from substrax.records._adapted import UNKNOWN_KEY
from substrax.records._errors import MOST_ERRORS, Line, as_line, invalid, reworded
from substrax.records._json import MAX_DEPTH, is_mapping
from substrax.records._reader import HIDDEN

_NO_OBJECT = ("dataclass_type", "dict_type", "invalid-json-value")


def explained(error: ValidationError, root: Node, *, lists_fields: bool) -> ValidationError:
    lines: list[Line] = []
    for detail in error.errors()[: MOST_ERRORS + 1]:
        detail["loc"] = tuple(step for step in detail["loc"] if step != HIDDEN)
        line = as_line(detail)
        if detail["type"] in UNKNOWN_KEY:
            line |= _suggestion(detail, root, lists_fields=lists_fields)
        elif detail["type"] in _NO_OBJECT and _has_to_dict(detail["input"]):
            name = type(detail["input"]).__name__
            line = reworded(detail, f"A {name} is no Mapping. Call .to_dict() on it first")
        lines.append(line)
    return invalid(root.name, lines)


def _suggestion(detail: ErrorDetails, root: Node, *, lists_fields: bool) -> Line:
    *way, key = detail["loc"]
    holder = _node_at(root, way)
    if holder is None or not holder.fields:
        return {}
    if names := _nearest(str(key).split(".", MAX_DEPTH), holder) or _nearest([str(key)], holder):
        inner = "".join(f', with "{each}" inside it' for each in names[1:])
        return reworded(detail, f'{detail["msg"]}; did you mean "{names[0]}"{inner}?')
    fields = ", ".join(each.name for each in holder.fields if each.init)
    return reworded(detail, f"{detail['msg']}; {holder.name} has {fields}") if lists_fields else {}


def _nearest(parts: list[str], holder: Node) -> list[str]:
    """The fields, each inside the last, that the parts of a dotted key come closest to."""
    found: list[str] = []
    for part in parts:
        members = _steps.options(holder)
        fields = {field.name: field.node for each in members for field in each.fields}
        if (close := closest(part, fields)) is None:
            break
        found.append(close)
        holder = fields[close]
    return found


def _has_to_dict(value: object) -> bool:
    """As an `ml_collections.ConfigDict` has."""
    return hasattr(type(value), "to_dict") and not is_mapping(value)


def _node_at(root: Node, way: Sequence[str | int]) -> Node | None:
    node = _past_optional(root)
    for step in way:
        inside = _inside(node)
        following = inside.get(step, inside.get(None))
        if following is None:
            return None
        node = _past_optional(following)
    return node


def _past_optional(node: Node) -> Node:
    present = [each for each in _choosing.alternatives(bare(node)) if each.form is not Form.NONE]
    return bare(present[0] if len(present) == 1 else node)


def _inside(node: Node) -> dict[Any, Node]:
    """What each step of a path leads to from here. None stands for any step."""
    if node.form is Form.UNION:
        return _choosing.labelled(_choosing.alternatives(node))
    if node.fields:
        by_name: dict[Any, Node] = {field.name: field.node for field in node.fields}
        return by_name | dict(enumerate(by_name.values()))
    if node.form is Form.FIXED_TUPLE:
        return dict(enumerate(node.args))
    return {None: node.args[-1]} if node.args else {}
