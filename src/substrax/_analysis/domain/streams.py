"""PRNG keys, as jax derives them.

A key is a root, such as a seed or a parameter, and a path of `split` and `fold_in` steps from it.
One path gives one stream of random bits, so the harm is two draws from one path.
"""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from substrax._analysis.domain.hazards import Hazard
from substrax._analysis.domain.paths import Path, Repetition, Turn
from substrax._analysis.domain.places import Site
from substrax._analysis.domain.state import Cell, Join, now
from substrax._analysis.domain.traces import Trace

_MOST_STREAMS = 4


@dataclass(frozen=True, slots=True, eq=False)
class Use:
    """A call that makes a key from a seed, derives keys from one, or draws from one."""

    function: str
    """As a message names it."""
    operation: str
    """The library's own name for it."""
    variable: str | None
    """What the code calls the key that it is given."""
    signature: Hashable
    """Equal for two draws of one operation that give the same numbers."""
    site: Site
    path: Path
    turns: tuple[Turn, ...]
    traces: tuple[Trace, ...]
    before: "Use | None"
    """The use that made the key."""
    depth: int
    """How many uses came before it so."""
    time: int = field(default_factory=now)

    @property
    def sites(self) -> tuple[Site, ...]:
        return (*(each.site for each in self.path.calls), self.site)


def parted(first: Use, second: Use) -> tuple[Use, Use]:
    """The uses at which the histories of two draws part, which were given the same key."""
    while first.depth != second.depth or first.before is not second.before:
        is_first_longer, is_second_longer = first.depth >= second.depth, second.depth >= first.depth
        first = (first.before or first) if is_first_longer else first
        second = (second.before or second) if is_second_longer else second
    return first, second


def loop_between(first: Use, second: Use) -> Repetition | None:
    """The loop in two of whose turns they are."""
    pairs = zip(first.turns, second.turns, strict=False)
    return next((a[0] for a, b in pairs if a[0] is b[0] and a != b), None)


class Drawn(NamedTuple):
    use: Use
    is_sure: bool = True
    """Every way to here has drawn."""


class Stream(Cell):
    """One path from a root. Its one slot, under `None`, is the last draw from it."""

    __slots__ = ("_children", "parent", "step")
    is_handed_over = True

    def __init__(self, born: int, parent: "Stream | None" = None, step: Hashable = None) -> None:
        super().__init__()
        self.born, self.parent, self.step = born, parent, step
        self._children: dict[Hashable, Stream] = {}

    def at(self, steps: Iterable[Hashable]) -> "Stream":
        stream = self
        for step in steps:
            if step not in stream._children:
                stream._children[step] = Stream(self.born, stream, step)
            stream = stream._children[step]
        return stream

    def steps_from(self, ancestor: "Stream") -> list[Hashable] | None:
        steps: list[Hashable] = []
        stream: Stream | None = self
        while stream is not None and stream is not ancestor:
            steps.append(stream.step)
            stream = stream.parent
        return steps[::-1] if stream else None

    def merged(self, key: Any, contents: list[Any], join: Join) -> Any:
        found: list[Drawn] = [each for each in contents if each]
        is_sure = len(found) == len(contents) and all(each.is_sure for each in found)
        return Drawn(found[-1].use, is_sure) if found else None


@dataclass(frozen=True, slots=True)
class Key:
    """What a value is if it is used as a key, or as an array or a pytree of keys."""

    streams: tuple[Stream, ...]
    """Several where one run stands for many, as under `vmap`."""
    made_by: Use | None = None
    seed: Use | None = None
    """Where its root is made from a constant."""
    varies_in: tuple[Trace, ...] = ()
    """The transforms in which it is another key in each turn or example."""
    is_split: bool = False
    """It is the array of a split, and item `i` is the stream's step `i`."""
    items: "tuple[Key, ...]" = ()
    """The keys of which it is a stack. One alone stands for any number of copies."""

    def at(self, *steps: Hashable, use: Use | None = None) -> "Key":
        streams = tuple(each.at(steps) for each in self.streams)
        return Key(streams, use or self.made_by, self.seed, self.varies_in)

    def item(self, place: Hashable) -> "Key":
        """An item or an attribute."""
        if isinstance(place, int) and self.items:
            return self.items[place % len(self.items)]
        is_a_step = self.is_split and isinstance(place, int) and place >= 0
        return self.at(place if is_a_step else ("part", place))

    def each_in(self, trace: Trace, count: int | None) -> "Key":
        """The item that a transform is given. The first two stand for all."""
        items = [self.item(index) for index in range(min(count or 2, 2))]
        streams = tuple(dict.fromkeys(stream for each in items for stream in each.streams))
        is_one = len(self.items) == 1 and count != 1
        key = replace(items[0], streams=streams[:_MOST_STREAMS])
        return key if is_one else key.varying_in(trace)

    def varying_in(self, trace: Trace) -> "Key":
        return replace(self, varies_in=(*self.varies_in, trace))


def root(born: int) -> Key:
    return Key((Stream(born),))


@dataclass(frozen=True, slots=True)
class Reused(Hazard):
    """Two draws from one stream."""

    first: Use
    second: Use
    seed: Use | None


@dataclass(frozen=True, slots=True)
class Shared(Hazard):
    """A draw from a stream that is the same in each turn, example or call of a transform."""

    draw: Use
    trace: Trace
    seed: Use | None
    """Where the key is made from a constant inside the transform, if that is why."""


@dataclass(frozen=True, slots=True)
class Folded(Hazard):
    """A method draws from what `fold_in` makes of a key of its object."""

    draw: Use
    stream: Stream
