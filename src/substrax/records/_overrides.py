"""Lays overrides such as `optimizer.rate=3e-4` over the data of a file."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from itertools import islice
from typing import Any

from substrax._spec import flow, unions
from substrax._spec.marks import MISSING, Interpolation, TooLarge, TooSmall, unresolved
from substrax._spec.overrides import QUOTED, split, unquoted
from substrax._spec.tree import Field, Form, Node
from substrax._spec.words import OPEN_FORMS, Wanted, Word
from substrax.records import _choosing, _steps
from substrax.records._errors import Refused, printable, refuse
from substrax.records._hiding import shown
from substrax.records._json import MAX_DEPTH
from substrax.records._settling import Settler, unknown_name

_CALL = re.compile(r"^(?:\w+\.)*(?:P|PartitionSpec)(?=\()")
_NO_PATHS = ("none", "null")
_ABSENT: Any = object()


@dataclass
class Override:
    text: str
    path: list[str]
    """An index from the end is replaced by the one from the start, once that is known."""
    value: str

    @property
    def blame(self) -> str:
        name = self.text[: len(self.text) - len(self.value)]
        return f'override "{(name + shown(self.value))[:200]}"'


def parse(overrides: Sequence[str]) -> list[Override]:
    given: Any = overrides
    texts = list(given)
    if isinstance(given, str | dict) or not all(isinstance(each, str) for each in texts):
        raise TypeError('overrides must be a list of strings, such as ["optimizer.rate=3e-4"]')
    return [_parsed(text) for text in texts]


def _parsed(text: str) -> Override:
    found = split(text)
    if found is None or len(found[0]) > MAX_DEPTH or printable(text) != text:
        message = "An override should be name=value, such as optimizer.rate=3e-4 or widths[0]=64"
        raise refuse("override_invalid", printable(text), message)
    return Override(text, *found)


def _value(text: str, node: Node | None) -> Any:
    """Text is taken as it is. Only a value that its field lets be a container is read as YAML."""
    options = _steps.options(node)
    forms, word = {each.form for each in options}, text.strip()
    wanted = Wanted.by(options)
    if QUOTED.fullmatch(word):
        return unquoted(word)
    if forms <= {Form.STR, Form.PATH} and (Form.STR in forms or word.lower() not in _NO_PATHS):
        return unresolved(word) or text
    if not word and wanted.takes("") and not wanted.takes(None):
        return ""
    settler = Settler(is_override=True)
    scalar = settler.settled(Word(word), node)
    is_array = not forms.isdisjoint(_steps.ARRAYS)
    if is_array and word[:1] != "{":
        is_scalar = wanted.takes(scalar) or word in ("None", "null", "~", MISSING)
        word = _CALL.sub("", word) if Form.PARTITION in forms else word
        word = flow.as_list(word, is_scalar=is_scalar)
    if word[:1] in ("[", "{") and (is_array or not forms.isdisjoint(_steps.OBJECTS + OPEN_FORMS)):
        parsed = import_module("substrax.records._yaml_file").parse(flow.as_yaml(word))
        return settler.settled(parsed.data, node)
    return scalar


@dataclass
class _Spot:
    """A value of the data, and the overrides that lead to it or into it."""

    data: Any
    node: Node | None
    overrides: list[Override]
    depth: int
    is_default: bool = False
    by_step: dict[str, list[Override]] = field(default_factory=dict[str, list[Override]])

    def inner(
        self, data: Any, node: Node | None, step: str, *, is_default: bool = False
    ) -> "_Spot":
        return _Spot(data, node, self.by_step[step], self.depth + 1, is_default or self.is_default)


class Overlay:
    """Copies what it changes, as YAML's aliases share their values."""

    def __init__(self, write: Callable[[Node, object], Any]) -> None:
        self._write = write
        self.current: Override | None = None
        """The override to blame for a refusal."""

    def applied(self, data: Any, root: Node, overrides: list[Override]) -> Any:
        return self._at(_Spot(data, root, overrides, 0)) if data.__class__ is dict else data

    def _at(self, spot: _Spot) -> Any:
        for override in spot.overrides:
            if len(override.path) > spot.depth:
                spot.by_step.setdefault(override.path[spot.depth], []).append(override)
                continue
            if spot.by_step:
                self._inside(spot)  # It is replaced, but a misspelt name is still refused.
            self.current = override
            spot.data, spot.is_default, spot.by_step = _value(override.value, spot.node), False, {}
        return self._inside(spot) if spot.by_step else spot.data

    def _inside(self, spot: _Spot) -> Any:
        step, [self.current, *_] = next(iter(spot.by_step.items()))
        if spot.data.__class__ is Interpolation:
            return spot.data  # What it stands for would be lost.
        holders = _steps.Holders(spot.node)
        is_open = any(each.form in OPEN_FORMS for each in _steps.options(spot.node))
        if spot.data.__class__ is list and (holders.array or is_open):
            return self._in_array(spot, holders.array)
        if holders.of_object({}) or holders.tag:
            unfit = not Wanted.by(_steps.options(spot.node)).takes(spot.data)
            if unfit and spot.data.__class__ in (str, int, float, bool, list, TooLarge, TooSmall):
                return spot.data  # Starting afresh would hide the mistake, which the reader names.
        data: dict[str, Any] = spot.data if spot.data.__class__ is dict else {}
        if holders.tag is not None:
            return self._in_union(spot, data, holders, holders.tag)
        holder = holders.of_object(data)
        if holder is not None or (is_open and spot.data in (_ABSENT, None, MISSING, data)):
            return self._in_object(spot, data, holder)
        name = spot.node.text if spot.node else "The value"
        message = f'{name} has no part "{step}" here. Override it as a whole'
        raise refuse("override_invalid", step, message).under(step)

    def _under(self, spot: _Spot, step: str | int) -> Any:
        try:
            return self._at(spot)
        except Refused as refused:
            raise refused.under(step) from None

    def _in_array(self, spot: _Spot, array: Node | None) -> Any:
        if array is not None and array.form is Form.NAMED_TUPLE:
            names = [each.name for each in array.fields]
            if len(spot.data) <= len(names):
                self._renumber(spot, lambda step: _named(step, names))
                return self._in_object(spot, dict(zip(names, spot.data, strict=False)), array)
        if array is not None and array.form in (Form.SET, Form.FROZENSET):
            raise refuse(
                "override_invalid", spot.data, "A set has no order. Override it as a whole"
            )
        items = list(spot.data)
        self._renumber(spot, lambda step: str(_index(step, len(items))))
        for step in spot.by_step:
            node = next(islice(_steps.item_nodes(array), int(step), None))
            items[int(step)] = self._under(spot.inner(items[int(step)], node, step), int(step))
        return items

    def _renumber(self, spot: _Spot, rename: Callable[[str], str]) -> None:
        """Gives each item one name, so that the last override of it wins."""
        pending = {id(each) for group in spot.by_step.values() for each in group}
        spot.by_step = {}
        for self.current in (each for each in spot.overrides if id(each) in pending):
            step = self.current.path[spot.depth] = rename(self.current.path[spot.depth])
            spot.by_step.setdefault(step, []).append(self.current)

    def _in_union(
        self, spot: _Spot, data: dict[str, Any], holders: _steps.Holders, tag: str
    ) -> Any:
        """The tag goes first, wherever it stands among the overrides."""
        before = holders.of_object(data)
        if tag in spot.by_step:
            data = data | {tag: self._under(spot.inner(_ABSENT, holders.tag_node, tag), tag)}
        after = holders.of_object(data)
        if after is None:
            objects = filter(unions.is_object, _steps.options(spot.node))
            raise _choosing.Tags(_choosing.labelled(list(objects))).refusal(data)
        if before is not None and before is not after:
            # What only the old member has would be unknown, and its defaults are not the new one's.
            kept = {each.name for each in after.fields if each.required or not spot.is_default}
            gone = {each.name for each in before.fields} - kept - {tag}
            data = {key: value for key, value in data.items() if key not in gone}
        return self._in_object(spot, data, after)

    def _in_object(self, spot: _Spot, data: dict[str, Any], holder: Node | None) -> Any:
        entries = dict(data)
        for step, overrides in spot.by_step.items():
            self.current = overrides[0]
            declared = _field(holder, step)
            inner = spot.inner(data.get(step, _ABSENT), _steps.entry_node(holder, step), step)
            if step not in data and declared and len(self.current.path) > inner.depth:
                inner.data, inner.is_default = self._default(declared), True
            entries[step] = self._under(inner, step)
        return entries

    def _default(self, declared: Field) -> Any:
        """The rest of a default stays as it is when one part of it is overridden."""
        default: dict[str, Any] = declared.source
        if not default or default.get("default_factory_takes_data"):
            return _ABSENT
        value = default["default"] if "default" in default else default["default_factory"]()
        try:
            return None if value is None else self._write(declared.node, value)
        except Refused as refused:
            raise refused.under(declared.name) from None


def _field(holder: Node | None, name: str) -> Field | None:
    if holder is None or holder.form is Form.MAPPING:
        return None
    declared = next((each for each in holder.fields if each.name == name), None)
    if declared is None:
        raise unknown_name(holder, name)
    if not declared.init:
        message = "The field has init=False, so it is computed. Override what it is computed from"
        raise refuse("override_invalid", name, message).under(name)
    return declared


def _index(step: str, length: int) -> int:
    if re.fullmatch(r"-?[0-9]{1,18}", step) and -length <= int(step) < length:
        return int(step) % length
    fix = f"Write an index from 0 to {length - 1}, or override" if length else "Override"
    message = f'"{step}" is no index of these {length} items. {fix} the whole list'
    raise refuse("override_invalid", step, message).under(step)


def _named(step: str, names: list[str]) -> str:
    return step if step.isidentifier() else names[_index(step, len(names))]
