"""How the code got to where it is: through which calls, undecided conditions and loops."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from enum import Flag, auto
from typing import NamedTuple

from substrax._analysis.domain.places import Site


class Entered(NamedTuple):
    """A call that was followed into its function."""

    title: str
    site: Site
    arrays: int = 0
    """How many of its arguments may be or hold arrays or floats."""


class Guard(NamedTuple):
    """A condition that cannot be decided, and that must hold for the code to get here."""

    outcome: Hashable
    """Equal for two guards that are sure to hold together."""
    depth: int
    """How many calls lead to the function that tests it."""
    is_flag: bool = True
    """It is more than a test of whether an optional value is there."""


class Path(NamedTuple):
    calls: tuple[Entered, ...] = ()
    guards: tuple[Guard, ...] = ()

    @property
    def is_sure(self) -> bool:
        """Whether the first of the calls is sure to lead here."""
        return not self.guards or self.guards[-1].depth == 0

    @property
    def is_behind_a_flag(self) -> bool:
        return any(each.is_flag for each in self.guards)


class Flow(Flag):
    """How a call in the body of a loop is tied to the loop's variables."""

    NONE = 0
    VARIES = auto()
    """An argument may be another in each turn."""
    CARRIES = auto()
    """Its result goes into a variable from which the next turn computes."""
    RETURNS = auto()
    """What comes of its result is among the arguments of the next turn's call."""
    IS_KEPT = auto()
    """Its result is used."""


@dataclass(frozen=True, slots=True, eq=False)
class Repetition:
    """One run through a loop of Python."""

    depth: int
    """How many calls lead to the function that holds the loop."""
    is_over_settings: bool
    """It runs over constants, functions or objects that the code lists."""
    flow_at: Callable[[Site, str | None], Flow]
    """That of the call at a place. The variable that is named is left out of account."""
    node: object = None
    """Its syntax."""
    guards: int = 0
    """How many lead to it."""
    length: int | None = None
    is_unrolled: bool = False
    """Each of its turns is run. If not, two stand for all."""


type Turn = tuple[Repetition, int]


def parting(first: Sequence[Site], second: Sequence[Site]) -> int:
    """How many calls the ways to two places have in common."""
    pairs = enumerate(zip(first, second, strict=False))
    return next((i for i, (a, b) in pairs if a.start != b.start), len(second) - 1)
