"""An array is used after it was donated.

With `donate_argnums` or `donate_argnames`, a compiled function takes an argument's buffer for its
result, and the argument is deleted. Its shape and dtype can still be read.

```python
import jax
import jax.numpy as jnp

step = jax.jit(lambda w: 0.9 * w, donate_argnums=0)
old = jnp.ones(3)
new = step(old)
wrong = old.sum()  # finds: donated-use
right = new.sum()
```
"""

from collections.abc import Iterator

from substrax._analysis.domain.events import Recording
from substrax._analysis.domain.hazards import ReadAfterDonation
from substrax._analysis.finding import Finding
from substrax._analysis.rules import hazards
from substrax._analysis.rules.hazards import Claim, sites_of, sure
from substrax._analysis.rules.mismatches import Recorder
from substrax._spec.codes import Code

CODE = Code.DONATED_USE


def _claims(recording: Recording) -> Iterator[Claim]:
    donors: set[object] = set()
    for event in sure(recording, ReadAfterDonation):
        user, donor = event.about.user, event.about.donor
        # Under another transform nothing is deleted.
        if donor not in donors and sites_of(event)[0].body not in recording.traced_bodies:
            donors.add(donor)
            sites = sites_of(event)
            sites = sites[: hazards.parting(event.about.donor_sites, sites) + 1]
            when = (
                "the previous turn donates"
                if donor.line >= sites[-1].span.line
                else "the code donates"
            )
            yield Claim(
                sites,
                f"{user[0].upper()}{user[1:]} reads an array that has been deleted",
                "Go on with what that call returns, or do not donate the argument",
                (f"{when} it to {donor.what}", donor),
            )


def findings(recording: Recording, recorder: Recorder) -> Iterator[Finding]:
    return hazards.findings(CODE, _claims, recording, recorder)
