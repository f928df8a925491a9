"""The analysis as its fronts see it."""

import sys
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from substrax._analysis import catalogue
from substrax._analysis.domain.events import Assigned, Event, Fault, Recording, Revealed, Spent
from substrax._analysis.domain.launches import Launch
from substrax._analysis.domain.places import Module
from substrax._analysis.finding import Coverage, Fact, Finding, Loss, Note, Report, Span, printable
from substrax._analysis.interpreter import checking, launching
from substrax._analysis.interpreter.frame import Detail
from substrax._analysis.project import scripts
from substrax._analysis.project.scripts import Command
from substrax._analysis.project.source import Finder, Source
from substrax._analysis.rules import (
    array_annotation,
    array_broadcast,
    array_dtype,
    array_index,
    array_mutation,
    array_precision,
    array_shape,
    array_spec,
    compile_repeat,
    config_value,
    donated_use,
    gradient_nan,
    gradient_zero,
    key_reuse,
    launched,
    library_call,
    module_state,
    planned,
    runtime_error,
    sharding_spec,
    traced_effect,
    traced_value,
    transform_call,
)
from substrax._analysis.rules.classes import ClassRules
from substrax._analysis.rules.placing import Recorder
from substrax._analysis.rules.planned import Plan
from substrax._analysis.versions import UNKNOWN, Versions

RULES = (
    array_spec,
    array_shape,
    array_dtype,
    array_annotation,
    array_broadcast,
    array_mutation,
    array_index,
    array_precision,
    gradient_zero,
    gradient_nan,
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


type Poll = Callable[[], None]
type Script = tuple[Source, Finder]


def _go_on() -> None:
    pass


def analyse(
    source: Source,
    find: Finder,
    versions: Versions = UNKNOWN,
    *,
    with_facts: bool = False,
    others: Sequence[Script] = (),
) -> Report:
    """The result depends only on `source`, `versions` and what `find` answers.

    Its facts are those that the launches of the `others`, or its own, give.
    """
    if not with_facts and not can_reach_arrays(source, find):
        return with_class_rules(Report(), source, find)

    with deep_stack():
        detail = Detail.ASSIGNMENTS if with_facts else Detail.NONE
        commands = list(scripts.commands_of(source, find))
        recording = checking.record(
            source, find, versions, detail=detail, is_launched=bool(commands)
        )
        report = with_launches(recording, commands, find, versions, recorder_of({}, find, versions))
        if with_facts:
            facts = facts_of(recording, [(source, find), *others], versions, detail)
            report = report._replace(facts=facts)
    return with_class_rules(report, source, find)


def _launch(script: Source, find: Finder, command: Command, *, is_whole: bool = False) -> Launch:
    disk = scripts.FoundFiles(find)
    around = command.folder, disk, command.devices
    return Launch(script.path, command.arguments, *around, is_whole, command.has_x64)


def with_launches(
    recording: Recording,
    commands: Sequence[Command],
    find: Finder,
    versions: Versions,
    recorder: Recorder,
    poll: Poll = _go_on,
) -> Report:
    """The report of a module's own check, with what each of its launches adds to that."""
    script = recording.module
    assert isinstance(script, Source)
    whole = replace(recording, events=[*recording.events], operations={**recording.operations})
    found: dict[object, Finding] = {}

    def checked(module: Module) -> Recording:
        return whole if module is script else recorder(module)

    for command in commands:
        launch = _launch(script, find, command)
        run = launching.record(script, find, versions, launch, shown=script, poll=poll)
        is_a_driver = not command.is_listed and not scripts.reads_settings(script)
        given, others = launched.of_a_driver(run) if is_a_driver else ((), run.events)
        whole.events += [*given, *(e for e in run.events if isinstance(e.about, Fault | Spent))]
        whole.traced_bodies |= run.traced_bodies
        for node, loss in run.operations.items():
            whole.operations[node] = loss and whole.operations.get(node, loss)
        for each in launched.findings(launch, run, others, _findings, checked):
            found.setdefault(_place_of(each), _printable(each))
    report = _report_of(whole, recorder)
    taken = {_place_of(each) for each in report.findings}
    new = (each for place, each in found.items() if place not in taken)
    return report._replace(findings=tuple(sorted([*report.findings, *new])))


def _place_of(finding: Finding) -> object:
    path, span = (finding.home or finding)[:2]
    return path, span.line, finding.code


def plan(script: Source, find: Finder, versions: Versions, command: Command) -> tuple[Report, Plan]:
    """Follows a script under a whole command line. The report has only what that launch meets."""
    launch = _launch(script, find, command, is_whole=True)
    with deep_stack():
        run = launching.record(script, find, versions, launch)
        return report_of_a_launch(launch, run), planned.plan_of(run)


def follow(source: Source, find: Finder, launch: Launch, versions: Versions = UNKNOWN) -> Report:
    """The report of one launch alone."""
    with deep_stack():
        return report_of_a_launch(launch, launching.record(source, find, versions, launch))


def report_of_a_launch(launch: Launch, run: Recording) -> Report:
    found = launched.findings(launch, run, run.events, _findings, None)
    return Report(tuple(sorted(map(_printable, found))), (), (), _faults(run), _coverage(run))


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
    poll: Poll = _go_on,
) -> Recorder:
    def recorder(module: Module) -> Recording:
        assert isinstance(module, Source)
        if module not in known:
            known[module] = checking.record(module, find, versions, poll=poll)
        return known[module]

    return recorder


def facts_of(
    recording: Recording,
    launchers: Sequence[Script],
    versions: Versions,
    detail: Detail,
    poll: Poll = _go_on,
) -> tuple[Fact, ...]:
    """A launch's sizes come first, and those of one that the settings list before all others."""
    source = recording.module
    assert isinstance(source, Source)
    commands = [(*e, command) for e in launchers for command in scripts.commands_of(*e)]
    met: list[Event[Assigned]] = []
    for is_listed in (True, False):
        for script, find, command in () if met else commands:
            if command.is_listed == is_listed:
                launch = _launch(script, find, command)
                run = launching.record(
                    script, find, versions, launch, shown=source, detail=detail, poll=poll
                )
                met += run.of(Assigned)
    return tuple(_each_fact(recording.of(Assigned), met))


def _findings(recording: Recording, recorder: Recorder) -> list[Finding]:
    return [each for rule in RULES for each in rule.findings(recording, recorder)]


def _faults(recording: Recording) -> tuple[Note, ...]:
    return tuple(Note(_outermost(each), _failure(each.about)) for each in recording.of(Fault))


def _report_of(recording: Recording, recorder: Recorder) -> Report:
    findings = tuple(sorted(map(_printable, _findings(recording, recorder))))
    return Report(
        findings, (), tuple(_revealed(recording)), _faults(recording), _coverage(recording)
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
    home = finding.home and finding.home._replace(message=printable(finding.home.message))
    return finding._replace(
        message=printable(finding.message), fix=printable(finding.fix), related=related, home=home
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


def _each_fact(own: Sequence[Event[Assigned]], met: Sequence[Event[Assigned]]) -> Iterator[Fact]:
    """What the code is given by its callers says more than what it may be given by any."""
    by_place: dict[tuple[Span, str], list[Event[Assigned]]] = {}
    of_a_launch = set(map(id, met))
    for each in (*own, *met):
        by_place.setdefault((each.site.span, each.about.subject), []).append(each)
    for (span, subject), events in sorted(by_place.items(), key=lambda each: each[0]):
        ranks = [_vagueness(each, is_launched=id(each) in of_a_launch) for each in events]
        best = min(ranks)
        facts = list(
            dict.fromkeys(e.about for e, r in zip(events, ranks, strict=True) if r == best)
        )
        shapes = list(dict.fromkeys(each.shape for each in facts if each.shape))
        shape = " or ".join([*shapes[:3], "others"] if len(shapes) > 3 else shapes)
        dtype = facts[0].dtype if len({each.dtype for each in facts}) == 1 else None
        yield Fact(span, subject, shape or None, dtype, *facts[0][3:])


def _vagueness(event: Event[Assigned], *, is_launched: bool) -> tuple[int, int, int, int]:
    shape, source = event.about.shape, -1 if is_launched else bool(event.calls)
    if layer := event.about.layer:
        return 0, -sum(map(str.isdigit, layer)), 0, source
    return shape is None, "..." in (shape or ""), event.about.reason is not None, source
