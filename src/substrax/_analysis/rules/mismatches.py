"""Which of the mismatches that the interpreter met are reported, and where."""

from collections.abc import Callable, Iterator

from substrax._analysis.domain.events import EqualSettings, Event, Recording
from substrax._analysis.domain.mismatch import Mismatch
from substrax._analysis.domain.places import Site
from substrax._analysis.domain.sizes import Kind, Module
from substrax._analysis.finding import Finding
from substrax._analysis.rules import wording
from substrax._spec.codes import Code

type Events = list[Event[Mismatch]]
type Recorder = Callable[[Module], Recording]
"""Gives the recording of another module, in which a call has led to a mismatch."""


def _is_excused(event: Event[Mismatch], recording: Recording) -> bool:
    mismatch = event.about
    if not event.is_sure or (event.is_behind_a_flag and mismatch.is_about_names):
        return True
    elsewhere = sum(each.module is not recording.module for each in _sites(event))
    if mismatch.is_against_an_annotation and elsewhere > 2:
        return True  # Deep in another module, it is that module's annotation which is in doubt.
    return settings_in(mismatch) in recording.equal_settings


def settings_in(mismatch: Mismatch) -> EqualSettings | None:
    """The two settings that would have to be equal."""
    symbols = [symbol for size in mismatch.sizes if (symbol := size.lone_symbol)]
    if len(symbols) != 2 or any(each.kind is not Kind.SETTING for each in symbols):
        return None
    return symbols[0].scope, frozenset(each.name for each in symbols)


def _sites(event: Event[Mismatch]) -> list[Site]:
    """From where it is reported down to where it happens."""
    return [*(each.site for each in event.calls), event.site]


def _real(recording: Recording) -> list[Event[Mismatch]]:
    return [each for each in recording.of(Mismatch) if not _is_excused(each, recording)]


def _without_wrong_annotations(events: Events, known: Events) -> tuple[Events, Events]:
    """The others, and for each function whose annotations fit neither it nor a call, that call."""
    broken = {each.site.body for each in known if not each.calls and not each.about.annotation}
    disputes: dict[object, Event[Mismatch]] = {}
    for event in sorted(events, key=lambda each: each.site.start):
        if (site := event.about.annotation) and site.body in broken:
            disputes.setdefault(site.body, event)

    def is_explained(event: Event[Mismatch]) -> bool:
        return (event.about.annotation or event.site).body in disputes

    return [each for each in events if not is_explained(each)], list(disputes.values())


def _is_in(event: Event[Mismatch], module: Module) -> bool:
    return event.about.annotation is not None and event.about.annotation.module is module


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
    yield from (
        wording.of_an_annotation(each) for each in misdeclared if _is_in(each, recording.module)
    )
    for event in sorted(events, key=lambda each: _sites(each)[0].start):
        first, *inner = _sites(event)
        if first.start not in seen and not wrong.intersection(each.start for each in inner):
            seen.add(first.start)
            yield wording.of_a_mismatch(event, recording.module)
