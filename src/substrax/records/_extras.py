"""The keys that a record takes beside its fields under `extra="allow"`."""

from collections.abc import Callable
from typing import Any

from pydantic_core import core_schema as cs

from substrax._spec.tree import Node
from substrax.records import _json
from substrax.records._errors import invalid, refuse
from substrax.typing import JsonValue

# The instance's attributes do not tell extras from what `__post_init__` or a cache put there.
_NAMES = "__substrax_extras__"


def keeping(node: Node, schema: Any) -> Any:
    """A record's schema, made to note which of the attributes that it sets are extras."""
    declared = {field.name for field in node.fields}
    has_slots = any(getattr(base, "__slots__", ()) for base in node.source.__mro__)
    has_room = not has_slots or node.source.__dictoffset__ != 0

    def read(data: dict[str, Any], build: Callable[[Any], Any]) -> Any:
        extras = {key: value for key, value in data.items() if key not in declared}
        if extras and not has_room:
            key = next(iter(extras))
            message = f'{node.name} has slots, so it cannot keep what extra="allow" lets in. '
            refused = refuse("extra_forbidden", extras[key], f"{message}Remove slots=True")
            raise invalid(node.name, refused.under(key).lines)
        record = build(data)
        if extras:
            record.__dict__.update(extras | record.__dict__ | {_NAMES: tuple(extras)})
        return record

    return cs.no_info_wrap_validator_function(read, schema)


def written(record: object) -> dict[str, JsonValue]:
    extras = {name: vars(record)[name] for name in getattr(record, _NAMES, ())}
    return _json.each_entry(str, _json.copy_for_reading, extras)
