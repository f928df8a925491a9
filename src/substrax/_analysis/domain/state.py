"""The state of a run: all that can change, in one object that branches and joins.

Values never change. What does is held in a `Cell`: a scope's variables, a list's items, an
object's attributes, and what has been learned of an array or a size. A branch is undone, not
copied, so it costs only as much as its own writes.
"""

import itertools
from collections.abc import Callable, Generator, Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

_clock = itertools.count()
now = _clock.__next__

type Join = Callable[[Sequence[Any]], Any]
"""Gives what is sure of a value that is any of these."""


class Cell:
    """Its slots are read directly, and written only through `State`."""

    __slots__ = ("born", "is_one_of_many", "slots")
    is_private = False
    """No function that is called can see it, other than a closure."""
    is_handed_over = False
    """A function sees it only if it is given it or closes over it, or if a module holds it."""

    def __init__(self, slots: dict[Any, Any] | None = None) -> None:
        self.born = next(_clock)
        self.is_one_of_many = False
        """It stands for each item of a list, so that two uses of it may be of two values."""
        self.slots: dict[Any, Any] = {} if slots is None else slots

    def merged(self, key: Any, contents: list[Any], join: Join) -> Any:
        """What a slot holds after branches that left these in it. None is an empty slot."""
        raise NotImplementedError


class Options(Cell):
    """What the code has set with `jax.config.update`. One that some branch sets counts as set."""

    def merged(self, key: Any, contents: list[Any], join: Join) -> Any:
        return next((each for each in contents if each is not None), None)


class Notes(Options):
    """What libraries remember of earlier calls, such as what jax has compiled."""

    is_private = True


class Mark(NamedTuple):
    writes: int
    time: int


type Writes = dict[tuple[Cell, Hashable], Any]


class Outcome(NamedTuple):
    """Where one branch got to."""

    writes: Writes
    start: int
    end: int


class State:
    def __init__(self, join: Join) -> None:
        self._join = join
        self._trail: list[tuple[Cell, Hashable, Any]] = []
        self.version = 0
        """Changes with anything that a called function could see."""
        self.shared_version = 0
        """Changes with what it could see with no closure, and given only numbers and arrays."""
        self.has_donations = False
        """Until it has, no argument need be searched for one."""
        self.has_declared = False
        """Until an unenforced annotation has been believed, nothing can rest on one."""
        self.last_draw = -1
        """When a key was last drawn from."""
        self.last_stand_in = -1
        """When a value may last have been taken for another of its shape, as a loop's are."""
        self.seeded: dict[Hashable, Any] = {}
        """The streams that are made from constants, by the place and then the constant."""
        self.options = Options()
        self.notes = Notes()
        self.cached: set[object] = set()
        """The functions that a cache has returned, and so returns again."""

    def write(self, cell: Cell, key: Hashable, content: Any) -> None:
        self._trail.append((cell, key, cell.slots.get(key)))
        self._put(cell, key, content)

    def discover(self, cell: Cell, key: Hashable, content: Any) -> None:
        """Fills a slot with what was there all along, so that no branch undoes it."""
        cell.slots[key] = content

    def _put(self, cell: Cell, key: Hashable, content: Any) -> None:
        if content is None:
            cell.slots.pop(key, None)
        else:
            cell.slots[key] = content
        if not cell.is_private:
            self.version = next(_clock)
            if cell.born < 0 or not cell.is_handed_over:
                self.shared_version = self.version

    def mark(self) -> Mark:
        return Mark(len(self._trail), next(_clock))

    def outcome(self, mark: Mark) -> Outcome:
        writes = {(cell, key): cell.slots.get(key) for cell, key, _ in self._trail[mark.writes :]}
        return Outcome(writes, mark.time, next(_clock))

    def undo(self, mark: Mark) -> None:
        while len(self._trail) > mark.writes:
            self._put(*self._trail.pop())

    def take_back(self, mark: Mark) -> Outcome:
        outcome = self.outcome(mark)
        self.undo(mark)
        return outcome

    def join(self, mark: Mark, outcomes: Sequence[Outcome]) -> None:
        """Go on from `mark` with what is sure after any one of these."""
        for (cell, key), content in self.joined(mark, outcomes).items():
            if content is not cell.slots.get(key):
                self.write(cell, key, content)

    def joined(self, mark: Mark, outcomes: Sequence[Outcome]) -> Writes:
        if len(outcomes) == 1:
            return outcomes[0].writes
        result: Writes = {}
        for place in dict.fromkeys(place for each in outcomes for place in each.writes):
            cell, key = place
            contents = [
                each.writes.get(place, cell.slots.get(key))
                for each in outcomes
                if cell.born < mark.time or each.start < cell.born < each.end
            ]
            is_agreed = all(each is contents[0] for each in contents)
            result[place] = contents[0] if is_agreed else cell.merged(key, contents, self._join)
        return result

    def touched_older_cells(self, mark: Mark) -> bool:
        return any(cell.born < mark.time for cell, _, _ in self._trail[mark.writes :])

    def written(self, mark: Mark) -> Iterator[tuple[Cell, Hashable]]:
        return ((cell, key) for cell, key, _ in self._trail[mark.writes :])

    def overwritten(self, mark: Mark) -> Writes:
        """What the slots that have been written since the mark held at it."""
        return {(cell, key): before for cell, key, before in reversed(self._trail[mark.writes :])}

    def discard(self, mark: Mark, cell: Cell) -> None:
        """Nothing can reach the cell any more, so no branch need undo or join it."""
        self._trail[mark.writes :] = [e for e in self._trail[mark.writes :] if e[0] is not cell]

    @contextmanager
    def lasting(self) -> Generator[None]:
        """For making what is kept for later, which no enclosing branch may undo."""
        mark = self.mark()
        try:
            yield
        finally:
            del self._trail[mark.writes :]

    @contextmanager
    def trial(self) -> Generator[None]:
        """All that is written inside is undone."""
        mark = self.mark()
        try:
            yield
        finally:
            self.undo(mark)
