"""How an array is laid out over the devices of a mesh."""

import math
from dataclasses import dataclass, replace

type Entry = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Sharding:
    """An array's layout. With no entries, each device has all of the array."""

    entries: tuple[Entry, ...] = ()
    """For each axis of the array, those of the mesh that it is split over."""
    mesh: tuple[tuple[str, int | None], ...] = ()
    """The name of each axis of the mesh, and its size if that is known."""
    is_explicit: bool = False
    """It is a part of the array's type, which the compiler does not change."""

    def pieces(self, axis: int) -> int | None:
        """Into how many an axis of the array is cut."""
        lengths = [dict(self.mesh).get(name) for name in self.entry(axis)]
        return None if None in lengths else math.prod(filter(None, lengths))

    def entry(self, axis: int) -> Entry:
        return self.entries[axis] if axis < len(self.entries) else ()

    def with_axis(self, axis: int) -> "Sharding":
        """That of a stack of such arrays, whose new axis is not split."""
        if axis >= len(self.entries):
            return self
        return replace(self, entries=(*self.entries[:axis], (), *self.entries[axis:]))

    def without_axis(self, axis: int) -> "Sharding":
        return replace(self, entries=(*self.entries[:axis], *self.entries[axis + 1 :]))

    def __str__(self) -> str:
        shown = (repr(each if len(each) > 1 else (*each, None)[0]) for each in self.entries)
        return f"P({', '.join(shown)})"


WHOLE = Sharding()
