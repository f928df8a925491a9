"""TOML text."""

import re
import tomllib
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

import tomli_w

from substrax._spec.marks import Parsed, number
from substrax._spec.places import in_toml, pasted, tokens
from substrax._spec.tree import Form, Node
from substrax.records import _json, _steps
from substrax.records._errors import refuse
from substrax.typing import JsonValue

NAME = "TOML"
MAX_BYTES = 16 * 2**20

_REPEATED = re.compile(r"Cannot overwrite|Cannot declare|Cannot redefine|Duplicate")
_VALUES = ". Text needs quotes, booleans are true and false, and there is no null"
_ELSEWHERE = "or save the record as YAML or JSON"

places = in_toml


def _check_keys(text: str) -> None:
    """tomllib's time and memory grow with the square of the number of dots in a key."""
    if all(line.count(".") < _json.MAX_DEPTH for line in text.split("\n")):
        return
    dots = 0
    for token, _ in tokens(text):
        dots = 0 if token in ("\n", ",", "=") else dots + (token == ".")
        if dots >= _json.MAX_DEPTH:
            raise _json.too_deep()


def parse(text: str) -> Parsed:
    _check_keys(text)
    try:
        data = tomllib.loads(text, parse_float=number)
    except ValueError as error:
        found = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(found[1]) - 1].strip()[:80] if found else text[-80:]
        if _REPEATED.match(str(error)):
            message = f"A key or a table appears twice: {error}. Keep one of them"
            raise refuse("duplicate_key", line, message) from None
        hint = pasted(text, int(found[1])) if found else ""
        hint = hint or _VALUES * str(error).startswith("Invalid value")
        raise refuse("toml_invalid", line, f"Invalid TOML: {error}{hint}") from None
    _json.check_depth(data)
    return Parsed(data)


def spell(data: JsonValue, root: Node) -> str:
    return "".join(_table(_held(data, root), "")).lstrip("\n")


def _is_section(value: Any) -> bool:
    """Whether it can stand under a header: a table, or an array of tables."""
    items = value if value.__class__ is list else [value]
    return bool(items) and all(each.__class__ is dict for each in items)


def _table(table: Any, prefix: str) -> Iterator[str]:
    """tomli_w would move each table behind the scalars, and so reorder a dictionary."""
    entries = list(table.items())
    sections = list(takewhile(lambda entry: _is_section(entry[1]), reversed(entries)))
    for key, value in entries[: len(entries) - len(sections)]:
        yield from _assignments(_key(key), value)
    for key, value in reversed(sections):
        name, is_array = prefix + _key(key), value.__class__ is list
        for each in value if is_array else [value]:
            yield f"\n[[{name}]]\n" if is_array else f"\n[{name}]\n"
            yield from _table(each, f"{name}.")


def _assignments(name: str, value: Any) -> Iterator[str]:
    if value.__class__ is dict and value:
        for key, each in value.items():
            yield from _assignments(f"{name}.{_key(key)}", each)
    elif value.__class__ is list and value:
        yield from (f"{name} = [\n", *(f"    {_inline(each)},\n" for each in value), "]\n")
    else:
        yield f"{name} = {_inline(value)}\n"


def _inline(value: Any) -> str:
    if value.__class__ is list:
        return f"[{', '.join(map(_inline, value))}]"
    if value.__class__ is dict:
        pairs = [f"{_key(key)} = {_inline(each)}" for key, each in value.items()]
        return f"{{{', '.join(pairs)}}}"
    return tomli_w.dumps({"key": value}).removeprefix("key = ").removesuffix("\n")


def _key(key: str) -> str:
    return tomli_w.dumps({key: 0}).removesuffix(" = 0\n")


def _held(value: JsonValue, node: Node | None) -> JsonValue:
    """A value as TOML holds it, which is with no null and no integer past 64 bits."""
    if value is None:
        message = f"TOML has no null. Make None the default of a field, {_ELSEWHERE}"
        raise refuse("toml_value", value, message)
    if isinstance(value, int) and not -(2**63) <= value < 2**63:
        raise refuse("toml_value", value, f"TOML's integers have 64 bits. Use text, {_ELSEWHERE}")
    if not isinstance(value, dict | list):
        return value
    holder = _steps.holder(node, value)
    if isinstance(value, list):
        if holder is not None and holder.form is Form.PARTITION:
            return [[] if each is None else each for each in value]  # To jax they are the same.
        return _json.each_item(_pair, zip(value, _steps.item_nodes(holder), strict=False))
    implied = _implied(holder) - {_steps.tag_of(node)}
    kept = {
        key: (each, _steps.entry_node(holder, key))
        for key, each in value.items()
        if each is not None or key not in implied
    }
    held = _json.each_entry(str, _pair, kept)
    # The order of a record's fields means nothing, and a table reads best under a header.
    fields = holder.fields if holder is not None and holder.form is Form.RECORD else []
    last = {each.name for each in fields if _is_section(held.get(each.name))}
    return dict(sorted(held.items(), key=lambda entry: entry[0] in last))


def _pair(pair: tuple[JsonValue, Node | None]) -> JsonValue:
    return _held(*pair)


def _implied(holder: Node | None) -> set[str]:
    """The fields that are None again when they are left out."""
    fields = holder.fields if holder else []
    return {each.name for each in fields if not each.init or each.source.get("default", 0) is None}
