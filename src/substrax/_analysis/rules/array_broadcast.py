"""A column and a row broadcast to a square, which is then reduced whole.

`(b, 1)` against `(b,)` gives `(b, b)`. In a loss nothing raises, and the model learns to predict
the mean. An axis that the code has added, with `[:, None]`, `keepdims`, `expand_dims` or `reshape`,
is taken as meant.

```python
import jax.numpy as jnp

x, targets, w = jnp.ones((32, 4)), jnp.ones(32), jnp.ones((4, 1))
wrong = jnp.mean((x @ w - targets) ** 2)  # finds: array-broadcast
right = jnp.mean(((x @ w)[:, 0] - targets) ** 2)
```
"""

from collections.abc import Iterator

from substrax._analysis.domain.events import Recording
from substrax._analysis.domain.hazards import ReducedWhole
from substrax._analysis.finding import Finding
from substrax._analysis.rules import placing
from substrax._analysis.rules.hazards import sure
from substrax._analysis.rules.placing import Claim, Recorder
from substrax._spec.codes import Code

CODE = Code.ARRAY_BROADCAST


def _claims(recording: Recording) -> Iterator[Claim]:
    for event in sure(recording, ReducedWhole):
        outer_broadcast = event.about.outer_broadcast
        column, row, square = outer_broadcast.shapes
        problem = f"{outer_broadcast.user} broadcasts {column} with {row} to {square}"
        yield Claim(
            outer_broadcast.sites,
            f"{problem}, so {event.about.user} takes every pair and not each example",
            "Drop the axis of size 1 with [:, 0] or squeeze(-1). For pairs, write [:, None]",
            outer_broadcast.column
            and (f"the 1 is from {outer_broadcast.column.what}", outer_broadcast.column),
        )


def findings(recording: Recording, recorder: Recorder) -> Iterator[Finding]:
    return placing.findings(CODE, _claims, recording, recorder)
