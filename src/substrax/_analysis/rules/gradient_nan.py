"""A gradient is not a number, though the loss is.

Under `grad`, the norm or the root of all pairwise differences meets each point's distance to
itself, which is zero. Masking the diagonal afterwards does not help. Nor does a `where` that
guards the result of a root, a logarithm or a division: the case that is not taken is still
differentiated, and zero times infinity is NaN.

```python
import jax
import jax.numpy as jnp


def wrong(v):
    return jnp.where(v > 0, jnp.sqrt(v), 0.0).sum()  # finds: gradient-nan


def right(v):
    return jnp.where(v > 0, jnp.sqrt(jnp.where(v > 0, v, 1.0)), 0.0).sum()


grads = jax.grad(wrong)(jnp.zeros(3)), jax.grad(right)(jnp.zeros(3))
```
"""

from collections.abc import Iterator

from substrax._analysis.domain.events import Recording
from substrax._analysis.domain.numerics import NanGradient
from substrax._analysis.finding import Finding
from substrax._analysis.rules import placing
from substrax._analysis.rules.hazards import sure
from substrax._analysis.rules.placing import Claim, Recorder
from substrax._spec.codes import Code

CODE = Code.GRADIENT_NAN


def _claims(recording: Recording) -> Iterator[Claim]:
    for event in sure(recording, NanGradient):
        about = event.about
        if about.guarded:
            problem = f"{about.user} guards the result of {about.guarded.what} and not its input"
            fix = "Give that operation a safe input too, as with jnp.where(v > 0, v, 1.0)"
        else:
            problem = f"{about.user} meets each point's distance to itself, which is zero"
            fix = "Add a small number under the root, or use the squared distance"
        cause = f"it is under {about.transform.what}", about.transform
        yield Claim(about.sites, f"{problem}, so the gradient is NaN", fix, cause)


def findings(recording: Recording, recorder: Recorder) -> Iterator[Finding]:
    return placing.findings(CODE, _claims, recording, recorder)
