"""What an unquoted word means, in YAML or in an override. Its field decides."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from substrax._spec import unions
from substrax._spec.choices import choice_key, has_fallback
from substrax._spec.marks import OutOfRange, number, unresolved
from substrax._spec.tree import Form, Node


class Word(str):
    """A scalar that was written without quotes."""

    __slots__ = ()


def _cased(words: Mapping[str, object]) -> dict[str, object]:
    cases = (str.lower, str.title, str.upper)
    return {case(word): value for word, value in words.items() for case in cases}


_ALWAYS = _cased(
    {"": None, "~": None, "null": None, "true": True, "false": False, ".nan": math.nan}
    | {".inf": math.inf, "+.inf": math.inf, "-.inf": -math.inf}
) | {".NaN": math.nan}
# These are text wherever text will do.
_WHERE_NO_TEXT = _cased(
    {"yes": True, "on": True, "no": False, "off": False, "none": None, "nan": math.nan}
    | {"inf": math.inf, "-inf": -math.inf, "infinity": math.inf, "-infinity": -math.inf}
) | {"NaN": math.nan}

NONES = frozenset({"None", "none", "NONE"})

_DIGITS = r"[0-9]++(?:_[0-9]++)*+"
_NUMBER = re.compile(
    rf"[-+]?(?:(?P<padded>0_?{_DIGITS})|(?P<integer>{_DIGITS}|0x[0-9a-fA-F_]+|0o[0-7_]+|0b[01_]+)"
    rf"|(?:{_DIGITS}(?:\.(?:{_DIGITS})?)?|\.{_DIGITS})(?:[eE][-+]?[0-9]+)?)"
)
_KINDS: dict[Form, tuple[type, ...]] = {
    Form.NONE: (type(None),),
    Form.BOOL: (bool,),
    Form.INT: (int,),
    Form.FLAG: (int,),
    Form.FLOAT: (int, float),
    **dict.fromkeys((Form.STR, Form.DTYPE, *unions.TEXT_FORMS), (str,)),
}
_ANY_KIND = (type(None), bool, int, float, str)
OPEN_FORMS = (Form.JSON, Form.ARRAY, Form.CUSTOM, Form.UNKNOWN, Form.REFUSED)
"""These say nothing of the kind of a value, nor of what is inside it."""


@dataclass(frozen=True, slots=True)
class Wanted:
    """The scalars that a field takes."""

    kinds: frozenset[type]
    choices: frozenset[tuple[type, object] | None] = frozenset()

    @classmethod
    def by(cls, members: Iterable[Node]) -> "Wanted":
        kinds: set[type] = set()
        values: list[object] = []
        for each in members:
            kinds.update(_ANY_KIND if each.form in OPEN_FORMS else _KINDS.get(each.form, ()))
            values += [choice.value for choice in each.choices]
            if each.choices and has_fallback(each):
                kinds.update(type(choice.value) for choice in each.choices)
        return cls(frozenset(kinds), frozenset(map(choice_key, values)))

    def takes(self, value: object) -> bool:
        return type(value) in self.kinds or (
            bool(self.choices) and choice_key(value) in self.choices
        )


ANYTHING = Wanted(frozenset(_ANY_KIND))


def _number(text: str, *, padded: bool) -> object:
    """The number that a word spells, or else the word."""
    found = _NUMBER.fullmatch(text)
    try:
        if found is None or found.lastgroup is None:
            return text if found is None else number(text)
        if found.lastgroup == "integer":
            return int(text, 0)
        # 010 is eight in YAML 1.1 and ten in YAML 1.2. Both agree on 007, and 09 is not octal.
        is_clear = abs(int(text)) < 8 or "8" in text or "9" in text
        return int(text) if padded and is_clear else text
    except ValueError:
        return text


def spelled(text: str) -> object:
    """What a word is where text will not do."""
    if text in _ALWAYS:
        return _ALWAYS[text]
    return _WHERE_NO_TEXT[text] if text in _WHERE_NO_TEXT else _number(text, padded=True)


def meaning(word: str, wanted: Wanted) -> object:
    text = str(word)
    if (doubt := unresolved(text)) and (str, text) not in wanted.choices:
        return doubt
    if not wanted.takes(text):
        value = spelled(text)
        return text if text in _WHERE_NO_TEXT and not wanted.takes(value) else value
    value = _ALWAYS[text] if text in _ALWAYS else _number(text, padded=False)
    if value is None:
        # A value that was left out, or is null, must not turn into text.
        return text if (str, text) in wanted.choices and not wanted.takes(None) else None
    is_float = isinstance(value, float | OutOfRange)
    return value if wanted.takes(value) or (is_float and float in wanted.kinds) else text


def means_none(word: str, wanted: Wanted, members: Iterable[Node]) -> bool:
    """Text may well be "none", as the name of a reduction is. No file is meant by it."""
    if word not in NONES or (str, word) in wanted.choices:
        return False
    texts = {each.form for each in members} & {Form.STR, Form.PATH}
    return texts == {Form.PATH} or (word == "None" and wanted.takes(None))


def looks_like_a_value(text: str) -> bool:
    return text in _ALWAYS or text in _WHERE_NO_TEXT or _NUMBER.fullmatch(text) is not None
