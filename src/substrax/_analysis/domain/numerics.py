"""The known range of an array of integers, and the events of harm that is done to numbers."""

from dataclasses import dataclass
from typing import NamedTuple

from substrax._analysis.domain.hazards import Hazard
from substrax._analysis.domain.places import Origin, Site


@dataclass(slots=True, eq=False)
class Numbers:
    """The integers that one operation has made, as shared by all that is computed from them."""

    origin: Origin
    is_tested: bool = False
    """The code compares them with a limit."""
    is_changed: bool = False
    """NumPy has written into them."""


class Bounds(NamedTuple):
    """The least and the greatest element. Both are there, or can be drawn."""

    low: int
    high: int
    sources: tuple[Numbers, ...] = ()
    step: int = 0
    """That between neighbours, if they are evenly spaced as positions are."""
    is_mapped: bool = False
    """They are the bounds over all the examples of a `vmap` or the turns of a `scan`."""
    is_drawn: bool = False
    """Each element is drawn from all of them, so that they hold for any part of the array."""


@dataclass(frozen=True, slots=True)
class ZeroGradient(Hazard):
    user: str
    subject: str
    """What is differentiated."""
    stop: Origin | None
    """The operation that has no derivative. None if the loss does not depend on the subject."""
    is_one_operation: bool = False
    """The function is that operation of the subject, and nothing else."""


@dataclass(frozen=True, slots=True)
class NanGradient(Hazard):
    """An operation under reverse mode is given a value at which it has no derivative."""

    user: str
    sites: tuple[Site, ...]
    transform: Origin
    guarded: Origin | None = None
    """The operation whose result `where` guards. None for a point's distance to itself."""


@dataclass(frozen=True, slots=True)
class PastTheAxis(Hazard):
    user: str
    index: str
    length: str
    effect: str
    sources: tuple[Numbers, ...]
    size: Origin | None
    """What gave the axis its length."""


@dataclass(frozen=True, slots=True)
class TooNarrow(Hazard):
    """A dtype cannot hold what it is given, and this puts the reason into words."""

    problem: str
    fix: str
    sites: tuple[Site, ...]
    rests_on_32_bits: bool = False
    """It is no mistake if jax's x64 flag is on."""
