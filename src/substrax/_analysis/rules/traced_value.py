"""A traced value is needed as a Python value.

Under `jit`, `vmap`, `scan` and their kin an array has a shape and a dtype, but no elements yet. So
it cannot be a condition, a Python number, a count, a list's index, a shape, a slice's bound or a
mask, and NumPy and `math` cannot take it. Shapes, dtypes, `is None`, static arguments, defaults
and Python values that the function closes over are not traced. Under `grad` alone the elements are
there, and only what would lose the gradient is refused, such as `float` and NumPy.

```python
import jax
import jax.numpy as jnp


@jax.jit
def wrong(x):
    return x if x.sum() > 0 else -x  # finds: traced-value


@jax.jit
def right(x):
    return jnp.where(x.sum() > 0, x, -x)
```
"""

from collections.abc import Iterator

from substrax._analysis.domain.events import Recording
from substrax._analysis.domain.hazards import Concretised, Need
from substrax._analysis.finding import Finding
from substrax._analysis.rules import placing
from substrax._analysis.rules.hazards import sure
from substrax._analysis.rules.placing import Claim, Recorder
from substrax._spec.codes import Code

CODE = Code.TRACED_VALUE
_STATIC = "or name the argument in static_argnames"
_WORDS = {
    Need.CONDITION: ("a Python bool", f"Use jnp.where, lax.cond or lax.while_loop, {_STATIC}"),
    Need.NUMBER: ("a Python number", "Keep it an array, and convert it outside the transform"),
    Need.COUNT: ("a Python integer", f"Use lax.fori_loop or lax.scan, {_STATIC}"),
    Need.NUMPY: ("a NumPy array", "Use jax.numpy or jax.scipy, or else jax.pure_callback"),
    Need.INDEX: ("a Python integer", "Index jnp.asarray(...) of it, or use lax.switch"),
    Need.SHAPE: ("a static size", f"Work it out from shapes, with Python or NumPy, {_STATIC}"),
    Need.SLICE: ("static bounds", f"Use lax.dynamic_slice with a fixed size, {_STATIC}"),
    Need.MASK: ("its elements to know the result's shape", "Keep the shape, with jnp.where"),
    Need.TEXT: ("a Python number", "Print it with jax.debug.print, or outside the transform"),
    Need.RESULT_SHAPE: (
        "the elements to know its result's shape",
        "Fix that shape with size=, length= or total_repeat_length=",
    ),
}


def _claims(recording: Recording) -> Iterator[Claim]:
    for event in sure(recording, Concretised):
        origin, (needed, fix) = event.about.trace.origin, _WORDS[event.about.need]
        problem = f"{event.about.user} needs {needed}, and raises on a traced value"
        yield Claim(event.sites, problem, fix, (f"it is traced by {origin.what}", origin))


def findings(recording: Recording, recorder: Recorder) -> Iterator[Finding]:
    return placing.findings(CODE, _claims, recording, recorder)
