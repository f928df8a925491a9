"""Compares the keys that a class saves with those that it restores."""

from collections.abc import Iterator
from typing import NamedTuple

from substrax._analysis.classes.layout import Layout, Path


class Gap(NamedTuple):
    """A key that only one of the two methods has."""

    path: Path
    layout: Layout
    is_saved: bool
    nearest: str | None = None
    """The saved key that was probably meant."""


def gaps(saved: Layout, read: Layout, path: Path = ()) -> Iterator[Gap]:
    unread = [key for key in saved.keys if key not in read.keys]
    missing = [key for key, each in read.keys.items() if key not in saved.keys and each.required]
    for key in () if saved.open else missing:
        from difflib import get_close_matches

        nearest = get_close_matches(key, unread, 1, 0.5) or get_close_matches(key, saved.keys, 1)
        # One slip of the pen is one finding.
        unread = [each for each in unread if each not in nearest]
        yield Gap((*path, key), read.keys[key], False, next(iter(nearest), None))
    for key in () if read.open else unread:
        yield Gap((*path, key), saved.keys[key], True)
    for key, inner in saved.keys.items():
        if key in read.keys:
            # Whoever gets the whole of a dictionary gets all that is inside it.
            read.keys[key].open |= read.open
            yield from gaps(inner, read.keys[key], (*path, key))
