"""The aliases that need jax and flax. The key classes are jax's own objects."""

from typing import Any

import numpy as np

from substrax._extras import needed_by

with needed_by(__name__, "jax", "flax"):
    import jax
    from flax import nnx
    from flax.typing import Key

from substrax._key_classes import DictKey, FlattenedIndexKey, GetAttrKey, PathEntry, SequenceKey

__all__ = ["DictKey", "FlattenedIndexKey", "GetAttrKey", "NnxState", "PathEntry", "SequenceKey"]

type NnxState = nnx.State[Key, NnxState | nnx.Variable[Any] | jax.Array | np.ndarray[Any, Any]]
"""The state half of `nnx.split`: nested states, variables of any value, and bare arrays."""
