"""Which of the hazards that the interpreter met are claimed."""

from collections.abc import Iterator

from substrax._analysis.domain.events import Event, Recording
from substrax._analysis.domain.hazards import Misuse
from substrax._analysis.rules.exemptions import unexcused
from substrax._analysis.rules.placing import Claim
from substrax._spec.codes import Code


def sure[T](recording: Recording, kind: type[T]) -> Iterator[Event[T]]:
    return (each for each in unexcused(recording, kind) if each.path.is_sure)


def misuses(code: Code, recording: Recording) -> Iterator[Claim]:
    for event in unexcused(recording, Misuse):
        if (misuse := event.about).code is code and (misuse.place or event.path.is_sure):
            origin = misuse.origin
            sites = (
                misuse.place or event.sites[: None if misuse.depth is None else misuse.depth + 1]
            )
            is_elsewhere = origin and (origin.module.path, origin.line) != sites[-1].start[:2]
            cause = (f"{origin.what} is", origin) if origin and is_elsewhere else None
            yield Claim(sites, misuse.problem, misuse.fix, cause)
