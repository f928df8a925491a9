"""Colour, and source lines with a span underlined, for a person at a terminal."""

import os
import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from substrax._analysis.finding import printable

BOLD, RED, GREEN, BLUE, CYAN = "1", "1;91", "1;92", "1;94", "1;96"
_TAB = 4
_MOST_LINES = 5
_LEAST_COLUMNS = 40
_CUT = "..."


class Marked(NamedTuple):
    """A line of source, and the characters of it to underline."""

    line: int
    text: str
    start: int
    end: int


class Terminal(NamedTuple):
    has_colour: bool
    columns: int | None

    def paint(self, style: str, text: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if self.has_colour and text else text

    def excerpt(self, lines: Sequence[Marked]) -> Iterator[str]:
        """Of a long span, only the first and last lines."""
        digits = max(len(str(lines[-1].line)), 3)
        room = self.columns and max(self.columns - digits - len("  | "), _LEAST_COLUMNS)
        is_long = len(lines) > _MOST_LINES
        for each in (*lines[:2], None, *lines[-2:]) if is_long else lines:
            if each is None:
                yield self.paint(BLUE, f" {_CUT:>{digits}}")
                continue
            before, span, after = _fitted(_parts(each), room)
            yield f"{self.paint(BLUE, f' {each.line:{digits}} |')} {before}{span}{after}".rstrip()
            if span or len(lines) == 1:
                marks = self.paint(RED, "^" * max(_width(span), 1))
                yield f"{self.paint(BLUE, f' {"":{digits}} |')} {' ' * _width(before)}{marks}"


def of_stdout(colour: str) -> Terminal | None:
    """None for a pipe or a file, unless colour is forced. `colour` is the value of `--color`."""
    is_terminal, variable = sys.stdout.isatty(), os.environ.get
    by_default = not variable("NO_COLOR") and (
        bool(variable("FORCE_COLOR")) or (is_terminal and variable("TERM") != "dumb")
    )
    has_colour = {"always": True, "never": False}.get(colour, by_default)
    if is_terminal:
        from shutil import get_terminal_size

        return Terminal(has_colour, get_terminal_size().columns)
    return Terminal(has_colour, None) if has_colour else None


def _parts(marked: Marked) -> list[str]:
    """What stands before, in and after the span, as it is printed."""
    _, text, start, end = marked
    encoding = sys.stdout.encoding or "utf-8"
    parts = (e.replace("\t", " " * _TAB) for e in (text[:start], text[start:end], text[end:]))
    return [printable(e).encode(encoding, "backslashreplace").decode(encoding) for e in parts]


def _fitted(parts: list[str], room: int | None) -> list[str]:
    """A line that wrapped would part from its underline."""
    before, span, after = parts
    if room is None or _width(before + span + after) <= room:
        return parts
    kept = max(room // 4, room - _width(span + after), room - _width(span) - room // 4)
    before = _shortened(before[::-1], kept)[::-1]
    span = _shortened(span, room - _width(before) - min(_width(after), len(_CUT)))
    return [before, span, _shortened(after, room - _width(before + span))]


def _shortened(text: str, room: int) -> str:
    if _width(text) <= room:
        return text
    text = text[:room]
    while text and _width(text) > room - len(_CUT):
        text = text[:-1]
    return text + _CUT


def _width(text: str) -> int:
    """In a terminal's columns: a wide character takes two, and a combining mark none."""
    if text.isascii():
        return len(text)
    from unicodedata import category, east_asian_width

    spacing = (each for each in text if category(each) not in ("Mn", "Me"))
    return sum(2 if east_asian_width(each) in "WF" else 1 for each in spacing)
