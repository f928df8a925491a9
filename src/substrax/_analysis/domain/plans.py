"""The events from which a launch's plan is made. Each figure is exact, or else None."""

import math
import re
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import NamedTuple

from substrax._analysis.domain.places import Origin
from substrax._analysis.domain.shardings import Sharding


class Leaf(NamedTuple):
    """One array of a tree. None is what is not known."""

    path: tuple[str, ...]
    shape: tuple[int, ...] | None
    dtype: str | None
    sharding: Sharding | None
    repeats: int = 1
    """How many arrays it stands for, as one in a list of like blocks does."""
    is_unread: bool = False
    """No loss that is differentiated by it reads it."""


class Tree(NamedTuple):
    """The arrays of a pytree or of a model."""

    leaves: tuple[Leaf, ...] = ()
    is_complete: bool = False
    """It has no others."""
    lost: Origin | None = None
    """What lost the first part of it that is not known."""


_NOT_KNOWN = Tree()


class Stage(Enum):
    """How far some parameters have come."""

    MADE = auto()
    """A model's `init` has made them."""
    GIVEN = auto()
    """An optimizer has made its state for them."""
    UPDATED = auto()
    """An optimizer has taken a step. Without an owner, it is not known which."""
    SPREAD = auto()
    """Some arrays, which may be those given before, are laid out over a mesh."""


@dataclass(frozen=True, slots=True)
class Trained:
    """Parameters, and the state of their optimizer. `trained` picks those that count."""

    stage: Stage
    owner: object = None
    """The same for an optimizer's `init` and each of its steps."""
    parameters: Tree = _NOT_KNOWN
    state: Tree = _NOT_KNOWN
    place: Hashable = None
    """The calls that led to it."""


@dataclass(frozen=True, slots=True)
class Compiled:
    """A compiled function is called. The event's site is that of the call."""

    name: str
    origin: Origin
    """Where `jit` or `pmap` is applied to it."""
    arguments: tuple[tuple[str, str], ...]
    """The name of each, and what it is, such as `float32 (8, 3)` or `12 arrays`."""


@dataclass(frozen=True, slots=True)
class Read:
    """The paths of the parameters that a loss is differentiated by, as it reads them or not."""

    read: frozenset[tuple[str, ...]] | None
    """None if it may read any."""
    unread: frozenset[tuple[str, ...]] = frozenset()


def with_the_unread(given: Trained, losses: Sequence[Read]) -> Trained:
    if any(each.read is None for each in losses):
        return given
    read = {path for each in losses for path in each.read or ()}
    paths = (path for each in losses for path in each.unread)
    unread = {e for e in paths if read.isdisjoint(e[:end] for end in range(len(e) + 1))}
    leaves = (each._replace(is_unread=each.path in unread) for each in given.parameters.leaves)
    return replace(given, parameters=given.parameters._replace(leaves=tuple(leaves)))


def trained(events: Sequence[Trained]) -> list[Trained] | None:
    """One for each optimizer that trains, or else the one model. None if that is not known."""
    made, given, steps, _ = ([each for each in events if each.stage is e] for e in Stage)
    stepped = {each.owner for each in steps}
    chosen = [each for each in given if each.owner in stepped]
    if not chosen:
        # All that can be told without a step is that there is only one thing to train.
        candidates = given or made
        is_one = len({_shapes(each.parameters) for each in candidates}) == 1
        is_alone = len(candidates) == 1 or not given
        return [_as_it_trains(candidates[-1], events)] if is_one and is_alone else None
    is_repeated = len({(e.place, _shapes(e.parameters)) for e in chosen}) < len(chosen)
    if is_repeated or (None in stepped and len(chosen) < len(given)):
        return None
    return [_as_it_trains(each, events) for each in chosen]


def _shapes(tree: Tree) -> Hashable:
    return tree.is_complete, tuple((each.path, each.shape, each.repeats) for each in tree.leaves)


def _as_it_trains(given: Trained, events: Sequence[Trained]) -> Trained:
    """Arrays are often laid out over the devices only after the optimizer has been given them."""
    later = events[next(i for i, each in enumerate(events) if each is given) + 1 :]
    steps = [each for each in later if each.stage is Stage.UPDATED and each.owner is given.owner]
    may_have_moved = any(each.stage is Stage.SPREAD for each in later)

    def settled(first: Tree, stepped: Iterable[Tree]) -> Tree:
        same = next((each for each in stepped if _shapes(each) == _shapes(first)), None)
        if same is None and not may_have_moved:
            return first
        layouts = [each.sharding for each in same.leaves] if same else [None] * len(first.leaves)
        pairs = zip(first.leaves, layouts, strict=True)
        return first._replace(leaves=tuple(leaf._replace(sharding=e) for leaf, e in pairs))

    parameters = settled(given.parameters, (each.parameters for each in steps))
    state = settled(given.state, (each.state for each in steps))
    return replace(given, parameters=parameters, state=state)


def _total(trees: Iterable[Tree], figures: Sequence[int | None]) -> int | None:
    is_known = None not in figures and all(each.is_complete for each in trees)
    return sum(filter(None, figures)) if is_known else None


def values_in(leaf: Leaf) -> int | None:
    return None if leaf.shape is None else math.prod(leaf.shape) * leaf.repeats


def count(trees: Sequence[Tree]) -> int | None:
    """The number of their values."""
    return _total(trees, [values_in(leaf) for each in trees for leaf in each.leaves])


def total_bytes(trees: Sequence[Tree]) -> int | None:
    """What they take on one device."""
    return _total(trees, [bytes_on_a_device(leaf) for each in trees for leaf in each.leaves])


def bytes_on_a_device(leaf: Leaf) -> int | None:
    """With all its repeats."""
    width = _width(leaf.dtype or "")
    if leaf.shape is None or leaf.sharding is None or width is None:
        return None
    total = width * leaf.repeats
    for axis, length in enumerate(leaf.shape):
        pieces = leaf.sharding.pieces(axis)
        if not pieces or length % pieces:
            return None
        total *= length // pieces
    return total


def _width(dtype: str) -> int | None:
    bits = re.search(r"\d+", "8" if dtype == "bool" else dtype)
    return int(bits[0]) // 8 or None if bits else None
