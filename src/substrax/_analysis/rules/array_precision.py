"""A dtype is too narrow for what it must hold.

- A running sum in half precision, to which a loop adds from zero: 128 times in bfloat16, 1,024
  times in float16, or an unknown number of times if it is a scalar.
- A mean of squares in float16 under a root, or in half precision less the square of the mean.
- Positions from `arange` that pass 256 in bfloat16, or 2,048 in float16.
- An integer whose range is known, or that grows by a constant in a loop of known length, and wraps.
  Unsigned words and odd factors, as hashes have, are left alone.
- `float64` under `substrax plan`, if neither the environment nor an imported module enables x64.

`jnp.sum` and `jnp.mean` add in float32 by themselves, and so are right.

```python
import jax.numpy as jnp

wrong = jnp.arange(1024, dtype=jnp.bfloat16)  # finds: array-precision
right = jnp.arange(1024, dtype=jnp.float32)
```
"""

from collections.abc import Iterator

from substrax._analysis import catalogue
from substrax._analysis.domain.events import Recording
from substrax._analysis.domain.numerics import TooNarrow
from substrax._analysis.domain.places import Module
from substrax._analysis.finding import Finding
from substrax._analysis.project.source import Source
from substrax._analysis.rules import placing
from substrax._analysis.rules.hazards import sure
from substrax._analysis.rules.placing import Claim, Recorder
from substrax._spec.codes import Code

CODE = Code.ARRAY_PRECISION


def _may_enable_x64(recording: Recording) -> bool:
    """The statements of imported modules are not run, so any mention of the flag counts."""
    pending: list[Module | None] = [recording.module]
    seen = set[str]()
    while pending:
        if isinstance(source := pending.pop(), Source):
            if "enable_x64" in source.text.lower():
                return True
            names = sorted(source.imports - seen)
            seen.update(names)
            pending += (recording.find(each) for each in names if not catalogue.entry_of(each))
    return False


def _claims(recording: Recording) -> Iterator[Claim]:
    found = [each.about for each in sure(recording, TooNarrow)]
    is_wide = any(each.rests_on_32_bits for each in found) and _may_enable_x64(recording)
    for each in found:
        if not (is_wide and each.rests_on_32_bits):
            yield Claim(each.sites, each.problem, each.fix)


def findings(recording: Recording, recorder: Recorder) -> Iterator[Finding]:
    return placing.findings(CODE, _claims, recording, recorder)
