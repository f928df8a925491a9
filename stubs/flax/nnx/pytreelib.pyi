from typing import Any

class Pytree:
    # As a method, it could not be overridden by one under `nnx.jit`.
    __call__: Any
