"""A statement is sure to raise on the values that reach it.

- An `assert` fails, or a test leads to a `raise`.
- A dict, a config, a module or an instance of one of the project's classes lacks what is read.
- A call does not fit the parameters of the project's function or record, directly or through
  `apply`, `partial` or a transform.
- An unpacking has the wrong length, or a number is divided by 0.
- In a [launch](plan.md), arithmetic or `range` is given a setting of the wrong type.

It is not reported under a `try` that may catch it, in a test, or in a function that does nothing
but raise. A guard that refuses an empty default, such as `None`, `""`, 0, -1 or `???`, or one
written value, is an error only to `substrax plan`.

```python
import jax.numpy as jnp


def split_heads(x, heads, width):
    assert width % heads == 0  # finds: runtime-error
    return x.reshape(-1, heads, width // heads)


right = split_heads(jnp.ones((8, 96)), heads=3, width=96)
wrong = split_heads(jnp.ones((8, 100)), heads=3, width=100)
```
"""

from collections.abc import Iterator

from substrax._analysis.domain.events import Recording
from substrax._analysis.finding import Finding
from substrax._analysis.rules import hazards, placing
from substrax._analysis.rules.placing import Claim, Recorder
from substrax._spec.codes import Code

CODE = Code.RUNTIME_ERROR


def _claims(recording: Recording) -> Iterator[Claim]:
    return hazards.misuses(CODE, recording)


def findings(recording: Recording, recorder: Recorder) -> Iterator[Finding]:
    return placing.findings(CODE, _claims, recording, recorder)
