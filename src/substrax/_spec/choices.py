"""The values of literals and enums."""

import enum
from collections.abc import Sequence

from substrax._spec.tree import Node

_KINDS = (str, bool, int, float, type(None))


def choice_key(value: object) -> tuple[type, object] | None:
    """A scalar with its JSON kind, since Python holds 1, 1.0 and True equal."""
    if type(value) in _KINDS:
        return type(value), value
    return next(((kind, value) for kind in _KINDS if isinstance(value, kind)), None)


def has_fallback(node: Node) -> bool:
    """Whether an enum makes members of other values through `_missing_`, as flags do."""
    ancestry: Sequence[type] = node.source.__mro__ if node.source else ()
    return any("_missing_" in vars(base) for base in ancestry if base is not enum.Enum)
