"""The grammar of Hydra's overrides, such as `+model.widths=[64,64]`."""

import re
from typing import NamedTuple

from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.places import Origin
from substrax._analysis.libraries.configs.reading import Refusal
from substrax._analysis.libraries.files import data
from substrax._analysis.libraries.files.data import DEEPEST, Datum

_OVERRIDE = re.compile(r"(~|\+{0,2})([\w$./-]*)(?:@([\w$.-]*))?(?:=[ \t]*(.*))?", re.DOTALL)
_QUOTED = re.compile(r"""'[^']*'|"[^"]*\"""")
_WORD = re.compile(r"(?:\$\{[^}]+\}|[\w/+.$%*@?|: \t-])+", re.ASCII)
_KEY = re.compile(r"[ \t]*([A-Za-z_][\w-]*)[ \t]*:[ \t]*", re.ASCII)
_DIGITS = r"\d(?:_?\d)*"
_WHOLE = r"(?:0|[1-9](?:_?\d)*)"
_INT = re.compile(rf"[-+]?{_WHOLE}")
_FLOAT = re.compile(
    rf"[-+]?(?:inf|nan|(?:{_WHOLE}\.?|{_WHOLE}?\.{_DIGITS})(?:e[-+]?{_DIGITS})?)", re.IGNORECASE
)
_CONSTANTS = {"true": True, "false": False, "null": None}
_QUOTE_IT = "Write a list as key=[1,2], and put quotes that the shell keeps around other text"


class Override(NamedTuple):
    text: str
    sign: str
    """Empty, `+`, `++` or `~`."""
    key: str
    package: str | None
    value: Datum | None
    """For a sweep, the first of its values."""
    is_sweep: bool = False

    @property
    def origin(self) -> Origin:
        return data.argument(self.text, self.key).origin()

    @property
    def is_hydras(self) -> bool:
        return self.key.startswith(("hydra.", "hydra/"))


class _Parser:
    def __init__(self, text: str, written: str, origin: Origin) -> None:
        self._text, self.rest, self._origin = text, written, origin

    def refusal(self) -> Refusal:
        return Refusal(f'Hydra cannot parse the override "{self._text}"', _QUOTE_IT, self._origin)

    def skip(self, mark: str) -> bool:
        is_there = self.rest.lstrip(" \t").startswith(mark)
        if is_there:
            self.rest = self.rest.lstrip(" \t")[1:].lstrip(" \t" if mark in "[{," else "")
        return is_there

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        found = pattern.match(self.rest)
        self.rest = self.rest[found.end() :] if found else self.rest
        return found

    def element(self, depth: int = 0) -> Datum:
        if depth > DEEPEST:
            raise Unsure
        if self.skip("["):
            return Datum([each for _, each in self._inside("]", depth)], self._origin)
        if self.skip("{"):
            return Datum(dict(self._inside("}", depth)), self._origin)
        if quoted := self._take(_QUOTED):
            return Datum(quoted[0][1:-1], self._origin)
        word = self._take(_WORD)
        if word is None:
            raise self.refusal()
        return Datum(_meaning(word[0].strip(" \t")), self._origin)

    def _inside(self, closer: str, depth: int) -> list[tuple[str, Datum]]:
        found: list[tuple[str, Datum]] = []
        while not self.skip(closer):
            if found and not self.skip(","):
                raise self.refusal()
            key = self._take(_KEY) if closer == "}" else None
            if closer == "}" and (key is None or _meaning(key[1]) != key[1]):
                raise Unsure
            found.append((key[1] if key else "", self.element(depth + 1)))
        return found


def _meaning(word: str) -> object:
    if _INT.fullmatch(word) and len(word) < 100:
        return int(word)
    return float(word) if _FLOAT.fullmatch(word) else _CONSTANTS.get(word.lower(), word)


def parse(text: str) -> Override:
    found = _OVERRIDE.fullmatch(text)
    origin = data.argument(text, found[2] if found else "").origin()
    if found is None or (found[4] is None and found[1] != "~"):
        fix = "Write key=value with no spaces, and an index as key.0"
        raise Refusal(f'Hydra cannot parse the override "{text}"', fix, origin)
    sign, key, package, written = found.groups()
    # Escapes, and functions such as `range(1,4)`, are not followed.
    if not key or re.search(r"\\|\w\s*\(", _QUOTED.sub("", written or "")) or "\\" in text:
        raise Unsure
    if not written:
        return Override(text, sign, key, package, None if written is None else Datum("", origin))
    parser = _Parser(text, written, origin)
    elements = [parser.element()]
    while parser.skip(","):
        elements.append(parser.element())
    if parser.rest:
        raise parser.refusal() if parser.rest.strip() else Unsure
    return Override(text, sign, key, package, elements[0], len(elements) > 1)
