"""Where a rule's claim is reported: the one way from events to a finding."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from substrax._analysis.domain.events import Recording
from substrax._analysis.domain.places import Module, Origin, Site
from substrax._analysis.finding import Finding, Related
from substrax._spec.codes import Code

type Recorder = Callable[[Module], Recording]
"""Gives the recording of another module, in which a call has led to a mistake."""


class Claim(NamedTuple):
    """A finding before it has its place. `sites` lead from the checked code to the mistake."""

    sites: tuple[Site, ...]
    problem: str
    fix: str
    cause: tuple[str, Origin] | None = None
    """Words that end where a place can follow, and that place."""
    related: tuple[Related, ...] = ()
    is_one_per_line: bool = True
    """Another claim on the same line is taken for the same mistake."""


type Claims = Callable[[Recording], Iterable[Claim]]


def findings(
    code: Code, claims: Claims, recording: Recording, recorder: Recorder
) -> Iterator[Finding]:
    """Each is reported once, at the innermost place in the checked file that leads to it."""
    reader, seen = recording.module, set[object]()
    for claim in claims(recording):
        own = [each for each in claim.sites if each.module.path == reader.path]
        last = claim.sites[-1]
        if not own:
            continue
        place = own[-1].start[:2] if claim.is_one_per_line else own[-1].start
        if place in seen or last.start in seen:
            continue
        if last is not own[-1]:
            there = claims(recorder(last.module))
            if any(each.sites[-1].start == last.start for each in there):
                continue  # It is wrong whoever calls it, and is reported in its own file.
        seen.add(place)
        if code is Code.MODULE_STATE:  # It lies in a class, however many calls make one.
            seen.add(last.start)
        yield _finding(code, claim, own[-1])


def _finding(code: Code, claim: Claim, site: Site) -> Finding:
    message, related, last = claim.problem, list(claim.related), claim.sites[-1]
    if last is not site:
        related.append(Related(last.module.path, last.span.line, message))
        message = f"{message} ({last.origin('').place(site.module)})"
    if claim.cause:
        words, origin = claim.cause
        message = f"{message}: {words} {origin.place(site.module)}"
        said = f"{words[0].upper()}{words[1:]} here"
        related.append(Related(origin.module.path, origin.line, said))
    lines = tuple(site.lines)
    return Finding(
        site.module.path, site.span, code.value, message, claim.fix, lines, tuple(related)
    )
