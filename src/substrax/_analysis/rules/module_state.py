"""A Flax or Equinox module is used so that its state is lost or refused.

- An NNX module that changes is given to a plain jax transform and not returned, so the change is
  lost, or it is changed by a transformed function that only closes over it.
- Linen's `apply` lacks the `rngs`, `mutable` or collection that a layer needs, or a Linen layer
  is called with no variables.
- `split_rngs` of Linen's `vmap` or `scan` lacks a stream that a layer inside needs.
- A dropout layer in training mode has no source of keys.
- Layers or arrays are in a plain list, tuple or dict of an NNX module, or a JAX array is in a
  static field.

```python
import jax
import jax.numpy as jnp
from flax import nnx

norm, x = nnx.BatchNorm(3, rngs=nnx.Rngs(0)), jnp.ones((8, 3))
wrong = jax.jit(lambda norm, x: norm(x))(norm, x)  # finds: module-state
right = nnx.jit(lambda norm, x: norm(x))(norm, x)
```
"""

from collections.abc import Iterator

from substrax._analysis.domain.events import Recording
from substrax._analysis.finding import Finding
from substrax._analysis.rules import hazards, placing
from substrax._analysis.rules.placing import Claim, Recorder
from substrax._spec.codes import Code

CODE = Code.MODULE_STATE


def _claims(recording: Recording) -> Iterator[Claim]:
    return hazards.misuses(CODE, recording)


def findings(recording: Recording, recorder: Recorder) -> Iterator[Finding]:
    return placing.findings(CODE, _claims, recording, recorder)
