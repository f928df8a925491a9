"""The analysis as its fronts see it."""

import sys
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager

from substrax._analysis import catalogue
from substrax._analysis.domain.events import Assigned, Event, Fault, Recording, Revealed, Spent
from substrax._analysis.domain.launches import Launch
from substrax._analysis.domain.places import Module
from substrax._analysis.finding import Coverage, Fact, Finding, Loss, Note, Report, Span, printable
from substrax._analysis.interpreter import checking
from substrax._analysis.interpreter.frame import Detail
from substrax._analysis.project.source import Finder, Source
from substrax._analysis.rules import (
    array_annotation,
    array_broadcast,
    array_dtype,
    array_mutation,
    array_shape,
    array_spec,
    compile_repeat,
    config_value,
    donated_use,
    key_reuse,
    library_call,
    module_state,
    runtime_error,
    sharding_spec,
    traced_effect,
    traced_value,
    transform_call,
)
from substrax._analysis.rules.classes import ClassRules
from substrax._analysis.rules.placing import Recorder
from substrax._analysis.versions import UNKNOWN, Versions

RULES = (
    array_spec,
    array_shape,
    array_dtype,
    array_annotation,
    array_broadcast,
    array_mutation,
    key_reuse,
    traced_value,
    traced_effect,
    transform_call,
    donated_use,
    module_state,
    sharding_spec,
    compile_repeat,
    library_call,
    config_value,
    runtime_error,
)

_STACK = 6000


def analyse(
    source: Source, find: Finder, versions: Versions = UNKNOWN, *, with_facts: bool = False
) -> Report:
    """The result depends only on `source`, `versions` and what `find` answers."""
    if not with_facts and not can_reach_arrays(source, find):
        return with_class_rules(Report(), source, find)

    with deep_stack():
        detail = Detail.ASSIGNMENTS if with_facts else Detail.NONE
        recording = checking.record(source, find, versions, detail=detail)
        report = report_of(recording, recorder_of({}, find, versions))
    return with_class_rules(report, source, find)


def follow(source: Source, find: Finder, launch: Launch, versions: Versions = UNKNOWN) -> Report:
    """Follows a script from its top, as `python` would run it."""
    with deep_stack():
        recording = checking.record(source, find, versions, launch=launch)
        return report_of(recording, recorder_of({}, find, versions))


def with_class_rules(report: Report, source: Source, find: Finder) -> Report:
    """Adds what the rules about records, key aliases and checkpoints find in the whole module."""
    rules = ClassRules(source, find)
    try:
        with deep_stack():
            found = {_printable(rules.finding(each)) for each in rules.claims()}
    except Exception as error:
        fault = Note(Span(1, 0, 1, 0), _failure(Fault(error)))
        return report._replace(faults=(*report.faults, fault))
    findings = tuple(sorted([*report.findings, *found]))
    return report._replace(findings=findings, unchecked=tuple(sorted(set(rules.unchecked))))


def recorder_of(
    known: dict[Module, Recording],
    find: Finder,
    versions: Versions,
    poll: Callable[[], None] = lambda: None,
) -> Recorder:
    def recorder(module: Module) -> Recording:
        assert isinstance(module, Source)
        if module not in known:
            known[module] = checking.record(module, find, versions, poll=poll)
        return known[module]

    return recorder


def facts_of(recording: Recording) -> tuple[Fact, ...]:
    return tuple(_each_fact(recording))


def report_of(recording: Recording, recorder: Recorder) -> Report:
    findings = [each for rule in RULES for each in rule.findings(recording, recorder)]
    faults = (Note(_outermost(each), _failure(each.about)) for each in recording.of(Fault))
    return Report(
        tuple(sorted(map(_printable, findings))),
        facts_of(recording),
        tuple(_revealed(recording)),
        tuple(faults),
        _coverage(recording),
    )


def _coverage(recording: Recording) -> Coverage:
    lost = Counter((e.module.path, e.line, e.what) for e in recording.operations.values() if e)
    spent = {
        Note(_outermost(each), f"the budget of {each.about.budget} was spent")
        for each in recording.of(Spent)
    }
    return Coverage(
        len(recording.operations),
        len(recording.operations) - lost.total(),
        tuple(Loss(*place, count) for place, count in sorted(lost.items())),
        tuple(sorted(spent)),
    )


def _printable(finding: Finding) -> Finding:
    """A message may quote a string of the checked code."""
    related = tuple(each._replace(message=printable(each.message)) for each in finding.related)
    return finding._replace(
        message=printable(finding.message), fix=printable(finding.fix), related=related
    )


def _failure(fault: Fault) -> str:
    if isinstance(fault.error, RecursionError):
        return "this is nested too deeply for substrax to follow: split the longest expression"
    return f"substrax failed to follow the code here: {fault.error!r}"


@contextmanager
def deep_stack() -> Generator[None]:
    """Each call that is followed takes some tens of the interpreter's own."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, _STACK))
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)


def can_reach_arrays(source: Source, find: Finder) -> bool:
    pending, seen = [source], set[str]()
    while pending:
        names = sorted(pending.pop().imports - seen)
        if any(catalogue.has_arrays(e) or e == "substrax.arrays" for e in names):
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


def _each_fact(recording: Recording) -> Iterator[Fact]:
    """What the code is given by its callers says more than what it may be given by any."""
    by_place: dict[tuple[Span, str], list[Event[Assigned]]] = {}
    for each in recording.of(Assigned):
        by_place.setdefault((each.site.span, each.about.subject), []).append(each)
    for (span, subject), events in sorted(by_place.items(), key=lambda each: each[0]):
        best = min(_vagueness(each) for each in events)
        facts = list(dict.fromkeys(each.about for each in events if _vagueness(each) == best))
        shapes = list(dict.fromkeys(each.shape for each in facts if each.shape))
        shape = " or ".join([*shapes[:3], "others"] if len(shapes) > 3 else shapes)
        dtype = facts[0].dtype if len({each.dtype for each in facts}) == 1 else None
        yield Fact(span, subject, shape or None, dtype, *facts[0][3:])


def _vagueness(event: Event[Assigned]) -> tuple[int, int, int, int]:
    shape = event.about.shape
    if layer := event.about.layer:
        return 0, -sum(map(str.isdigit, layer)), 0, bool(event.calls)
    return shape is None, "..." in (shape or ""), event.about.reason is not None, bool(event.calls)
