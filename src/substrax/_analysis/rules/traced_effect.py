"""Code under a transform runs only once, or lets a tracer escape.

A transform runs its function to trace it. A tracer that is stored outside the function, in a
global, an outer list or an object, raises when it is next used. Random numbers from NumPy or
Python, and the clock, are read as the function is traced, and are the same in each later call.
So is an attribute of a static `self`, or of any plain object that is not traced: it is reported if
it is set between two calls.

```python
import jax
import numpy as np


@jax.jit
def wrong(x):
    return x + np.random.normal()  # finds: traced-effect


@jax.jit
def right(x, key):
    return x + jax.random.normal(key)
```
"""

from collections.abc import Iterator

from substrax._analysis.domain.events import Recording
from substrax._analysis.domain.hazards import BakedIn, Leaked
from substrax._analysis.finding import Finding
from substrax._analysis.rules import placing
from substrax._analysis.rules.hazards import misuses, sure
from substrax._analysis.rules.placing import Claim, Recorder
from substrax._spec.codes import Code

CODE = Code.TRACED_EFFECT


def _claims(recording: Recording) -> Iterator[Claim]:
    yield from misuses(CODE, recording)
    for leak in sure(recording, Leaked):
        origin = leak.about.trace.origin
        problem = f"A tracer escapes into {leak.about.holder}, and raises when it is next used"
        fix = "Return the value from the function, and store it outside the transform"
        yield Claim(leak.sites, problem, fix, (f"it is traced by {origin.what}", origin))
    for event in sure(recording, BakedIn):
        frozen, origin = event.about, event.about.trace.origin
        yield Claim(
            event.sites,
            f"{frozen.function} runs only as the code is traced, so its result never changes",
            "Pass a key, and use jax.random" if frozen.is_random else "Read the clock outside",
            (f"the code is traced by {origin.what}", origin),
        )


def findings(recording: Recording, recorder: Recorder) -> Iterator[Finding]:
    return placing.findings(CODE, _claims, recording, recorder)
