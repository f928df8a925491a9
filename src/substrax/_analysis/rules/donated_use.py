"""An array is used after it was donated.

With `donate_argnums` or `donate_argnames`, a compiled function takes an argument's buffer for its
result, and the argument is deleted. Its shape and dtype can still be read. One array cannot be
given twice to a call that donates it, as when an average starts as the parameters themselves.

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
from substrax._analysis.domain.paths import parting
from substrax._analysis.domain.transforming import Donation, ReadAfterDonation
from substrax._analysis.finding import Finding
from substrax._analysis.project.quoting import argument_at
from substrax._analysis.rules import placing
from substrax._analysis.rules.hazards import misuses, sure
from substrax._analysis.rules.placing import Claim, Recorder
from substrax._spec.codes import Code

CODE = Code.DONATED_USE


def _subject(donation: Donation) -> str:
    site = donation.sites[-1]
    written = argument_at(site.module, site.span, donation.place)
    return f'"{written}"' if written else "it"


def _claims(recording: Recording) -> Iterator[Claim]:
    yield from misuses(CODE, recording)
    donors: set[object] = set()
    for event in sure(recording, ReadAfterDonation):
        user, donation = event.about.user, event.about.donation
        donor, sites = donation.donor, event.sites
        # Under another transform nothing is deleted.
        if donor not in donors and sites[0].body not in recording.traced_bodies:
            donors.add(donor)
            sites = sites[: parting(donation.sites, sites) + 1]
            when = "the previous turn" if donor.line >= sites[-1].span.line else "the code"
            state = "has been deleted" if donation.is_sure else "may be deleted"
            yield Claim(
                sites,
                f"{user[0].upper()}{user[1:]} reads an array that {state}",
                "Go on with what that call returns, or do not donate the argument",
                (f"{when} donates {_subject(donation)} to {donor.what}", donor),
            )


def findings(recording: Recording, recorder: Recorder) -> Iterator[Finding]:
    return placing.findings(CODE, _claims, recording, recorder)
