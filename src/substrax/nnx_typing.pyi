from typing import Any

import jax
import numpy as np
from flax import nnx
from flax.typing import Key

from substrax._key_classes import DictKey, FlattenedIndexKey, GetAttrKey, PathEntry, SequenceKey

__all__ = ["DictKey", "FlattenedIndexKey", "GetAttrKey", "NnxState", "PathEntry", "SequenceKey"]

type NnxState = nnx.State[Key, NnxState | nnx.Variable[Any] | jax.Array | np.ndarray[Any, Any]]
