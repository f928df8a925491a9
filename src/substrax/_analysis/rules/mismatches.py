"""Which of the mismatches that the interpreter met are reported, where, and in what words."""

from collections.abc import Callable, Iterator

from substrax._analysis.domain.events import Event, Recording
from substrax._analysis.domain.mismatch import Mismatch
from substrax._analysis.domain.places import Site
from substrax._analysis.domain.sizes import Kind, Module, Origin
from substrax._analysis.finding import Finding, Related
from substrax._spec.codes import Code

type Events = list[Event[Mismatch]]
type Recorder = Callable[[Module], Recording]
"""Gives the recording of another module, in which a call has led to a mismatch."""


def _is_excused(event: Event[Mismatch], recording: Recording) -> bool:
    mismatch = event.about
    if not event.is_sure or (event.is_behind_a_flag and mismatch.is_about_names):
        return True
    symbols = [symbol for size in mismatch.sizes if (symbol := size.lone_symbol)]
    if len(symbols) != 2 or any(each.kind is not Kind.SETTING for each in symbols):
        return False
    names = frozenset(each.name for each in symbols)
    return (symbols[0].scope, names) in recording.equal_settings


def _sites(event: Event[Mismatch]) -> list[Site]:
    """From where it is reported down to where it happens."""
    return [*(each.site for each in event.calls), event.site]


def _real(recording: Recording) -> list[Event[Mismatch]]:
    return [each for each in recording.of(Mismatch) if not _is_excused(each, recording)]


def _without_wrong_annotations(events: Events, known: Events) -> tuple[Events, Events]:
    """The others, and for each function whose annotations fit neither it nor a call, that call."""
    broken = {_sites(each)[0].body for each in known if each.about.is_about_the_result}
    disputes: dict[object, Event[Mismatch]] = {}
    for event in sorted(events, key=lambda each: each.site.start):
        if (site := event.about.annotation) and site.body in broken:
            disputes.setdefault(site.body, event)

    def is_explained(event: Event[Mismatch]) -> bool:
        site = event.about.annotation or (event.site if event.about.is_about_the_result else None)
        return site is not None and site.body in disputes

    return [each for each in events if not is_explained(each)], list(disputes.values())


def _is_in(event: Event[Mismatch], module: Module) -> bool:
    return event.about.annotation is not None and event.about.annotation.module is module


def _of_an_annotation(event: Event[Mismatch]) -> Finding:
    site, call = event.about.annotation or event.site, event.site.origin("")
    problem = "This annotation fits neither what the function returns nor its call"
    return Finding(
        site.module.path,
        site.span,
        event.about.code.value,
        f"{problem} {call.place(site.module)}. {event.about.problem}",
        "Correct the annotation. A space separates two axes",
        tuple(site.lines),
        (Related(call.module.path, call.line, event.about.problem),),
    )


def findings(code: Code, recording: Recording, recorder: Recorder) -> Iterator[Finding]:
    """One for each mistake: a call is not blamed for a function that is wrong by itself."""
    events = [each for each in _real(recording) if each.about.code is code]
    others = {site.module.path: site.module for each in events for site in _sites(each)}
    declared = (each.about.annotation for each in events)
    others |= {site.module.path: site.module for site in declared if site}
    others.pop(recording.module.path, None)
    elsewhere = (each for module in others.values() for each in _real(recorder(module)))
    known = [*events, *elsewhere]
    wrong = {_sites(each)[0].start for each in known}
    seen: set[object] = set()
    events, misdeclared = _without_wrong_annotations(events, known)
    yield from (_of_an_annotation(each) for each in misdeclared if _is_in(each, recording.module))
    for event in sorted(events, key=lambda each: _sites(each)[0].start):
        first, *inner = _sites(event)
        if first.start not in seen and not wrong.intersection(each.start for each in inner):
            seen.add(first.start)
            yield _finding(event, recording.module)


def _finding(event: Event[Mismatch], reader: Module) -> Finding:
    mismatch, first = event.about, _sites(event)[0]
    problem = mismatch.problem
    related = [
        Related(e.module.path, e.line, f"{what} is from {e.what}") for what, e in mismatch.origins
    ]
    if event.calls:
        inside = Origin("", event.site.module, event.site.span.line)
        problem = f'In this call of "{event.calls[0].title}", {problem} ({inside.place(reader)})'
        related.append(Related(inside.module.path, inside.line, mismatch.problem))
    sources = dict.fromkeys(
        f"{what} is from {e.what} {e.place(reader)}" for what, e in mismatch.origins
    )
    message = f"{problem}{': ' * bool(sources)}{', and '.join(sources)}"
    return Finding(
        reader.path,
        first.span,
        mismatch.code.value,
        message,
        mismatch.fix,
        tuple(first.lines),
        tuple(dict.fromkeys(related)),
    )
