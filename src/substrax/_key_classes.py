"""jax's key classes. The stub beside this file gives them real types."""

from jax.tree_util import DictKey, FlattenedIndexKey, GetAttrKey, SequenceKey

__all__ = ["DictKey", "FlattenedIndexKey", "GetAttrKey", "PathEntry", "SequenceKey"]

PathEntry = DictKey | SequenceKey | GetAttrKey | FlattenedIndexKey
"""One step of a pytree path. A real union, so `isinstance` takes it."""
