"""The aliases that need jax and flax. The key classes are jax's own objects."""

from typing import Any

import jax
import numpy as np
from flax import nnx
from flax.typing import Key
from jax.tree_util import DictKey, FlattenedIndexKey, GetAttrKey, SequenceKey

__all__ = ["DictKey", "FlattenedIndexKey", "GetAttrKey", "NnxState", "PathEntry", "SequenceKey"]

PathEntry = DictKey | SequenceKey | GetAttrKey | FlattenedIndexKey
"""One step of a pytree path. A real union, so `isinstance` takes it."""

type NnxState = nnx.State[Key, NnxState | nnx.Variable[Any] | jax.Array | np.ndarray[Any, Any]]
"""The state half of `nnx.split`: nested states, variables of any value, and bare arrays."""
