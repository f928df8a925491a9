from jax import Array
from jax.typing import ArrayLike

def resize(image: ArrayLike) -> Array: ...
