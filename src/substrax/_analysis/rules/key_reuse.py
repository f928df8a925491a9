"""Two draws come from one PRNG key, or a value is no key.

A key is a root and a path of `split` and `fold_in` steps. Two draws from one path give numbers that
are equal or depend on each other, and nothing raises. From jax 0.5, `fold_in(key, i)` is
`split(key)[i]`. This is reported:

- Two samplers are given one key, directly or through other functions.
- A key is split twice, or is split and sampled, and some path is then drawn from twice. Samplers
  such as `randint` and `permutation`, and Equinox's layers, split their key inside.
- A key is never renewed in a loop, in the body of `scan` and its kin, or under `vmap`.
- A key is made from a constant inside a loop or a compiled step of training.
- Two methods fold the same data into a key of their object.
- The result of `split` is dropped, or a key is an integer or several keys.

These repeats are taken as meant: one shuffle for several arrays; one function run on other inputs
under the same noise, as an evaluation is; a loop over listed settings, or one that drops its
results; two equal draws that are compared; the two cases of `where`; a draw that is overwritten, or
serves only for its shape, as an example for `init` does; and all in a test.

```python
import jax


def wrong(key):
    return jax.random.normal(key), jax.random.uniform(key)  # finds: key-reuse


def right(key):
    first, second = jax.random.split(key)
    return jax.random.normal(first), jax.random.uniform(second)
```
"""

from collections.abc import Iterator

from substrax._analysis.domain import streams
from substrax._analysis.domain.events import Event, Recording
from substrax._analysis.domain.hazards import Differentiated, Dropped, Update
from substrax._analysis.domain.paths import parting
from substrax._analysis.domain.streams import Folded, Reused, Shared, Stream, Use
from substrax._analysis.domain.traces import Trace
from substrax._analysis.finding import Finding, Related
from substrax._analysis.rules import hazards, placing
from substrax._analysis.rules.exemptions import unexcused
from substrax._analysis.rules.placing import Claim, Recorder
from substrax._spec.codes import Code

CODE = Code.KEY_REUSE
_SPLIT = "Split first, as in key, subkey = jax.random.split(key), and use each key once"
_FOLD = "Carry a key and split it, or derive one with jax.random.fold_in(key, step)"


def _named(use: Use) -> str:
    return f'the key "{use.variable}"' if use.variable else "a key"


def _harm(use: Use, draw: Use, verb: str) -> str:
    """`use` is the draw itself, or what derives the key for it."""
    return f"{'it' if use is draw else draw.function} {verb}"


def _from_a_seed(draw: Use, seed: Use, where: str) -> Claim:
    problem = f"This key is made from a constant {where}, so {draw.function} always draws the same"
    return Claim(seed.sites, problem, f"Make the key once, outside. {_FOLD}")


def _refolded(draw: Use, fold: Use, depth: int) -> Claim:
    return Claim(
        draw.sites[: depth + 1],
        f"{draw.function} is given {_named(draw)} again in each turn of a loop",
        "Fold in what is new in each turn, such as the index of the innermost loop",
        (f"{fold.function} makes it from the same data", fold.site.origin(fold.function)),
    )


def _reuse(event: Event[Reused]) -> Claim | None:
    draw, seed = event.about.second, event.about.seed
    first, second = streams.parted(event.about.first, draw)
    if loop := streams.loop_between(first, second):
        if second.operation == "fold_in" and draw.before is second:
            return _refolded(draw, second, loop.depth)
        if seed and second is seed:
            return _from_a_seed(draw, seed, "in each turn of a loop")
        problem = f"{second.function} is given {_named(second)} again in each turn of a loop"
        other = event.about.first.function
        shared = f"shares a stream with {other}"
        harm = _harm(second, draw, "repeats its numbers" if other == draw.function else shared)
        return Claim(second.sites[: loop.depth + 1], f"{problem}, so {harm}", _SPLIT)
    depth = parting(first.sites, second.sites)
    # Under a condition of its own, a function that is called may never draw.
    if second is seed or any(each.depth > depth for each in draw.path.guards):
        return None
    users = dict.fromkeys(each.function for each in (event.about.first, draw))
    harm = f"{' and '.join(users)} draw" if len(users) > 1 else f"{draw.function} draws twice"
    earlier = first.sites[min(depth, len(first.sites) - 1)].origin(first.function)
    return Claim(
        second.sites[: depth + 1],
        f"{second.function} is given {_named(second)} again, so {harm} from one stream",
        _SPLIT,
        (f"{first.function} is given it", earlier),
    )


def _reuses(recording: Recording) -> Iterator[Claim]:
    """One for each key of a function. Where it is given again and again, one split mends all."""
    by_key: dict[object, dict[int, Claim]] = {}
    for event in unexcused(recording, Reused):
        claim, (_, use) = _reuse(event), streams.parted(event.about.first, event.about.second)
        # Another module's own two uses are no mistake of its caller's.
        if claim and (site := claim.sites[-1]).module is recording.module:
            key = (site.body, use.variable, use.before and use.before.site)
            same = by_key.setdefault(key if use.variable and claim.cause else site, {})
            same.setdefault(site.span.line, claim)
    for claims in by_key.values():
        first, *later = sorted(claims)
        path = recording.module.path
        related = tuple(Related(path, line, "It is given once more here") for line in later)
        more = f" (it is given {len(later) + 2} times)" if later else ""
        yield claims[first]._replace(problem=claims[first].problem + more, related=related)


def _takes_a_step(trace: Trace, recording: Recording) -> bool:
    """A compiled function that takes one gradient is called once for each step."""
    found = (each.about.traces for each in recording.of(Differentiated))
    inner = (traces[traces.index(trace) + 1 :] for traces in found if trace in traces)
    return any(not any(each.repeats and each.stages for each in traces) for traces in inner)


def _sharing(event: Event[Shared], recording: Recording) -> Claim | None:
    draw, trace, seed = event.about.draw, event.about.trace, event.about.seed
    # Whatever decides a condition in the body of `scan` is the same in each of its turns.
    is_a_loop = trace.repeats and trace.stages and not trace.is_compiled
    if not (is_a_loop or draw.path.is_sure) or not (
        trace.repeats or _takes_a_step(trace, recording)
    ):
        return None
    each = "turn" if is_a_loop else "example" if trace.repeats else "call"
    if seed:
        return _from_a_seed(draw, seed, f"in each {each} of {trace.origin.what}")
    use = draw
    while use.before and use.before.time > trace.born:
        use = use.before
    harm = _harm(use, draw, "repeats its numbers")
    return Claim(
        use.sites,
        f"{use.function} is given {_named(use)} again for each {each}, so {harm}",
        _FOLD if is_a_loop else "Split the key into one for each example, and map over those",
        (f"it is repeated by {trace.origin.what}", trace.origin),
    )


def _folded_alike(recording: Recording) -> Iterator[Claim]:
    first_by_stream: dict[Stream, Use] = {}
    for event in unexcused(recording, Folded):
        draw = event.about.draw
        first = first_by_stream.setdefault(event.about.stream, draw)
        if (fold := draw.before) and first.before and first.before.site.body is not fold.site.body:
            yield Claim(
                fold.sites,
                f"Another method folds the same data into {_named(fold)}, so both draw alike",
                "Fold in other data for each purpose",
                ("it does so", first.before.site.origin(fold.function)),
            )


def _claims(recording: Recording) -> Iterator[Claim]:
    yield from hazards.misuses(CODE, recording)
    dropped: set[object] = set()
    for event in unexcused(recording, Dropped):
        if event.about.update is Update.KEY:
            problem = f"{event.about.function} leaves the key as it is, and its result is dropped"
            dropped.add(event.site.body)
            yield Claim(event.sites, problem, _SPLIT)
    yield from (each for each in _reuses(recording) if each.sites[-1].body not in dropped)
    yield from filter(None, (_sharing(each, recording) for each in unexcused(recording, Shared)))
    yield from _folded_alike(recording)


def findings(recording: Recording, recorder: Recorder) -> Iterator[Finding]:
    return placing.findings(CODE, _claims, recording, recorder)
