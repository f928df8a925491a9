"""An array's shape cannot be right.

Two shapes meet in an operation, a layer or an enforced annotation, and do not fit.
[Shapes](shapes.md) says what is followed.

```python
import jax.numpy as jnp

x = jnp.ones((32, 10))
wrong = x - x.mean(axis=1)  # finds: array-shape
right = x - x.mean(axis=1, keepdims=True)
```
"""

from collections.abc import Iterator

from substrax._analysis.domain.events import Recording
from substrax._analysis.finding import Finding
from substrax._analysis.rules import mismatches
from substrax._analysis.rules.placing import Recorder
from substrax._spec.codes import Code

CODE = Code.ARRAY_SHAPE


def findings(recording: Recording, recorder: Recorder) -> Iterator[Finding]:
    return mismatches.findings(CODE, recording, recorder)
