from collections.abc import Mapping
from typing import Any

from flax.nnx.pytreelib import Pytree
from flax.nnx.variablelib import Variable

class Optimizer:
    # `grads` has the structure of the model, which may be any pytree, but is never a bare array.
    def update(self, model, grads: Mapping[Any, Any] | Pytree | Variable[Any] | M, /) -> Any: ...
