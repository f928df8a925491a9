from jax import Array

class MultiHeadAttention:
    def __call__(self, inputs_q) -> Array: ...
