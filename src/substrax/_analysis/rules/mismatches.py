"""Which of the mismatches that the interpreter met are reported, and where."""

from collections.abc import Callable, Iterator

from substrax._analysis.domain.events import Event, Recording
from substrax._analysis.domain.mismatch import Mismatch
from substrax._analysis.domain.paths import Path
from substrax._analysis.domain.places import Module
from substrax._analysis.finding import Finding
from substrax._analysis.rules import wording
from substrax._analysis.rules.exemptions import unexcused
from substrax._spec.codes import Code

type Recorder = Callable[[Module], Recording]
"""Gives the recording of another module, in which a call has led to a mismatch."""


def sure(recording: Recording) -> list[Event[Mismatch]]:
    return [each for each in unexcused(recording, Mismatch) if each.path.is_sure]


def computed(recording: Recording) -> list[Event[Mismatch]]:
    """Those that rest on no unenforced annotation."""
    return [each for each in sure(recording) if each.about.rests_on is None]


def findings(code: Code, recording: Recording, recorder: Recorder) -> Iterator[Finding]:
    """One for each mistake: a call is not blamed for a function that is wrong by itself."""
    disputed = {e.site.start for e in sure(recording) if e.about.rests_on and not e.calls}
    found = (each for each in computed(recording) if each.about.code is code)
    # A line that fails as it is annotated, and as it is called, is the one to change.
    events = [e._replace(path=Path()) if e.site.start in disputed else e for e in found]
    others = {site.module.path: site.module for each in events for site in each.sites}
    others.pop(recording.module.path, None)
    elsewhere = (each for module in others.values() for each in computed(recorder(module)))
    wrong = {each.sites[0].start for each in (*events, *elsewhere)}
    seen: set[object] = set()
    for event in sorted(events, key=lambda each: each.sites[0].start):
        first, *inner = event.sites
        if first.start not in seen and not wrong.intersection(each.start for each in inner):
            seen.add(first.start)
            yield wording.of_a_mismatch(event, recording.module)
