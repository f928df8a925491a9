from typing import Any, overload

from jax import Array
from jax.typing import ArrayLike

@overload
def with_sharding_constraint(x: ArrayLike) -> Array: ...
@overload
def with_sharding_constraint(x: object) -> Any: ...
