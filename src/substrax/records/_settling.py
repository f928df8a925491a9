"""Makes JSON values of YAML's unquoted words and TOML's dates, each by the type of its field."""

import datetime
from functools import cache
from typing import Any

from substrax._spec.marks import OutOfRange
from substrax._spec.names import closest
from substrax._spec.tree import Form, Node
from substrax._spec.words import NONES, Wanted, Word, meaning, means_none
from substrax.records import _steps
from substrax.records._errors import Refused, refuse

_CLOCKS = (datetime.datetime, datetime.time)


def unknown_name(holder: Node, name: str) -> Refused:
    names = [field.name for field in holder.fields if field.init]
    close = closest(name, names)
    hint = f'; did you mean "{close}"?' if close else f". It has {', '.join(names) or 'none'}"
    message = f'{holder.name} has no field "{name}"{hint}'
    return refuse("unexpected_keyword_argument", name, message).under(name)


class Settler:
    """With `is_override`, a name that is no field is refused."""

    def __init__(self, *, is_override: bool = False) -> None:
        self._is_override = is_override
        self._wanted = cache(_wanted_by)
        self._holders = cache(_steps.Holders)
        self._fields = cache(_fields_of)
        self._is_exact = cache(_is_exact)

    def settled(self, value: Any, node: Node | None) -> Any:
        kind = value.__class__
        if kind is Word or isinstance(value, OutOfRange):
            return self._word(value, node)
        if kind is list:
            nodes = _steps.item_nodes(self._holders(node).array)
            return [self.settled(each, next(nodes)) for each in value]
        if kind is dict:
            return self._object(value, node)
        return _calendar(value, node) if kind is datetime.date or kind in _CLOCKS else value

    def _word(self, word: str, node: Node | None) -> object:
        wanted = self._wanted(node)
        if word in NONES and means_none(word, wanted, _steps.options(node)):
            return None
        value = meaning(word, wanted) if word.__class__ is Word else word
        return str(value) if isinstance(value, OutOfRange) and self._is_exact(node) else value

    def _object(self, data: dict[str, Any], node: Node | None) -> dict[str, Any]:
        holder = self._holders(node).of_object(data)
        if holder is None or holder.form is Form.MAPPING:
            inside = _steps.entry_node(holder, "")
            return {key: self.settled(value, inside) for key, value in data.items()}
        fields = self._fields(holder)
        if self._is_override and (unknown := [key for key in data if key not in fields]):
            raise unknown_name(holder, unknown[0])
        return {key: self.settled(value, fields.get(key)) for key, value in data.items()}


def _is_exact(node: Node | None) -> bool:
    """Whether a number is read as a `Decimal`, which has no limits of range."""
    return {each.form for each in _steps.options(node)} & {Form.DECIMAL, Form.FLOAT} == {
        Form.DECIMAL
    }


def _wanted_by(node: Node | None) -> Wanted:
    return Wanted.by(_steps.options(node))


def _fields_of(holder: Node) -> dict[str, Node]:
    return {field.name: field.node for field in holder.fields}


def _calendar(value: datetime.date | datetime.time, node: Node | None) -> object:
    """A time has several spellings, so a text field could not get it as it was written."""
    is_text = any(each.form in (Form.STR, Form.PATH) for each in _steps.options(node))
    return value if is_text and isinstance(value, _CLOCKS) else value.isoformat()
