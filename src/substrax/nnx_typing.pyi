# jax declares its key classes as `Any`. These declarations describe the same objects as classes.
from collections.abc import Hashable
from typing import Any, TypeAlias, final

import jax
import numpy as np
from flax import nnx
from flax.typing import Key

__all__ = ["DictKey", "FlattenedIndexKey", "GetAttrKey", "NnxState", "PathEntry", "SequenceKey"]

@final
class DictKey:
    __match_args__ = ("key",)
    def __init__(self, key: Hashable) -> None: ...
    @property
    def key(self) -> Any: ...

@final
class SequenceKey:
    __match_args__ = ("idx",)
    def __init__(self, idx: int) -> None: ...
    @property
    def idx(self) -> int: ...

@final
class GetAttrKey:
    __match_args__ = ("name",)
    def __init__(self, name: str) -> None: ...
    @property
    def name(self) -> str: ...

@final
class FlattenedIndexKey:
    __match_args__ = ("key",)
    def __init__(self, key: int) -> None: ...
    @property
    def key(self) -> int: ...

# `isinstance` does not take an alias made by a `type` statement.
PathEntry: TypeAlias = DictKey | SequenceKey | GetAttrKey | FlattenedIndexKey  # noqa: UP040

type NnxState = nnx.State[Key, NnxState | nnx.Variable[Any] | jax.Array | np.ndarray[Any, Any]]
