"""The grammar of a declared shape, for the runtime and the plugin alike."""

import re
from collections.abc import Sequence
from typing import NamedTuple

MOST_AXES = 64
"""NumPy's own limit."""

_AXIS = re.compile(
    r"(?:(?P<low>[0-9]{1,19}|\*)(?:\s*-\s*(?P<high>[0-9]{1,19}|\*))?(?:\s+[^\W\d]\w*)*"
    # As in nptyping, a capitalised name may have a label. "batch dim" is a missing comma.
    r"|(?P<capitalised>[A-Z]\w*)\s+[a-z]\w*|(?P<name>[^\W\d]\w*))"
)
_LABELS = re.compile(r"\[\s*\w+(?:\s*,\s*\w+)*\s*\]")
_FORMS = 'Write a size, "2-5", "2-*", "*", a name or "...", with commas between the axes'
_LONGEST = 2000


class SpecError(ValueError):
    """A malformed shape or dtype."""

    def __init__(self, problem: str, fix: str) -> None:
        super().__init__(problem, fix)
        self.problem, self.fix = problem, fix

    def __str__(self) -> str:
        return f"{self.problem}. {self.fix}"


class Axis(NamedTuple):
    low: int = 0
    high: int | None = None
    name: str | None = None

    def __str__(self) -> str:
        if self.name or self.low == self.high:
            return self.name or str(self.low)
        return "*" if self == Axis() else f"{self.low}-{'*' if self.high is None else self.high}"


class Pattern(NamedTuple):
    axes: tuple[Axis, ...]
    gap: int | None = None
    """Where `...` stands, as the number of axes before it."""

    def __str__(self) -> str:
        parts = [str(axis) for axis in self.axes]
        if self.gap is not None:
            parts.insert(self.gap, "...")
        return f"({', '.join(parts)}{',' * (len(self.axes) == 1 and self.gap is None)})"

    def spread(self, rank: int) -> tuple[Axis, ...] | None:
        """One axis for each of an array's, or None if its rank does not fit."""
        extra = rank - len(self.axes)
        if extra == 0:
            return self.axes
        if extra < 0 or self.gap is None:
            return None
        return (*self.axes[: self.gap], *[Axis()] * extra, *self.axes[self.gap :])


ANY_SHAPE = Pattern((), 0)


def parse(items: Sequence[object]) -> Pattern:
    """The arguments of `Shape`: numbers, `...`, and strings of one or more axes."""
    if len(items) == 1 and isinstance(items[0], str) and not items[0].strip():
        return Pattern(())
    parts = [part for item in items for part in _parts(item)]
    if parts.count("...") > 1:
        raise SpecError('A shape has more than one "..."', 'Keep one, and write "*" for one axis')
    if len(parts) > MOST_AXES:
        raise SpecError(f"A shape has more than {MOST_AXES} axes", 'Write "..." for some of them')
    axes = tuple(_axis(part) for part in parts if part != "...")
    return Pattern(axes, parts.index("...") if "..." in parts else None)


def _parts(item: object) -> list[str]:
    if item is Ellipsis:
        return ["..."]
    if type(item) is int and abs(item) < 10**19:
        return [str(item)]
    if not isinstance(item, str):
        raise SpecError(f"A shape cannot hold this {type(item).__name__}", _FORMS)
    if len(item) > _LONGEST:
        raise SpecError(f"A shape is longer than {_LONGEST} characters", _FORMS)
    # "[r, g, b]" is an axis of three.
    counted = _LABELS.sub(lambda labels: f" {labels[0].count(',') + 1} ", item)
    parts = [part.strip() for part in counted.split(",")]
    return parts[:-1] if len(parts) > 1 and not parts[-1] else parts


def _axis(text: str) -> Axis:
    found = _AXIS.fullmatch(text)
    if found is None:
        raise SpecError(f"A shape has the malformed axis {text!r}", _FORMS)
    if found["low"] is None:
        return Axis(name=found["name"] or found["capitalised"])
    last = found["high"] or found["low"]
    axis = Axis(0 if found["low"] == "*" else int(found["low"]), None if last == "*" else int(last))
    if axis.high is not None and axis.low > axis.high:
        raise SpecError(f"A shape has the empty range {text!r}", "Put the smaller size first")
    return axis
