"""A call is refused or ignored by its library, whatever the sizes.

- An argument is missing or one too many, or a list or a function stands for an array. An unknown
  keyword is reported on the very versions that substrax is tested with, and on others only if it
  is another framework's, such as `dim`.
- A shape holds a tuple, a float or `None`, or is given as two arguments.
- `lax` or `random` gets mixed dtypes, a float for an index or a seed, or a predicate of shape (1,).
- `jit` gets keywords beside `in_shardings`. It, `grad` or optax gets an unfiltered Equinox model.
- `XLA_FLAGS` is set, or `jax.distributed.initialize` called, after the backend has started, or
  `JAX_PLATFORMS` and its kin after the import. A module that imports `subprocess` or the like may
  set variables for the processes that it starts.
- In Flax: a pool's window or padding in the wrong form, a fan-in initializer on a vector, a change
  to a list or dict that `setup` has assigned, `nnx.Optimizer` or `FrozenDict` in the form of
  another version.
- The `update` of AdamW or its kin gets no parameters, or `tree_at` picks nothing.
- In a checkpoint: a relative folder for Orbax, a save on process 0 alone, a typed key given to
  NumPy, a state that is restored with no target and then given to an optimizer.

```python
import jax.numpy as jnp
import optax

w, tx = jnp.ones(3), optax.adamw(0.1)
right = tx.update(w, tx.init(w), w)
wrong = tx.update(w, tx.init(w))  # finds: library-call
```
"""

from collections.abc import Iterator

from substrax._analysis.domain.events import Recording
from substrax._analysis.finding import Finding
from substrax._analysis.rules import hazards, placing
from substrax._analysis.rules.placing import Claim, Recorder
from substrax._spec.codes import Code

CODE = Code.LIBRARY_CALL


def _claims(recording: Recording) -> Iterator[Claim]:
    return hazards.misuses(CODE, recording)


def findings(recording: Recording, recorder: Recorder) -> Iterator[Finding]:
    return placing.findings(CODE, _claims, recording, recorder)
