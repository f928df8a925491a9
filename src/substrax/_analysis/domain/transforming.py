"""The events of a transformed function's call that concern another place too."""

from dataclasses import dataclass
from typing import NamedTuple

from substrax._analysis.domain.hazards import Hazard, Misuse, SilentMisuse
from substrax._analysis.domain.paths import Guard, Repetition, Turn
from substrax._analysis.domain.places import Origin, Site


@dataclass(eq=False)
class Setup:
    """Where a transform is given its options, and how the calls of its result have fared."""

    sites: tuple[Site, ...]
    guards: tuple[Guard, ...]
    refusals: int = 0
    has_fitted: bool = False
    """Some call with known arguments went through, so the options can be right."""


@dataclass(frozen=True, slots=True)
class Misfit(Hazard):
    """A call does not fit the options of its transform."""

    misuse: Misuse
    setup: Setup
    is_written: bool
    """The option at fault is given, and not left to its default."""


class Donation(NamedTuple):
    donor: Origin
    sites: tuple[Site, ...]
    place: int | str
    """A keyword, or a position counted from the last, which binding arguments does not move."""
    is_sure: bool
    """A result fits the buffer exactly. If not, whether it is deleted depends on the device."""


@dataclass(frozen=True, slots=True)
class ReadAfterDonation(Hazard):
    user: str
    donation: Donation


@dataclass(frozen=True, slots=True, kw_only=True)
class Recompiled(SilentMisuse):
    """A call misses the cache of compiled functions, as the one before it did."""

    turns: tuple[Turn, ...]
    loop: Repetition | None
    """The one in two of whose turns the calls are."""
    is_fed_back: bool
    """That loop goes on computing from the result."""
    is_needless: bool
    """The two calls are known to differ only in their data."""
