"""A function is compiled again at each step.

jax knows a function by its identity, a static argument by its value, and an array by its shape and
dtype. Outside any `jit`, this is reported in the turns of a loop, through any calls:

- A new function object is given to `jit` or `pmap`, or in a script to `scan` and its kin: a
  closure, a bound method, or what `partial`, `grad` or `vmap` makes. `nnx.jit` compiles again
  even for a named function. With no loop, the third such call of a method is reported.
- A static argument is new in each turn and is used only in arithmetic, or a static field counts up.
- An argument grows in each turn, as the tokens of a decoder do.
- A state starts as a Python number and comes back as an array, which costs one more compilation.

These are taken as meant: a loop over settings; a turn that starts afresh and holds a whole run; a
function that is made under a condition or by a cache; and all in a test.

```python
import jax
import jax.numpy as jnp

w, gradient = jnp.ones(3), jax.jit(jax.grad(jnp.sum))
for _ in range(100):
    w = w - jax.jit(jax.grad(jnp.sum))(w)  # finds: compile-repeat
    w = w - gradient(w)
```
"""

from collections.abc import Iterator

from substrax._analysis.domain.events import Recording
from substrax._analysis.finding import Finding
from substrax._analysis.rules import hazards, placing
from substrax._analysis.rules.placing import Claim, Recorder
from substrax._spec.codes import Code

CODE = Code.COMPILE_REPEAT


def _claims(recording: Recording) -> Iterator[Claim]:
    return hazards.misuses(CODE, recording)


def findings(recording: Recording, recorder: Recorder) -> Iterator[Finding]:
    return placing.findings(CODE, _claims, recording, recorder)
