"""The nearest name to one that is not known."""

import difflib
from collections.abc import Iterable


def closest(word: object, names: Iterable[str]) -> str | None:
    """The name that a word may be a slip for."""
    by_lower = {name.lower(): name for name in names}
    close = difflib.get_close_matches(str(word).lower()[:100], by_lower, n=1)
    return by_lower[close[0]] if close else None
