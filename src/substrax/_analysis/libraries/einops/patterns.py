"""einops's patterns, which are refused here exactly where einops refuses them."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from substrax._analysis.domain.dims import VARIADIC, Variadic
from substrax._analysis.domain.mismatch import Mismatch, Unsure
from substrax._spec.shapes import MOST_AXES

RUN = "…"
"""What einops itself writes for `...`, and takes in its place."""

type Group = tuple[str, ...]
"""The names and numbers that make up one axis. It is empty for `1` and `()`."""


class Side(NamedTuple):
    axes: tuple[Group | Variadic, ...]

    @property
    def parts(self) -> list[str]:
        return [p for axis in self.axes for p in ((RUN,) if isinstance(axis, Variadic) else axis)]

    @property
    def names(self) -> set[str]:
        return {part for part in self.parts if not part.isdecimal()}

    @property
    def has_numbers(self) -> bool:
        return any(part.isdecimal() for part in self.parts)

    @property
    def term(self) -> tuple[str | Variadic, ...]:
        return tuple(axis if isinstance(axis, Variadic) else label(axis) for axis in self.axes)


class Refused(Exception):
    """Its arguments are what is wrong with a pattern, and how to mend it."""

    def mismatch(self, user: str, pattern: str) -> Mismatch:
        problem, fix = self.args
        return Mismatch(f"{user} cannot use {pattern!r}, as {problem.replace(RUN, '...')}", fix)


def label(group: Group) -> str:
    return group[0] if len(group) == 1 else f"({' '.join(group)})"


def is_name(word: str) -> bool:
    return word.isidentifier() and "_" not in (word[0], word[-1])


def _tokens(text: str) -> list[str]:
    if RUN in text or len(text) > 16 * MOST_AXES:
        raise Unsure
    if "." in text and (text.count(".") != 3 or "..." not in text):
        raise Refused("it has dots that are not one ...", "Write ... at most once on each side")
    return re.findall(r"[()]|[^() ]+", text.replace("...", RUN))


def _part(word: str, *, blanks: bool) -> Group:
    if word.isdecimal() and int(word):
        return (word,) if int(word) > 1 else ()
    is_plain = word.replace("_", "").isalnum() and is_name(word)
    if is_plain or word == RUN or (blanks and word == "_"):
        return (word,)
    fix = "Name an axis by an identifier with no _ at either end, or by a positive number"
    raise Refused(f'"{word}" is not the name of an axis', fix)


def parse_side(text: str, *, blanks: bool = False, repeats: bool = False) -> Side:
    axes: list[Group | Variadic] = []
    group: Group | None = None
    unbalanced = Refused("its brackets are nested or unbalanced", "Close each ( before the next")
    for token in _tokens(text):
        if token in "()":
            if (token == "(") != (group is None):
                raise unbalanced
            axes += [] if group is None else [group]
            group = () if group is None else None
        elif group is None:
            axes.append(VARIADIC if token == RUN else _part(token, blanks=blanks))
        else:
            group += _part(token, blanks=blanks)
    if group is not None:
        raise unbalanced
    side = Side(tuple(axes))
    for name, count in Counter(side.parts).items():
        if count > 1 and not repeats and name != "_" and not name.isdecimal():
            raise Refused(f'"{name}" is twice on one side', "Give each axis its own name")
    return side


def halves(pattern: str) -> Sequence[str]:
    if pattern.count("->") != 1:
        raise Refused('it does not have one "->"', 'Write the axes before and after "->"')
    return pattern.split("->")


def _require_none(names: Collection[str], problem: str, fix: str) -> None:
    if names:
        raise Refused(problem.format(f'"{min(names)}"'), fix)


def parse(pattern: str, operation: str, sized: Collection[str] | None) -> tuple[Side, Side]:
    """`sized` are the axes whose sizes are given, or None if any may be."""
    left, right = map(parse_side, halves(pattern))
    if RUN in left.names and VARIADIC not in left.axes:
        raise Refused("... is in brackets on the left", "Name the axes that are to be split")
    added, dropped = right.names - left.names, left.names - right.names
    if operation != "repeat" or RUN in added:
        fix = "Write it on both sides. Only repeat adds a named axis"
        _require_none(added, "{} is only on the right", fix)
    if operation != "reduce":
        fix = "Write it on both sides. Only reduce drops an axis"
        _require_none(dropped, "{} is only on the left", fix)
    if (left.has_numbers and operation != "reduce") or (
        right.has_numbers and operation != "repeat"
    ):
        raise Refused("it has a number other than 1", "Name that axis, and give its size")
    if sized is not None:
        _check_sizes(left, right, set(sized))
    return left, right


def _check_sizes(left: Side, right: Side, sized: set[str]) -> None:
    unused = sized - left.names - right.names
    _require_none(unused, "it has no axis {}", "Drop that keyword, or use it in the pattern")
    fix = "Give it as a keyword"
    _require_none(right.names - left.names - sized, "the size of {} is not given", fix)
    for group in (axis for axis in left.axes if not isinstance(axis, Variadic)):
        if sum(not part.isdecimal() and part not in sized for part in group) > 1:
            problem = f"the sizes in {label(group)} cannot be worked out"
            raise Refused(problem, "Give all but one of them as keywords")


def plain_term(side: Side) -> tuple[str | Variadic, ...]:
    """For `einsum`, which takes only names."""
    for axis in side.axes:
        if not isinstance(axis, Variadic) and (len(axis) != 1 or axis[0].isdecimal()):
            raise Refused(f"{label(axis)} is not one named axis", "Split or join it with rearrange")
    # `(...)` becomes one axis of that name.
    if RUN in side.names and VARIADIC not in side.axes:
        raise Unsure
    return side.term


def packing_term(pattern: str) -> tuple[str | Variadic, ...]:
    words = pattern.split()
    if "*" not in words or len(set(words)) < len(words):
        raise Refused("it does not have * and each name once", "Mark the packed axes with one *")
    wrong = [word for word in words if word != "*" and not is_name(word)]
    _require_none(wrong, "{} is not the name of an axis", "Write only names and one *")
    return tuple(VARIADIC if word == "*" else word for word in words)
