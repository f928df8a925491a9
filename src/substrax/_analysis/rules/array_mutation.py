"""A JAX array is assigned into, or the result of an update is dropped.

JAX arrays never change, so item assignment raises. `.at[...]`, `optax.apply_updates`, an
optimizer's `update`, `apply_gradients` and `replace` return a new value, and do nothing if it is
not kept. Nor does a layer or an activation whose result is overwritten before it is read.
The last expression of a notebook's cell is displayed, and so is not reported.

```python
import jax.numpy as jnp

counts = jnp.zeros(4)
counts.at[0].add(1)  # finds: array-mutation
counts = counts.at[0].add(1)
```
"""

from collections.abc import Iterator

from substrax._analysis.domain.events import Recording
from substrax._analysis.domain.hazards import Dropped, ItemAssigned, Update
from substrax._analysis.finding import Finding
from substrax._analysis.rules import placing
from substrax._analysis.rules.exemptions import unexcused
from substrax._analysis.rules.hazards import sure
from substrax._analysis.rules.placing import Claim, Recorder
from substrax._spec.codes import Code

CODE = Code.ARRAY_MUTATION
_FIXES = {
    Update.ELEMENTS: "Keep the result, as in x = x.at[index].set(value)",
    Update.PARAMETERS: "Keep the result, as in params = optax.apply_updates(params, updates)",
    Update.FIELDS: "Keep the result, as in state = state.replace(step=step)",
}


def _claims(recording: Recording) -> Iterator[Claim]:
    for event in sure(recording, ItemAssigned):
        maker = event.about.maker
        yield Claim(
            event.sites,
            "A JAX array cannot be assigned into",
            "Write x = x.at[index].set(value), or take a copy for NumPy with np.array(x)",
            maker and (f"it is from {maker.what}", maker),
        )
    for dropped in unexcused(recording, Dropped):
        if fix := _FIXES.get(dropped.about.update):
            problem = f"{dropped.about.function} changes nothing, and its result is dropped"
            yield Claim(dropped.sites, problem, fix)
        elif dropped.about.update is Update.FEATURES:
            problem = f"The result of {dropped.about.function} is overwritten before it is read"
            yield Claim(dropped.sites, problem, "Put it in the variable that the next step reads")


def findings(recording: Recording, recorder: Recorder) -> Iterator[Finding]:
    return placing.findings(CODE, _claims, recording, recorder)
