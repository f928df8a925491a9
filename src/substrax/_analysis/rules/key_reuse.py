"""A PRNG key is consumed twice, or is no key.

Sampling and splitting consume a key. A second use gives numbers that are equal to the first, or
depend on them, and nothing raises. This is reported for a key that

- is used twice, directly or through other functions;
- is never renewed in a loop, in the body of `scan` and its kin, or under `vmap`;
- is made from a constant inside a loop or a step of training;
- is split, with the result dropped;
- is an integer, or several keys that were not unpacked.

`fold_in` with other data gives another key, and two branches, or the two cases of `where`, may each
use one. These repeats are taken as meant: one function run on other arrays with the same noise, two
equal draws that are compared, one shuffle for several arrays, a loop over settings or over whole
runs of training, a timed loop, a fixed key beside one that is renewed, and new weights that
`eqx.tree_at` puts in place of those that the key gave. Nothing is reported in the methods of a
`TestCase`.

```python
import jax


def wrong(key):
    return jax.random.normal(key), jax.random.uniform(key)  # finds: key-reuse


def right(key):
    first, second = jax.random.split(key)
    return jax.random.normal(first), jax.random.uniform(second)
```
"""

import itertools
from collections.abc import Iterator, Sequence

from substrax._analysis.domain.events import Event, Recording
from substrax._analysis.domain.hazards import (
    Alternatives,
    Compared,
    Differentiated,
    Draw,
    Dropped,
    Hazard,
    Over,
    Overwritten,
    Repetition,
    Reused,
    Shared,
    Timed,
    Update,
)
from substrax._analysis.domain.places import Site
from substrax._analysis.domain.traces import Trace
from substrax._analysis.finding import Finding
from substrax._analysis.rules import hazards
from substrax._analysis.rules.hazards import Claim, sites_of, sure
from substrax._analysis.rules.mismatches import Recorder
from substrax._spec.codes import Code

CODE = Code.KEY_REUSE
_SPLIT = "Split first, as in key, subkey = jax.random.split(key), and use each key once"
# One key puts several arrays in the same order.
_SHUFFLES = ('"permutation"', '"choice"')
_FOLD = "Carry a key and split it, or derive one with jax.random.fold_in(key, step)"


def _loop_between(first: Draw, second: Draw) -> Repetition | None:
    """The loop in two of whose turns the draws are."""
    pairs = zip(first.turns, second.turns, strict=False)
    return next((a[0] for a, b in pairs if a[0] is b[0] and a != b), None)


def _loops_of(event: Draw | Differentiated) -> list[Repetition]:
    return [loop for loop, _ in event.turns]


class _Surroundings:
    """What else the code does, by which a repeat is known to be meant."""

    def __init__(self, recording: Recording) -> None:
        self.training = [each.about for each in recording.of(Differentiated)]
        self._marks: dict[type, Sequence[Event[Hazard]]] = {
            kind: recording.of(kind) for kind in (Compared, Timed)
        }
        self._choices = {each.about.cases for each in recording.of(Alternatives)}
        models = (each.about.model for each in recording.of(Overwritten))
        self._overwritten = {(each.module.path, each.line) for each in models}
        repeated = {id(each.about.second) for each in recording.of(Reused)}
        draws = (each.about for each in recording.of(Draw) if id(each.about) not in repeated)
        self.renewing = {loop for draw in draws for loop, turn in draw.turns[-1:] if turn == 2}

    def has(self, kind: type, draw: Draw, depth: int) -> bool:
        """Whether the run of the function at that depth has such an event."""
        calls, site = [each.start for each in draw.sites[:depth]], draw.sites[depth]
        return any(
            [each.site.start for each in event.calls[:depth]] == calls
            and sites_of(event)[depth:][:1]
            and sites_of(event)[depth].body is site.body
            for event in self._marks[kind]
        )

    def is_meant_in(self, loop: Repetition, reused: Reused) -> bool:
        draw = reused.second
        if loop.over is Over.SETTINGS or self.has(Timed, draw, loop.depth):
            return True
        if draw.function in _SHUFFLES and loop.over is Over.DATA:
            return True
        steps = [each for each in self.training if loop in _loops_of(each)]
        is_a_step = any(_loops_of(each)[-1] in _loops_of(draw) for each in steps)
        if loop in self.renewing or (steps and not is_a_step):
            return True
        if reused.seed is None:
            return False
        is_the_same = reused.first.signature == draw.signature
        return not is_the_same or not (loop.over is Over.COUNT or is_a_step)

    def is_meant(self, event: Event[Reused]) -> bool:
        first, second = event.about.first, event.about.second
        made_in = {each.start[:2] for each in first.sites} & self._overwritten
        if made_in - {each.start[:2] for each in second.sites[-1:]}:
            return True
        if first.function == second.function and first.function in _SHUFFLES:
            return True
        if (first.function, first.signature) != (second.function, second.signature):
            return False
        depth = hazards.parting(first.sites, second.sites)
        # A function of other arrays beside the key is run on each under the same noise.
        has_data = any(each.arrays > 1 for each in event.calls[depth : depth + 1])
        is_one_function = has_data and first.sites[-1].start == second.sites[-1].start
        return is_one_function or self.has(Compared, second, depth)

    def are_cases(self, first: Site, second: Site) -> bool:
        """Whether they are in two arguments between which `where` chooses."""
        pairs = (pair for cases in self._choices for pair in itertools.combinations(cases, 2))
        return any(a.holds(first) and b.holds(second) for a, b in pairs)

    def trains_once_in(self, trace: Trace) -> bool:
        inner = (e.traces[e.traces.index(trace) + 1 :] for e in self.training if trace in e.traces)
        return any(not any(each.repeats and each.stages for each in traces) for traces in inner)


def _from_a_seed(draw: Draw, seed: Site, where: str) -> Claim:
    problem = f"This key is made from a constant {where}, so {draw.function} always draws the same"
    return Claim((*draw.sites[:1], seed), problem, f"Make the key once, outside. {_FOLD}")


def _reuse(event: Event[Reused], around: _Surroundings) -> Claim | None:
    reused = event.about
    first, second = reused.first, reused.second
    if loop := _loop_between(first, second):
        if around.is_meant_in(loop, reused):
            return None
        if reused.seed:
            return _from_a_seed(second, reused.seed, "in each turn of a loop")
        problem = f"{second.function} consumes the same key in each turn of a loop"
        return Claim(second.sites[: loop.depth + 1], f"{problem}, and repeats its numbers", _SPLIT)
    depth = hazards.parting(first.sites, second.sites)
    before = first.sites[min(depth, len(first.sites) - 1)]
    if reused.seed or around.is_meant(event) or around.are_cases(before, second.sites[depth]):
        return None
    earlier = before.origin(first.function)
    problem = f"{second.function} consumes a used key, so its numbers depend on the earlier ones"
    return Claim(
        second.sites[: depth + 1], problem, _SPLIT, (f"{earlier.what} consumes it", earlier)
    )


def _sharing(shared: Shared, around: _Surroundings) -> Claim | None:
    draw, trace = shared.draw, shared.trace
    if not trace.repeats and not around.trains_once_in(trace):
        return None
    each = "turn" if trace.repeats and trace.stages else "example" if trace.repeats else "call"
    if shared.seed:
        return _from_a_seed(draw, shared.seed, f"in each {each} of {trace.origin.what}")
    problem = f"{draw.function} consumes the same key for each {each}, and repeats its numbers"
    fix = _FOLD if each == "turn" else "Split the key into one for each example, and map over those"
    return Claim(draw.sites, problem, fix, (f"it is repeated by {trace.origin.what}", trace.origin))


def _claims(recording: Recording) -> Iterator[Claim]:
    yield from hazards.misuses(CODE, recording)
    dropped: set[object] = set()
    for event in recording.of(Dropped):
        if event.about.update is Update.KEY:
            problem = f"{event.about.function} leaves the key as it is, and its result is dropped"
            dropped.add(event.site.start)
            yield Claim(sites_of(event), problem, _SPLIT)
    around = _Surroundings(recording)
    reuses = (e for e in sure(recording, Reused) if e.about.first.sites[-1].start not in dropped)
    for claim in filter(None, (_reuse(each, around) for each in reuses)):
        # Another module's own two uses are no mistake of its caller's.
        if claim.sites[-1].module is recording.module:
            yield claim
    yield from filter(None, (_sharing(each.about, around) for each in sure(recording, Shared)))


def findings(recording: Recording, recorder: Recorder) -> Iterator[Finding]:
    return hazards.findings(CODE, _claims, recording, recorder)
