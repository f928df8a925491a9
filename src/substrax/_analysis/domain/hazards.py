"""The events that the rules about keys, tracers, transforms and state read."""

from dataclasses import dataclass
from enum import Enum, auto

from substrax._analysis.domain.paths import Turn
from substrax._analysis.domain.places import Origin, Site
from substrax._analysis.domain.traces import Trace
from substrax._spec.codes import Code


class Hazard:
    """Anything that a rule may report, other than a mismatch."""

    __slots__ = ()


class InMethod:
    """A context in which a method is checked by itself, on an object that all of them share."""


@dataclass(frozen=True, slots=True)
class Misuse(Hazard):
    """A library is given what it refuses, and its row has put the reason into words."""

    code: Code
    problem: str
    fix: str
    origin: Origin | None = None
    """Another place that has a part in it."""
    depth: int | None = None
    """How many calls lead to the code that has to change, if that is not the innermost."""
    place: tuple[Site, ...] | None = None
    """The code that has to change, if it is wrong whatever conditions lie on the way here."""


@dataclass(frozen=True, slots=True)
class SilentMisuse(Misuse):
    """One at which nothing raises."""


class Need(Enum):
    """What a Python value is needed for."""

    CONDITION = auto()
    NUMBER = auto()
    COUNT = auto()
    NUMPY = auto()
    INDEX = auto()
    SHAPE = auto()
    SLICE = auto()
    MASK = auto()
    RESULT_SHAPE = auto()
    TEXT = auto()


@dataclass(frozen=True, slots=True)
class Concretised(Hazard):
    """A traced value is needed as one of Python."""

    need: Need
    user: str
    trace: Trace


@dataclass(frozen=True, slots=True)
class Leaked(Hazard):
    """A traced value is put where it outlives its transform."""

    holder: str
    trace: Trace


@dataclass(frozen=True, slots=True)
class BakedIn(Hazard):
    """A clock or Python's random numbers are read once, as the code is traced."""

    function: str
    is_random: bool
    trace: Trace


@dataclass(frozen=True, slots=True)
class ItemAssigned(Hazard):
    """An element of one of jax's arrays is assigned."""

    maker: Origin | None


class Update(Enum):
    """The kinds of call that change nothing, and return what the caller wanted changed."""

    ELEMENTS = auto()
    PARAMETERS = auto()
    FIELDS = auto()
    KEY = auto()
    FEATURES = auto()
    """A layer or an activation, whose result is overwritten before it is read."""


@dataclass(frozen=True, slots=True)
class Dropped(Hazard):
    """The result of a call that changes nothing is not used."""

    update: Update
    function: str


@dataclass(frozen=True, slots=True)
class Compared(Hazard):
    """Two arrays are tested for equality."""

    born: tuple[int, int]
    """When each was made."""


@dataclass(frozen=True, slots=True)
class Alternatives(Hazard):
    """Of what these arguments give, each element of the result comes from one."""

    cases: tuple[Site, ...]


@dataclass(frozen=True, slots=True)
class OuterBroadcast:
    """A broadcast of a column against a row, of which neither was made so on purpose."""

    user: str
    shapes: tuple[str, str, str]
    sites: tuple[Site, ...]
    column: Origin | None


@dataclass(frozen=True, slots=True)
class ReducedWhole(Hazard):
    """All of a column against a row is summed to one number."""

    outer_broadcast: OuterBroadcast
    user: str


@dataclass(frozen=True, slots=True)
class Differentiated(Hazard):
    """A gradient is taken, as in a step of training."""

    traces: tuple[Trace, ...]
    turns: tuple[Turn, ...]
