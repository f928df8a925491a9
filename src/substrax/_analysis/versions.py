"""Which versions of jax and its libraries a project runs on."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from substrax._analysis.catalogue import ENTRIES

type Version = tuple[int, ...]

FOLLOWED = frozenset(each.distribution for each in ENTRIES.values() if each.distribution)
"""The distributions on whose versions a rule may depend."""
_ENDLESS: Version = (1 << 62,)
_METADATA = re.compile(r"([\w.]+?)-(\d[\w.+!]*?)(?:-py[\d.]+)?\.(?:dist|egg)-info")
_CLAUSE = re.compile(r"(===?|~=|!=|>=?|<=?|[=^~])?\s*v?(\d+(?:\.\d+)*)(\.?\*)?[\w.+]*")


class Range(NamedTuple):
    """From the oldest version that may be in use up to the first that cannot be."""

    oldest: Version = ()
    excluded: Version = _ENDLESS

    def holds(self, other: "Range") -> bool:
        return self.oldest <= other.oldest < self.excluded


class Versions(NamedTuple):
    """A question is answered yes only if that holds for every version that may be in use."""

    ranges: Mapping[str, Range]

    def at_least(self, library: str, *version: int) -> bool:
        return self.ranges.get(library, Range()).oldest >= _trimmed(version)

    def below(self, library: str, *version: int) -> bool:
        return self.ranges.get(library, Range()).excluded <= _trimmed(version)


UNKNOWN = Versions({})


def normalised(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def installed(names: Iterable[str]) -> dict[str, Range]:
    """`names` are the files and folders of an environment, in the order in which Python looks."""
    found: dict[str, Range] = {}
    for name in names:
        parts = _METADATA.fullmatch(name) if name.endswith("-info") else None
        if parts and normalised(parts[1]) in FOLLOWED:
            found.setdefault(normalised(parts[1]), allowed_by(f"=={parts[2]}"))
    return found


def allowed_by(specifier: str) -> Range:
    """In the spelling of pip, Poetry or conda, such as `>=0.4,<0.5`, `^0.4.2` or `=0.4`."""
    alternatives: list[Range] = []
    for alternative in specifier.split("|"):
        if clauses := [_clause(*each) for each in _CLAUSE.findall(alternative)]:
            oldest, excluded = zip(*clauses, strict=True)
            alternatives.append(Range(max(oldest), min(excluded)))
    return spanning(alternatives)


def spanning(ranges: Iterable[Range]) -> Range:
    oldest, excluded = zip(*(list(ranges) or [Range()]), strict=True)
    return Range(min(oldest), max(excluded))


def _clause(operator: str, digits: str, star: str) -> Range:
    parts = tuple(int(each[:18]) for each in digits.split("."))
    version, just_after = _trimmed(parts), (*parts, 0, 0, 0, 1)
    if operator.startswith((">", "<", "!")):
        bounds = {"<": Range((), version), "<=": Range((), just_after), "!=": Range()}
        return bounds.get(operator, Range(version))
    # How many parts the operator holds fixed.
    fixed = {
        "~=": max(len(parts) - 1, 1),
        "~": min(len(parts), 2),
        "^": next((index for index, each in enumerate(parts, 1) if each), len(parts)),
        "=": len(parts),
    }.get(operator, len(parts) if star else 0)
    return Range(version, (*parts[: fixed - 1], parts[fixed - 1] + 1) if fixed else just_after)


def _trimmed(version: Version) -> Version:
    """0.12.0 is 0.12."""
    while version[-1:] == (0,):
        version = version[:-1]
    return version
