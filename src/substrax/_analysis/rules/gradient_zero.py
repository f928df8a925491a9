"""A gradient is zero, whatever the data.

What is differentiated does not reach the loss, as when the function uses a model from outside in
place of its parameter. Or it does so only through `argmax`, a comparison, rounding, a cast to an
integer or `stop_gradient`. Nothing raises, and nothing is learned. One parameter of several may
have no gradient, and a call that is not followed or a custom derivative may give one.

```python
import jax
import jax.numpy as jnp


def error_rate(w, x, labels):
    return jnp.mean(jnp.argmax(x @ w, axis=-1) != labels)


w, x, labels = jnp.ones((4, 3)), jnp.ones((8, 4)), jnp.zeros(8, int)
grads = jax.grad(error_rate)(w, x, labels)  # finds: gradient-zero
```
"""

from collections.abc import Iterator

from substrax._analysis.domain.events import Recording
from substrax._analysis.domain.numerics import ZeroGradient
from substrax._analysis.finding import Finding
from substrax._analysis.rules import placing
from substrax._analysis.rules.hazards import sure
from substrax._analysis.rules.placing import Claim, Recorder
from substrax._spec.codes import Code

CODE = Code.GRADIENT_ZERO


def _claims(recording: Recording) -> Iterator[Claim]:
    for event in sure(recording, ZeroGradient):
        subject, stop = event.about.subject, event.about.stop
        problem = f"{event.about.user} gives zero for {subject}"
        if stop:
            fix = "Compute the loss from values that have a derivative, such as the logits"
            yield Claim(event.sites, problem, fix, (f"no gradient passes {stop.what}", stop))
        else:
            fix = "Compute the loss from that argument, and not from a value outside the function"
            yield Claim(event.sites, f"{problem}, on which the loss does not depend", fix)


def findings(recording: Recording, recorder: Recorder) -> Iterator[Finding]:
    return placing.findings(CODE, _claims, recording, recorder)
