"""The one way to keep code from being reported."""

from enum import Enum, auto

from substrax._analysis.domain.hazards import Hazard
from substrax._analysis.domain.mismatch import Mismatch


class Quiet(Enum):
    """A context. It holds for all that is called, or defined, inside it."""

    IN_A_TEST = auto()
    """Events are recorded with a mark, by which an exemption drops those that raise nothing."""
    HAZARDS = auto()
    """The code is run for its shapes alone, or nothing in it is traced."""
    EVERYTHING = auto()
    """The code expects an error, or has replaced jax's transforms."""

    def hides(self, about: object) -> bool:
        if self is Quiet.EVERYTHING:
            return isinstance(about, Hazard | Mismatch)
        return self is Quiet.HAZARDS and isinstance(about, Hazard)
