"""The ways in which the text of an argument becomes a value."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from substrax._analysis.domain.values import UNKNOWN, Value
from substrax._analysis.libraries.configs import reading
from substrax._analysis.libraries.python import literals


class Reader(Protocol):
    """What an option does with its text."""

    def read(self, option: str, text: str) -> Value:
        """Raises `Refusal`."""
        ...


@dataclass(frozen=True, slots=True)
class Plain:
    """A function of Python's, which raises `ValueError` for a text that it refuses."""

    wanted: str
    convert: Callable[[str], Any]

    def read(self, option: str, text: str) -> Value:
        try:
            return literals.value_of(self.convert(text))
        except ValueError:
            raise reading.wrong_value(option, text, self.wanted) from None


@dataclass(frozen=True, slots=True)
class Choice:
    """One of a few words, each of which stands for a value."""

    choices: Mapping[str, Value]
    minds_case: bool = True

    def read(self, option: str, text: str) -> Value:
        for word, value in self.choices.items():
            if word == text or (not self.minds_case and word.lower() == text.lower()):
                return value
        raise reading.wrong_choice(option, text, list(self.choices))


@dataclass(frozen=True, slots=True)
class Unfollowed:
    """It may take any text, and gives a value of which only this is known."""

    result: Value = UNKNOWN

    def read(self, option: str, text: str) -> Value:
        return self.result


TEXT, INTEGER, FLOAT = Plain("text", str), Plain("an integer", int), Plain("a number", float)
