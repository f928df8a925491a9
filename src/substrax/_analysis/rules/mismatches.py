"""Which of the mismatches that the interpreter met are claimed, and of which call."""

from collections.abc import Iterator
from functools import partial

from substrax._analysis.domain.events import Event, Recording
from substrax._analysis.domain.mismatch import Mismatch
from substrax._analysis.domain.paths import Path
from substrax._analysis.finding import Finding
from substrax._analysis.rules import placing, wording
from substrax._analysis.rules.exemptions import unexcused
from substrax._analysis.rules.placing import Claim, Recorder
from substrax._spec.codes import Code


def sure(recording: Recording) -> list[Event[Mismatch]]:
    return [each for each in unexcused(recording, Mismatch) if each.path.is_sure]


def computed(recording: Recording) -> list[Event[Mismatch]]:
    """Those that rest on no unenforced annotation."""
    return [each for each in sure(recording) if each.about.rests_on is None]


def _claims(code: Code, recorder: Recorder, recording: Recording) -> Iterator[Claim]:
    """One for each mistake: a call is not blamed for a function that is wrong by itself."""
    disputed = {e.site.start for e in sure(recording) if e.about.rests_on and not e.calls}
    found = (each for each in computed(recording) if each.about.code is code)
    # A line that fails as it is annotated, and as it is called, is the one to change.
    events = [e._replace(path=Path()) if e.site.start in disputed else e for e in found]
    others = {site.module.path: site.module for each in events for site in each.sites}
    others.pop(recording.module.path, None)
    elsewhere = (each for module in others.values() for each in computed(recorder(module)))
    wrong = {each.sites[0].start for each in (*events, *elsewhere)}
    for event in sorted(events, key=lambda each: each.sites[0].start):
        if not wrong.intersection(each.start for each in event.sites[1:]):
            yield wording.of_a_mismatch(event, recording.module)


def findings(code: Code, recording: Recording, recorder: Recorder) -> Iterator[Finding]:
    return placing.findings(code, partial(_claims, code, recorder), recording, recorder)
