"""What a parser makes of a config file or an argument, with the place of each part."""

from collections.abc import Hashable
from typing import Any, NamedTuple

from substrax._analysis.domain import joins, values
from substrax._analysis.domain.launches import ConfigSource, Launch
from substrax._analysis.domain.places import Module, Origin
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.values import Dict, Entries, List, Unknown, Value
from substrax._analysis.libraries.python import literals
from substrax._spec.places import Place

DEEPEST = 50
"""A config that is nested more deeply is unknown."""
MOST_VALUES = 20_000
"""So is one with more values, once its aliases are spelled out."""

PLAIN = (type(None), bool, int, float, str)


class Datum(NamedTuple):
    content: Any
    """A scalar, or a list or dictionary of others like this. Anything else is not known."""
    origin: Origin

    @property
    def entries(self) -> "dict[Any, Datum] | None":
        return self.content if self.content.__class__ is dict else None

    @property
    def items(self) -> "list[Datum] | None":
        return self.content if self.content.__class__ is list else None


class Spot(NamedTuple):
    """Where a parser has got to."""

    source: Module
    path: str = ""
    """The keys that lead here, as in `model.widths[0]`."""
    line: int | None = None
    """That of the call, for text that the code itself holds."""

    def under(self, step: object) -> "Spot":
        is_index = type(step) is int
        path = f"{self.path}[{step}]" if is_index else f"{self.path}.{step}".removeprefix(".")
        return self._replace(path=path[-80:])

    def origin(self, line: int = 1) -> Origin:
        return Origin(
            f'"{self.path}"' if self.path else "the config", self.source, self.line or line
        )


def argument(text: str, key: str = "") -> Spot:
    return Spot(ConfigSource(text), key)


def located(content: Any, spot: Spot, place: Place) -> Datum:
    """What a parser of JSON or TOML gave, with the lines that were found for it."""

    def inner(step: object, each: object) -> Datum:
        return located(each, spot.under(step), place.inside.get(str(step)) or Place(place.line))

    if content.__class__ is dict:
        content = {key: inner(key, each) for key, each in content.items()}
    elif content.__class__ is list:
        content = [inner(index, each) for index, each in enumerate(content)]
    return Datum(content, spot.origin(place.line or 1))


def scalar(content: object, origin: Origin) -> Value:
    if type(content) not in PLAIN:
        return Unknown(origin)
    value = literals.value_of(content)
    return value.set_at(origin, as_setting=True) if isinstance(value, Size) else value


def as_python(datum: Datum, launch: Launch) -> Value:
    """As plain dictionaries and lists."""
    if datum.items is not None:
        return List(joins.tuple_of([as_python(each, launch) for each in datum.items]))
    if datum.entries is None:
        is_to_be_given = datum.content is None and not launch.is_whole
        return Unknown(datum.origin) if is_to_be_given else scalar(datum.content, datum.origin)
    entries: dict[Hashable, Value] = {}
    for name, each in datum.entries.items():
        key = values.key_of(scalar(name, each.origin))
        if key is None or len(entries) >= values.MOST_ITEMS:
            return Dict(Entries(entries, is_complete=False))
        entries[key] = as_python(each, launch)
    return Dict(Entries(entries))


def described(content: object) -> str:
    """A value as a message names it."""
    if isinstance(content, dict | list):
        return "a mapping" if isinstance(content, dict) else "a list"
    return f'the text "{content[:60]}"' if isinstance(content, str) else str(content)
