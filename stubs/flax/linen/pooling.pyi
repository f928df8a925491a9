from collections.abc import Sequence
from typing import TypeAlias

from jax import Array
from jax.typing import ArrayLike

_Padding: TypeAlias = str | Sequence[tuple[int, int]]

def avg_pool(
    inputs: ArrayLike,
    window_shape: Sequence[int],
    strides: Sequence[int] | None = ...,
    padding: _Padding = ...,
) -> Array: ...
def max_pool(
    inputs: ArrayLike,
    window_shape: Sequence[int],
    strides: Sequence[int] | None = ...,
    padding: _Padding = ...,
) -> Array: ...
def min_pool(
    inputs: ArrayLike,
    window_shape: Sequence[int],
    strides: Sequence[int] | None = ...,
    padding: _Padding = ...,
) -> Array: ...
