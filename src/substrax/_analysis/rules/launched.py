"""Where the findings of a launch stand: in the project's innermost code on the way to each."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from substrax._analysis.domain.events import Event, Recording
from substrax._analysis.domain.hazards import Alternatives, Compared, Differentiated, Hazard, Misuse
from substrax._analysis.domain.launches import Launch
from substrax._analysis.domain.mismatch import Mismatch
from substrax._analysis.domain.paths import Path
from substrax._analysis.domain.places import Module, Site
from substrax._analysis.finding import Finding, Home, Related
from substrax._analysis.project.queries import is_installed
from substrax._analysis.rules import mismatches
from substrax._analysis.rules.placing import Recorder

type Rules = Callable[[Recording, Recorder], Iterable[Finding]]
type Events = Sequence[Event[object]]

_CIRCUMSTANCES = (Compared, Differentiated, Alternatives)
_FAULTS = (Hazard, Mismatch)
_MOST_CALLERS = 3


def _is_own(site: Site) -> bool:
    return not is_installed(site.module.path)


def of_a_driver(recording: Recording) -> tuple[Events, Events]:
    """The events of calls that a script's own statements give data to, and then the others.

    Such a call is what has to change, as one in any other module is.
    """
    given, others = list[Event[object]](), list[Event[object]]()
    for each in recording.events:
        is_given = not each.calls or each.calls[0].arrays > 0
        if isinstance(each.about, _CIRCUMSTANCES) or (is_given and isinstance(each.about, _FAULTS)):
            given.append(each)
        if isinstance(each.about, _CIRCUMSTANCES) or not is_given:
            others.append(each)
    return given, others


def _innermost(event: Event[object]) -> int:
    """How many calls lead to the last of the project's own code that can put it right."""
    depth = event.about.depth if isinstance(event.about, Misuse) else None
    sites = event.sites[: None if depth is None else depth + 1]
    return max((i for i, each in enumerate(sites) if _is_own(each)), default=0)


def _as_met_in(module: Module, event: Event[object]) -> Event[object] | None:
    """The event as a check of that module would have it. None if it belongs to another."""
    if not isinstance(event.about, Mismatch | Misuse):
        return event
    depth = _innermost(event)
    if event.sites[depth].module is not module or not event.path.is_sure:
        return None
    if isinstance(event.about, Misuse):
        return event
    return event._replace(path=Path(event.calls[depth:], event.path.guards))


def _found(launched: Recording, events: Events, rules: Rules) -> Iterator[Finding]:
    def recorder(module: Module) -> Recording:
        own = (_as_met_in(module, each) for each in events if not is_installed(module.path))
        return replace(launched, module=module, events=[*filter(None, own)])

    faults = (each for each in events if not isinstance(each.about, _CIRCUMSTANCES))
    for module in dict.fromkeys(e.module for each in faults for e in each.sites if _is_own(e)):
        yield from rules(recorder(module), recorder)


def _is_found_anyway(event: Event[object], recorder: Recorder) -> bool:
    """Whether the check of a module on the way meets the same mistake with no launch."""
    if isinstance(event.about, _CIRCUMSTANCES):
        return False
    modules = dict.fromkeys(each.module for each in event.sites if _is_own(each))
    for recording in map(recorder, modules):
        is_a_mismatch = isinstance(event.about, Mismatch)
        met = mismatches.sure(recording) if is_a_mismatch else recording.of(type(event.about))
        if any(each.site.start == event.site.start and each.path.is_sure for each in met):
            return True
    return False


def _way_to(finding: Finding, events: Events) -> tuple[Site, ...]:
    """The calls from the script down to a finding, or else into its file."""
    faults = (each for each in events if not isinstance(each.about, _CIRCUMSTANCES))
    ways = [e.sites[:i] for e in faults for i in range(1, len(e.sites) + 1)]
    own = [each for each in ways if each[-1].module.path == finding.path]
    return next((e for e in own if e[-1].span[:2] == finding.span[:2]), own[0] if own else ())


def _in_the_script(finding: Finding, launch: Launch, way: tuple[Site, ...]) -> Finding:
    """A front that shows one file at a time has it on the script's line that leads to it."""
    message = f"{finding.message}, in the launch `{launch.command}`"
    callers = [each for each in way[:-1] if _is_own(each)][-_MOST_CALLERS:]
    called = (Related(e.module.path, e.span.line, "It is reached from here") for e in callers[::-1])
    finding = finding._replace(message=message, related=(*finding.related, *called))
    own = [each for each in way if each.module.path == launch.script]
    if finding.path == launch.script or not own:
        return finding
    moved = finding._replace(
        path=launch.script, span=own[-1].span, ignorable_lines=tuple(own[-1].lines)
    )
    if finding.home:
        return moved
    line = finding.span.line
    return moved._replace(
        message=f"{os.path.relpath(finding.path, launch.folder)}:{line}: {message}",
        related=(Related(finding.path, line, "It goes wrong here"), *finding.related),
        home=Home(finding.path, finding.span, message),
    )


def findings(
    launch: Launch, launched: Recording, events: Events, rules: Rules, checked: Recorder | None
) -> list[Finding]:
    """With `checked`, those that the modules' own checks give are left out."""
    events = [each for each in events if isinstance(each.about, _FAULTS)]
    found = list(_found(launched, events, rules))
    if found and checked:
        events = [each for each in events if not _is_found_anyway(each, checked)]
        found = list(_found(launched, events, rules))
    return [_in_the_script(each, launch, _way_to(each, events)) for each in found]
