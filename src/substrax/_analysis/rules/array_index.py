"""An index is sure to lie past its axis, and JAX raises nothing.

It clamps such an index in `x[i]`, drops it in `.at[i]`, and gives NaN or zeros in `take`, an
embedding, `one_hot` and a loss with integer labels. The range of an index is known from constants,
`arange`, `randint` and `permutation`, through arithmetic and reshaping. An index is taken as meant
if the call has `mode=` or `fill_value=`, or if the code compares it with a limit.

```python
import jax.numpy as jnp

table = jnp.ones((16, 8))
codes = table[jnp.arange(24)]  # finds: array-index
padded = table.at[jnp.arange(24)].get(mode="fill", fill_value=0)
```
"""

from collections.abc import Iterator

from substrax._analysis.domain.events import Recording
from substrax._analysis.domain.numerics import PastTheAxis
from substrax._analysis.finding import Finding
from substrax._analysis.rules import placing
from substrax._analysis.rules.hazards import sure
from substrax._analysis.rules.placing import Claim, Recorder
from substrax._spec.codes import Code

CODE = Code.ARRAY_INDEX


def _claims(recording: Recording) -> Iterator[Claim]:
    for event in sure(recording, PastTheAxis):
        about = event.about
        problem = f"{about.user} gets index {about.index} for an axis of size {about.length}"
        yield Claim(
            event.sites,
            f"{problem}, so {about.effect}",
            "Make the axis long enough, or keep the indices below its size",
            about.size and (f"the {about.length} is from {about.size.what}", about.size),
        )


def findings(recording: Recording, recorder: Recorder) -> Iterator[Finding]:
    return placing.findings(CODE, _claims, recording, recorder)
