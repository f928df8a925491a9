"""The analysis as its fronts see it."""

import sys
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from functools import cache

from substrax._analysis.domain.events import Assigned, Event, Fault, Recording, Revealed
from substrax._analysis.domain.sizes import Module
from substrax._analysis.finding import Fact, Note, Report, Span
from substrax._analysis.interpreter import checking
from substrax._analysis.project.source import Finder, Source
from substrax._analysis.rules import (
    array_broadcast,
    array_dtype,
    array_mutation,
    array_shape,
    array_spec,
    donated_use,
    key_reuse,
    module_state,
    sharding_spec,
    traced_effect,
    traced_value,
    transform_call,
)

RULES = (
    array_spec,
    array_shape,
    array_dtype,
    array_broadcast,
    array_mutation,
    key_reuse,
    traced_value,
    traced_effect,
    transform_call,
    donated_use,
    module_state,
    sharding_spec,
)

_ARRAY_PACKAGES = frozenset(
    {"jax", "numpy", "flax", "optax", "equinox", "einops", "chex", "jaxtyping", "dask", "zarr"}
)
_STACK = 6000


def analyse(source: Source, find: Finder, *, with_facts: bool = False) -> Report:
    """The result depends only on `source` and on what `find` answers."""
    if not with_facts and not _can_reach_arrays(source, find):
        return Report()

    @cache
    def recorder(module: Module) -> Recording:
        assert isinstance(module, Source)
        return checking.record(module, find)

    with _deep_stack():
        recording = checking.record(source, find, with_facts=with_facts)
        findings = [each for rule in RULES for each in rule.findings(recording, recorder)]
    faults = (
        Note(_outermost(each), f"substrax failed to follow the code here: {each.about.error!r}")
        for each in recording.of(Fault)
    )
    return Report(
        tuple(sorted(findings)),
        tuple(_facts(recording)),
        tuple(_revealed(recording)),
        tuple(faults),
    )


@contextmanager
def _deep_stack() -> Generator[None]:
    """Each call that is followed takes some tens of the interpreter's own."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, _STACK))
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)


def _can_reach_arrays(source: Source, find: Finder) -> bool:
    pending, seen = [source], set[str]()
    while pending:
        names = sorted(pending.pop().imports - seen)
        if any(e.partition(".")[0] in _ARRAY_PACKAGES or e == "substrax.arrays" for e in names):
            return True
        seen.update(names)
        pending += filter(None, map(find, names))
    return False


def _outermost[T](event: Event[T]) -> Span:
    return (event.calls[0].site if event.calls else event.site).span


def _revealed(recording: Recording) -> Iterator[Note]:
    known = {each.site.span: each.about.fact for each in recording.of(Revealed)}
    for span, fact in sorted(known.items()):
        if fact.shape is not None and (fact.shape != "(...)" or fact.dtype):
            yield Note(
                span, f"Revealed shape is {fact.shape}, and dtype is {fact.dtype or 'unknown'}"
            )


def _facts(recording: Recording) -> Iterator[Fact]:
    """What the code is given by its callers says more than what it may be given by any."""
    by_place: dict[tuple[Span, str], list[Event[Assigned]]] = {}
    for each in recording.of(Assigned):
        by_place.setdefault((each.site.span, each.about.subject), []).append(each)
    for (span, subject), events in sorted(by_place.items(), key=lambda each: each[0]):
        best = min(_vagueness(each) for each in events)
        facts = list(dict.fromkeys(each.about for each in events if _vagueness(each) == best))
        shapes = list(dict.fromkeys(each.shape for each in facts if each.shape))
        shape = " or ".join(shapes[:3]) + " or others" * (len(shapes) > 3)
        dtype = facts[0].dtype if len({each.dtype for each in facts}) == 1 else None
        yield Fact(span, subject, shape or None, dtype, facts[0].reason)


def _vagueness(event: Event[Assigned]) -> tuple[bool, bool, bool, bool]:
    shape = event.about.shape
    return shape is None, "..." in (shape or ""), event.about.reason is not None, bool(event.calls)
