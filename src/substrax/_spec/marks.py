"""The kinds of word that no field may be given, and the reading of a number."""

import math
import re
import sys
from typing import Any, NamedTuple, Self

MISSING = "???"
WAYS_OUT = (
    "To have it resolved, load the file with OmegaConf and call read_record. "
    "If it is text, quote it"
)

_NOT_ZERO = re.compile(r"[^eE]*[1-9]")


class Parsed(NamedTuple):
    data: Any
    is_settled: bool = False
    """Whether it holds only JSON values, whose meaning does not depend on their fields."""


class LongNumber(float):
    """A number in a file with more digits than a float may hold. A `Decimal` gets them all."""

    text: str

    def __new__(cls, text: str) -> Self:
        number = super().__new__(cls, text)
        number.text = text
        return number

    def __str__(self) -> str:
        return self.text


class Doubt(str):
    """A word as it was written, with the reason to refuse it."""

    __slots__ = ()
    error_type: str
    message: str


class Unresolved(Doubt):
    """What OmegaConf would replace."""

    __slots__ = ()


class Interpolation(Unresolved):
    __slots__ = ()
    error_type = "interpolation"
    message = f"Interpolations are not resolved. {WAYS_OUT}"


class Missing(Unresolved):
    __slots__ = ()
    error_type = "missing_value"
    message = (
        "This is OmegaConf's mark for a missing value. "
        "Give the value, here or in an override. If it is text, quote it"
    )


class OutOfRange(Doubt):
    """A number that only a `Decimal` can hold."""

    __slots__ = ()


class TooLarge(OutOfRange):
    __slots__ = ()
    error_type = "finite_number"
    message = "Input should be a valid number, and is too large for a float. Write 1.7e308 or less"


class TooSmall(OutOfRange):
    __slots__ = ()
    error_type = "float_underflow"
    message = (
        "Input should be a valid number, and is too small for a float, which would make it 0. "
        "Write 0, or 5e-324 or more"
    )


def unresolved(text: str) -> Unresolved | None:
    if text == MISSING:
        return Missing(text)
    return Interpolation(text) if "${" in text else None


def number(text: str) -> float | OutOfRange:
    value = float(text)
    if not value and _NOT_ZERO.match(text):
        return TooSmall(text)
    if math.isinf(value) and not text.endswith("inf"):
        return TooLarge(text)
    return value if len(text) <= sys.float_info.dig else LongNumber(text)
