"""The line of each value in JSON and TOML, which their parsers do not tell.

This runs only on text that the parser has accepted.
"""

import json
import re
from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count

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
    def __init__(self, text: str, steps: Container[str], unquote: Callable[[str], str]) -> None:
        self._tokens = tokens(f"{text}\n")
        self._steps, self._unquote = steps, unquote
        self._next, self._line = next(self._tokens)

    def _take(self) -> str:
        taken = self._next
        self._next, self._line = next(self._tokens, ("", 0))
        return taken

    def _skip(self, *marks: str) -> bool:
        """Whether anything is left after these."""
        while self._next in marks:
            self._take()
        return bool(self._next)

    def _key(self, table: Place, tables: Container[int] = ()) -> Place:
        """The place that a dotted key names. It leads through the last of an array of tables."""
        while self._skip(".", "\n") and self._next not in ("=", ":", "]"):
            if id(table) in tables:
                table = table.inside[str(len(table.inside) - 1)]
            place, word = Place(self._line), self._take()
            name = self._unquote(word) if word[0] in "\"'" else word
            table = table.inside.setdefault(name, place)
        self._take()
        return table

    def value(self, place: Place) -> Place:
        self._skip("\n")
        opener, indices = self._take(), map(str, count())
        if opener not in ("[", "{"):
            while self._next not in (",", "]", "}", "\n"):
                self._take()
            return place
        while self._skip(",", "\n") and self._next not in ("]", "}"):
            self.value(self._key(place) if opener == "{" else self._item(place, next(indices)))
        self._take()
        return place

    def _item(self, array: Place, index: str) -> Place:
        place = Place(self._line)
        return array.inside.setdefault(index, place) if index in self._steps else place

    def document(self) -> Place:
        root = table = Place(None)
        arrays: set[int] = set()
        while self._skip("\n", "]"):
            if self._next != "[":
                self.value(self._key(table))
                continue
            self._take()
            is_array = self._next == "["
            self._skip("[")
            table = self._key(root, arrays)
            if is_array:
                arrays.add(id(table))
                table = table.inside.setdefault(str(len(table.inside)), Place(self._line))
        return root


def in_json(text: str, steps: Container[str]) -> Place:
    if len(text) > _MOST_LOCATED:
        return Place(None)
    return _Scanner(text, steps, json.loads).value(Place(None))


def in_toml(text: str, steps: Container[str]) -> Place:
    import tomllib

    return _Scanner(text, steps, lambda quoted: tomllib.loads(f"key = {quoted}")["key"]).document()
