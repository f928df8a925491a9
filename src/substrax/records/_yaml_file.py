"""YAML text.

The data is put together from libyaml's events. PyYAML's own loaders decide what an unquoted
word means without knowing its field, let the last of two keys win, and set no limits.
"""

from collections.abc import Callable, Container
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any

import yaml

from substrax._spec import words
from substrax._spec.marks import WAYS_OUT, Parsed, TooLarge, TooSmall, unresolved
from substrax._spec.places import Place, pasted
from substrax._spec.tree import Node
from substrax._spec.words import Word
from substrax.records._errors import Refused, refuse
from substrax.records._hiding import shown
from substrax.records._json import MAX_DEPTH
from substrax.typing import JsonValue

NAME = "YAML"
MAX_BYTES = 16 * 2**20
MAX_ALIASED = 250_000
"""How many values all the aliases of a file may stand for."""

_CHARACTERS_A_VALUE = 64
_TAG = "tag:yaml.org,2002:"
_HARMLESS_TAGS = frozenset({"!", *(_TAG + name for name in ("str", "timestamp", "seq", "map"))})
_SCALAR_TAGS: dict[str, Any] = {
    f"{_TAG}int": (int,),
    f"{_TAG}float": (float, int, TooLarge, TooSmall),
    f"{_TAG}bool": (bool,),
    f"{_TAG}null": (type(None),),
}
_MERGE = "<<"
_TOO_DEEP = f"Input is nested more than {MAX_DEPTH} levels deep"
# By a part of libyaml's message.
_FIXES = {
    "tab": "Indent with spaces",
    "cannot start any token": "Indent with spaces, not tabs. Quote text that starts with @ or %",
    "mapping values are not allowed": 'Check the indentation, and quote text that holds ": "',
    "unknown escape": "Put text with backslashes in single quotes",
    "hexdecimal": "Put text with backslashes in single quotes",
    "alphabetic or numeric": "Quote text that starts with * or &",
}

_LIBRARY: Any = yaml  # Its stubs leave the events and the C classes untyped.


def _at(event: Any, error_type: str, value: object, problem: str, fix: str) -> Refused:
    return refuse(error_type, value, f"{problem} (line {event.start_mark.line + 1}). {fix}")


@dataclass(slots=True)
class _Anchored:
    value: Any
    size: int
    """The values that it holds, with every alias in it spelled out."""
    height: int


class _Builder:
    def __init__(self, text: str) -> None:
        self._next = _LIBRARY.CBaseLoader(text).get_event
        self._text = text
        self._anchors: dict[str, _Anchored | None] = {}
        self._size = self._aliased = self._deepest = 0

    def document(self) -> Any:
        found: list[Any] = []
        while (event := self._next()) is not None:
            if isinstance(event, yaml.DocumentStartEvent):
                value = self._value(self._next(), 0)
                found += [] if value == "" else [value]
                if len(found) > 1:
                    problem = "A second document starts"
                    raise _at(event, "yaml_invalid", "---", problem, "Give each a file of its own")
        return found[0] if found else {}

    def _value(self, event: Any, depth: int) -> Any:
        kind = event.__class__
        if kind is yaml.AliasEvent:
            return self._alias(event, depth)
        if event.anchor is not None:
            return self._anchored(event, depth)
        if event.tag is not None and event.tag not in _HARMLESS_TAGS:
            return _tagged(event)
        if kind is yaml.ScalarEvent:
            self._size += 1 + len(event.value) // _CHARACTERS_A_VALUE
            return event.value if event.style or event.tag else Word(event.value)
        self._size += 1
        self._reach(event, depth + 1)
        if kind is yaml.MappingStartEvent:
            return self._mapping(depth + 1)
        items: list[Any] = []
        while (event := self._next()).__class__ is not yaml.SequenceEndEvent:
            items.append(self._value(event, depth + 1))
        return items

    def _reach(self, event: Any, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise _at(event, "recursion_loop", "...", _TOO_DEEP, "Flatten it")
        self._deepest = max(self._deepest, depth)

    def _anchored(self, event: Any, depth: int) -> Any:
        name, size, deepest = event.anchor, self._size, self._deepest
        event.anchor = self._anchors[name] = None
        self._deepest = depth
        value = self._value(event, depth)
        self._anchors[name] = _Anchored(value, max(1, self._size - size), self._deepest - depth)
        self._deepest = max(self._deepest, deepest)
        return value

    def _alias(self, event: Any, depth: int) -> Any:
        name = f"*{event.anchor}"
        if event.anchor not in self._anchors:
            fix = f"Define &{shown(event.anchor)} above it, or quote the text"
            raise _at(event, "yaml_invalid", name, f"The alias {shown(name)} has no anchor", fix)
        anchored = self._anchors[event.anchor]
        if anchored is None:
            problem = f"The alias {shown(name)} is inside its own anchor"
            raise _at(event, "recursion_loop", name, problem, "A record cannot contain itself")
        self._size += anchored.size
        self._aliased += anchored.size
        if self._aliased > MAX_ALIASED:
            problem = f"The aliases stand for more than the limit of {MAX_ALIASED:,} values"
            raise _at(event, "too_many_aliases", name, problem, "Nest fewer aliases in each other")
        self._reach(event, depth + anchored.height)
        return anchored.value

    def _mapping(self, depth: int) -> dict[str, Any]:
        entries: dict[str, Any] = {}
        merged: dict[str, Any] | None = None
        while (event := self._next()).__class__ is not yaml.MappingEndEvent:
            key = self._value(event, depth)
            if key.__class__ is not Word or not key.isascii():
                _check_key(event, key)
            merges = key == _MERGE and key.__class__ is Word
            if merged is not None if merges else key in entries:
                fix = "Write <<: [*a, *b]" if merges else "Keep one of them"
                problem = f'The key "{key}" appears twice in one mapping'
                raise _at(event, "duplicate_key", str(key), problem, fix).under(key)
            following = self._next()
            if getattr(following, "value", None) == "":
                self._check_colon(event, following)
            try:
                value = self._value(following, depth)
            except Refused as refused:
                raise refused.under(key) from None
            if merges:
                merged = _merged(event, value)
            else:
                entries[str(key)] = value
        return entries if merged is None else merged | entries

    def _check_colon(self, key: Any, value: Any) -> None:
        """To YAML, `{x:1}` and `{x=1}` are each one key with no value."""
        if ":" not in self._text[key.end_mark.index : value.start_mark.index]:
            fix = "Put a colon and a space after it, or quote a value that has a comma or a {"
            raise _at(key, "yaml_invalid", getattr(key, "value", "..."), "A key has no value", fix)


def _check_key(event: Any, key: object) -> None:
    if not isinstance(key, str):
        fix = "Write a name, and quote a value that starts with {"
        raise _at(event, "yaml_invalid", "...", "A key is not text", fix)
    # Such indentation would move the key to another mapping, and make it an unknown one.
    if isinstance(key, Word) and key != key.strip():
        problem = "A key has a no-break space or the like around it"
        raise _at(event, "yaml_invalid", str(key), problem, "Type plain spaces")


def _merged(event: Any, value: Any) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for source in value if value.__class__ is list else [value]:
        if source.__class__ is not dict:
            problem = "Only mappings can be merged"
            raise _at(event, "yaml_invalid", _MERGE, problem, "Write <<: *name or <<: [*a, *b]")
        for key, item in source.items():
            merged.setdefault(key, item)
    return merged


def _tagged(event: Any) -> object:
    tag = event.tag.replace(_TAG, "!!")
    if event.tag in _SCALAR_TAGS and hasattr(event, "value"):
        value = words.spelled(event.value)
        if type(value) in _SCALAR_TAGS[event.tag]:
            return words.spelled(f"{value}.0") if (tag, type(value)) == ("!!float", int) else value
        raise _at(event, "yaml_invalid", event.value, f"The value is no {tag}", "Remove the tag")
    fix = "Write the plain value, as its field says what it becomes"
    raise _at(event, "yaml_tag", tag, f"The tag {shown(tag)} is not read", fix)


def parse(text: str) -> Parsed:
    try:
        return Parsed(_Builder(text).document())
    except _LIBRARY.MarkedYAMLError as error:
        raise _malformed(error, text) from None
    except _LIBRARY.reader.ReaderError as error:
        line = text.encode().count(b"\n", 0, error.position) + 1
        message = f"Invalid YAML: {error.reason} (line {line}). Remove the character"
        raise refuse("yaml_invalid", error.character, message) from None


def _malformed(error: Any, text: str) -> Refused:
    mark, opened = error.problem_mark, error.context_mark
    # libyaml reads ahead, and so may meet a limit of its own before we meet ours.
    if "nesting depth" in error.problem:
        return refuse("recursion_loop", "...", f"{_TOO_DEEP} (line {mark.line + 1}). Flatten it")
    message = f"Invalid YAML: {error.problem} at line {mark.line + 1} column {mark.column + 1}"
    if opened is not None and opened.line != mark.line:
        message += f", {error.context} from line {opened.line + 1}"
    fix = next((f". {fix}" for part, fix in _FIXES.items() if part in error.problem), "")
    # Inside brackets, the brace of an interpolation ends its word.
    if "${" in text[mark.index - mark.column : mark.index + 1].rpartition("}")[2]:
        fix = f". Interpolations are not resolved. {WAYS_OUT}"
    fix = pasted(text, mark.line + 1) or fix
    return refuse("yaml_invalid", text[max(0, mark.index - 30) : mark.index + 30], message + fix)


class _Locator:
    """Follows the events of a text that `parse` has accepted."""

    def __init__(self, text: str, steps: Container[str]) -> None:
        self._next = _LIBRARY.CBaseLoader(text).get_event
        self._steps = steps
        self._anchors: dict[str, Place] = {}

    def document(self) -> Place:
        while (event := self._next()) is not None:
            if isinstance(event, yaml.CollectionStartEvent):
                return Place(None, self._place(event).inside)
        return Place(None)

    def _place(self, event: Any, *, is_merged: bool = False) -> Place:
        place = Place(event.start_mark.line + 1)
        if event.__class__ is yaml.AliasEvent:
            return Place(place.line, self._anchors[str(event.anchor)].inside)
        self._anchors[event.anchor] = place
        if event.__class__ is yaml.ScalarEvent:
            return place
        indices = map(str, count())
        while not isinstance(inner := self._next(), yaml.CollectionEndEvent):
            found = self._place(inner)
            if event.__class__ is yaml.SequenceStartEvent:
                if (index := next(indices)) in self._steps or is_merged:
                    place.inside[index] = found
                continue
            key, value = getattr(inner, "value", ""), self._next()
            found.inside = self._place(value, is_merged=key == _MERGE).inside
            if key != _MERGE or inner.style:
                place.inside[key] = found
                continue
            is_list = value.__class__ is yaml.SequenceStartEvent
            for source in found.inside.values() if is_list else [found]:
                place.inside = source.inside | place.inside
        return place


def places(text: str, steps: Container[str]) -> Place:
    return _Locator(text, steps).document()


def _text(needs_quotes: Callable[[str], object], dumper: Any, text: str) -> Any:
    # PyYAML itself quotes only what YAML 1.1 reads as something else, and that leaves out 3e-4.
    style = '"' if needs_quotes(text) or not text.isprintable() else None
    return dumper.represent_scalar(f"{_TAG}str", text, style)


def _list(dumper: Any, items: list[JsonValue]) -> Any:
    flat = not any(isinstance(each, dict | list) for each in items)
    return dumper.represent_sequence(f"{_TAG}seq", items, flow_style=flat)


def _speller(needs_quotes: Callable[[str], object]) -> Callable[[JsonValue], str]:
    dumper: Any = type("Dumper", (yaml.CSafeDumper,), {})
    dumper.add_representer(str, partial(_text, needs_quotes))
    dumper.add_representer(list, _list)
    return partial(_LIBRARY.dump, Dumper=dumper, sort_keys=False, allow_unicode=True, width=100)


_SPELL = _speller(lambda text: words.looks_like_a_value(text) or unresolved(text))
_SPELL_AS_0_1 = _speller(words.looks_like_a_value)


def spell(data: JsonValue, _root: Node) -> str:
    return _SPELL(data)


def has_layout_of_0_1(data: JsonValue, text: str) -> bool:
    """Whether release 0.1 would have saved the data as just this text."""
    return _SPELL_AS_0_1(data) == text.replace("\r\n", "\n")
