"""The line of each value in JSON and TOML, which their parsers do not tell.

This runs only to word an error, on text that the parser has accepted.
"""

import json
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

# For JSON this takes far longer than parsing, and nobody edits a larger file by hand.
_MOST_LOCATED = 2 * 2**20

_TOKEN = re.compile(
    r'"""(?:[^"\\]|\\.|"(?!""))*+"{3,5}|\'\'\'.*?\'{3,5}|"(?:[^"\\\n]|\\.)*+"|\'[^\'\n]*+\''
    r"|#[^\n]*|[\n\[\]{},=:.]|[^\s\[\]{},=:.#\"']+",
    re.DOTALL,
)

# What a word processor or a web page leaves in pasted text, and a parser reports as something else.
_PASTED = {
    "\u00a0": "a no-break space. Type a plain space",
    "\u201c": "a curly quote. Type a straight one",
    "```": "a Markdown fence. Remove it",
}


def pasted(text: str, line: int) -> str:
    """A sentence on what lies on the line of a syntax error, or on the one before, if it tells."""
    nearby = list(enumerate(text.split("\n", line)[:line], 1))[-2:]
    found = (
        f". Line {number} has {what}"
        for number, written in reversed(nearby)
        for mark, what in _PASTED.items()
        if mark in written
    )
    return next(found, "")


@dataclass(slots=True)
class Place:
    line: int | None
    inside: "dict[str, Place]" = field(default_factory=dict[str, "Place"])
    """By key, or by index as text."""

    def line_of(self, path: Iterable[str]) -> int | None:
        """For a value that is not in the file, the line of the nearest one around it."""
        place = self
        for step in path:
            if step not in place.inside:
                break
            place = place.inside[step]
        return place.line


def tokens(text: str) -> Iterator[tuple[str, int]]:
    """Each with its line. Comments are left out."""
    line = 1
    for found in _TOKEN.finditer(text):
        if not found[0].startswith("#"):
            yield found[0], line
        line += found[0].count("\n")


class _Scanner:
    def __init__(self, text: str, unquote: Callable[[str], str]) -> None:
        self._tokens = deque([*tokens(text), ("\n", 0)])
        self._unquote = unquote

    def _next_is(self, *marks: str) -> bool:
        return self._tokens[0][0] in marks

    def _skip(self, *marks: str) -> bool:
        """Whether anything is left after these."""
        while self._tokens and self._next_is(*marks):
            self._tokens.popleft()
        return bool(self._tokens)

    def _key(self, table: Place, tables: Iterable[int] = ()) -> Place:
        """The place that a dotted key names. It leads through the last of an array of tables."""
        while self._skip(".", "\n") and not self._next_is("=", ":", "]"):
            if id(table) in tables:
                table = table.inside[str(len(table.inside) - 1)]
            word, line = self._tokens.popleft()
            name = self._unquote(word) if word[0] in "\"'" else word
            table = table.inside.setdefault(name, Place(line))
        self._tokens.popleft()
        return table

    def value(self, place: Place) -> Place:
        self._skip("\n")
        opener = self._tokens.popleft()[0]
        if opener not in ("[", "{"):
            while not self._next_is(",", "]", "}", "\n"):
                self._tokens.popleft()
            return place
        while self._skip(",", "\n") and not self._next_is("]", "}"):
            self.value(self._key(place) if opener == "{" else self._item(place))
        self._tokens.popleft()
        return place

    def _item(self, array: Place) -> Place:
        return array.inside.setdefault(str(len(array.inside)), Place(self._tokens[0][1]))

    def document(self) -> Place:
        root = table = Place(None)
        arrays: set[int] = set()
        while self._skip("\n", "]"):
            if not self._next_is("["):
                self.value(self._key(table))
                continue
            is_array = self._tokens[1][0] == "["
            self._skip("[")
            table = self._key(root, arrays)
            if is_array:
                arrays.add(id(table))
                table = self._item(table)
        return root


def in_json(text: str) -> Place:
    if len(text) > _MOST_LOCATED:
        return Place(None)
    return _Scanner(text, json.loads).value(Place(None))


def in_toml(text: str, unquote: Callable[[str], str]) -> Place:
    return _Scanner(text, unquote).document()
