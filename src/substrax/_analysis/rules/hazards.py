"""Which of the hazards that the interpreter met are reported, and where."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from substrax._analysis.domain.events import Event, Recording
from substrax._analysis.domain.hazards import Misuse
from substrax._analysis.domain.places import Origin, Site
from substrax._analysis.finding import Finding, Related
from substrax._analysis.rules.exemptions import unexcused
from substrax._analysis.rules.mismatches import Recorder
from substrax._spec.codes import Code


class Claim(NamedTuple):
    """A finding before it has its place. `sites` lead from the checked code to the mistake."""

    sites: tuple[Site, ...]
    problem: str
    fix: str
    cause: tuple[str, Origin] | None = None
    """Words that end where a place can follow, and that place."""


type Claims = Callable[[Recording], Iterable[Claim]]


def sure[T](recording: Recording, kind: type[T]) -> Iterator[Event[T]]:
    return (each for each in unexcused(recording, kind) if each.path.is_sure)


def misuses(code: Code, recording: Recording) -> Iterator[Claim]:
    for event in sure(recording, Misuse):
        if (misuse := event.about).code is code:
            origin = misuse.origin
            sites = event.sites[: None if misuse.depth is None else misuse.depth + 1]
            is_elsewhere = origin and (origin.module.path, origin.line) != sites[-1].start[:2]
            cause = (f"{origin.what} is", origin) if origin and is_elsewhere else None
            yield Claim(sites, misuse.problem, misuse.fix, cause)


def findings(
    code: Code, claims: Claims, recording: Recording, recorder: Recorder
) -> Iterator[Finding]:
    """Each is reported once, at the innermost place in the checked file that leads to it."""
    reader, seen = recording.module, set[object]()
    for claim in claims(recording):
        own = [each for each in claim.sites if each.module.path == reader.path]
        last = claim.sites[-1]
        if not own or {own[-1].start[:2], last.start} & seen:
            continue
        if last is not own[-1]:
            there = claims(recorder(last.module))
            if any(each.sites[-1].start == last.start for each in there):
                continue  # It is wrong whoever calls it, and is reported in its own file.
        seen.add(own[-1].start[:2])
        if code is Code.MODULE_STATE:  # It lies in a class, however many calls make one.
            seen.add(last.start)
        yield _finding(code, claim, own[-1])


def _finding(code: Code, claim: Claim, site: Site) -> Finding:
    message, related, last = claim.problem, list[Related](), claim.sites[-1]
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
