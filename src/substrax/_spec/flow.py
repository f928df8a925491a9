"""Spells an override's lists and dictionaries, as Python and Hydra write them, in YAML."""

import re
from dataclasses import dataclass

_PIECE = re.compile(r"""\s+|"(?:[^"\\]|\\.)*"|'[^']*'|[^()\[\]{},:\s]+|.""", re.DOTALL)
# As in YAML, `{a:b: 1}` has the key "a:b".
_KEY_GOES_ON = re.compile(r"""[^()\[\]{},"']*?:\s""")
_CLOSERS = {")": "(", "]": "[", "}": "{"}


@dataclass
class _Group:
    """What lies inside one pair of brackets."""

    opener: str
    start: int
    is_item: bool = False
    has_comma: bool = False
    has_key: bool = False


class _Speller:
    def __init__(self, word: str) -> None:
        self.pieces: list[str] = []
        self.groups = [_Group("", 0)]
        self._starts_item = True
        for found in _PIECE.finditer(word):
            self._add(found)
        for group in self.groups:
            if group.opener == "(" and group.is_item:
                self.pieces[group.start] = "["  # It is never closed, which YAML will say.

    def _add(self, found: re.Match[str]) -> None:
        piece, group = found[0], self.groups[-1]
        if piece in _CLOSERS.values():
            self.groups.append(_Group(piece, len(self.pieces), self._starts_item))
        elif _CLOSERS.get(piece) == group.opener:
            piece = self._closed(piece)
        elif piece == ",":
            group.has_comma, group.has_key = True, False
        elif piece == ":" and group.opener == "{" and not group.has_key:
            is_spaced = found.string[found.end() : found.end() + 1].isspace()
            group.has_key = is_spaced or not _KEY_GOES_ON.match(found.string, found.end())
            piece += " " * group.has_key
        self.pieces.append(piece)
        if not piece.isspace():
            self._starts_item = found[0] in ("(", "[", "{", ",", ":")

    def _closed(self, closer: str) -> str:
        """The parentheses in text such as `f(x)` and `{name: (x)}` stay."""
        group = self.groups.pop()
        is_empty = group.start == len(self.pieces) - 1
        is_tuple = group.has_comma or is_empty or self.groups[-1].opener != "{"
        if closer != ")" or not group.is_item or not is_tuple:
            return closer
        self.pieces[group.start] = "["
        return "]"


def as_yaml(word: str) -> str:
    return "".join(_Speller(word).pieces)


def as_list(word: str, *, is_scalar: bool) -> str:
    """`a,b` is a list too. So is one value, unless its field takes it as it is."""
    speller = _Speller(word)
    text = "".join(speller.pieces)
    if text.startswith("["):
        return f"[{text}]" if speller.groups[0].has_comma else text
    return word if is_scalar else f"[{text}]"
