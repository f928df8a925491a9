"""A transform is given what it cannot take.

- A static argument is an array or cannot be hashed, or `static_argnums` or `static_argnames` names
  no parameter.
- A string, a function or an object that is no pytree is passed as a traced argument.
- `has_aux` disagrees with what the function returns or with how the result is unpacked, or `grad`
  is taken by an integer.
- `in_axes` do not fit the arguments, or `tree.map` gets trees of two structures.
- The branches of `cond`, or the carry of a loop before and after a turn, differ in structure or
  dtype. A difference in shape is [`array-shape`](#array-shape).

```python
import jax


def loss(w):
    return w**2, {"w": w}


wrong = jax.grad(loss)(1.0)  # finds: transform-call
right = jax.grad(loss, has_aux=True)(1.0)
```
"""

from collections.abc import Iterator

from substrax._analysis.domain.events import Recording
from substrax._analysis.finding import Finding
from substrax._analysis.rules import hazards
from substrax._analysis.rules.hazards import Claim
from substrax._analysis.rules.mismatches import Recorder
from substrax._spec.codes import Code

CODE = Code.TRANSFORM_CALL


def _claims(recording: Recording) -> Iterator[Claim]:
    return hazards.misuses(CODE, recording)


def findings(recording: Recording, recorder: Recorder) -> Iterator[Finding]:
    return hazards.findings(CODE, _claims, recording, recorder)
