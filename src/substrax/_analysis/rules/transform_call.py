"""A transform is given what it cannot take.

- A static argument is an array or cannot be hashed, or `static_argnums` or `static_argnames` names
  no parameter.
- A string, a function or an object that is no pytree is passed as a traced argument.
- `has_aux` disagrees with what the function returns or with how the result is unpacked, or `grad`
  is taken by an integer.
- `in_axes` do not fit the arguments, or `tree.map` gets trees of two structures.
- The branches of `cond`, or the carry of a loop before and after a turn, differ in structure, in
  a static field or in dtype. A difference in shape is [`array-shape`](#array-shape).

```python
import jax


def loss(w):
    return w**2, {"w": w}


wrong = jax.grad(loss)(1.0)  # finds: transform-call
right = jax.grad(loss, has_aux=True)(1.0)
```
"""

from collections.abc import Iterator
from functools import partial

from substrax._analysis.domain.events import Event, Recording
from substrax._analysis.domain.transforming import Misfit
from substrax._analysis.finding import Finding
from substrax._analysis.rules import hazards, placing
from substrax._analysis.rules.placing import Claim, Recorder
from substrax._spec.codes import Code

CODE = Code.TRANSFORM_CALL


def _misfits(code: Code, recording: Recording) -> Iterator[Claim]:
    """Options that no call fits are reported once, where they are given."""
    by_setup: dict[object, list[Event[Misfit]]] = {}
    for event in hazards.sure(recording, Misfit):
        by_setup.setdefault(event.about.setup.sites[-1].start, []).append(event)
    for events in by_setup.values():
        first, setup = events[0], events[0].about.setup
        callers = {tuple(site.start for site in each.sites) for each in events}
        is_blamed = first.about.is_written or len(callers) > 1
        is_own = setup.sites[-1].module.path == recording.module.path
        if is_blamed and is_own and not any(each.about.setup.has_fitted for each in events):
            misuse, cause = first.about.misuse, ("it is called", first.site.origin(""))
            is_apart = first.site.start[:2] != setup.sites[-1].start[:2]
            if misuse.code is code:
                yield Claim(setup.sites, misuse.problem, misuse.fix, cause if is_apart else None)
        else:
            at_calls = [Event[object](each.about.misuse, *each[1:]) for each in events]
            yield from hazards.misuses(code, Recording(recording.module, recording.find, at_calls))


def _claims(recording: Recording) -> Iterator[Claim]:
    yield from hazards.misuses(CODE, recording)
    yield from _misfits(CODE, recording)


def findings(recording: Recording, recorder: Recorder) -> Iterator[Finding]:
    yield from placing.findings(CODE, _claims, recording, recorder)
    sizes = partial(_misfits, Code.ARRAY_SHAPE)
    yield from placing.findings(Code.ARRAY_SHAPE, sizes, recording, recorder)
