"""What a launch will need, and how far it was followed."""

from collections import Counter
from typing import NamedTuple

from substrax._analysis.domain import plans
from substrax._analysis.domain.events import Recording, Spent
from substrax._analysis.domain.launches import NotFollowed, Stopped, Unannotated
from substrax._analysis.domain.places import Origin
from substrax._analysis.domain.plans import Compiled, Read, Trained
from substrax._analysis.project.queries import is_installed


class Plan(NamedTuple):
    trained: list[Trained] | None
    """None if it is not known what is trained."""
    compiled: list[Compiled]
    stop: Origin | None
    """The statement that raises or exits. None if the script runs to its end."""
    gaps: list[Origin]
    """Where some of the project's code may run that was not followed, and why."""
    hint: Origin | None
    """The parameter whose annotation would give the most shapes that were lost."""


def _gaps(recording: Recording) -> list[Origin]:
    spent = (
        e.site.origin(f"the budget of {e.about.budget} was spent") for e in recording.of(Spent)
    )
    skipped = (
        e.site.origin(f'"{e.about.function}" {e.about.why}') for e in recording.of(NotFollowed)
    )
    return [e for e in dict.fromkeys([*spent, *skipped]) if not is_installed(e.module.path)]


def _hint(recording: Recording) -> Origin | None:
    lost = Counter[Origin | None](filter(None, recording.operations.values()))
    candidates = [each.about for each in recording.of(Unannotated) if each.about.reason in lost]
    best = max(candidates, key=lambda e: (lost[e.reason], e.is_a_models), default=None)
    return best.parameter if best else None


def plan_of(recording: Recording) -> Plan:
    stops = [each.site.origin("") for each in recording.of(Stopped)]
    gaps = _gaps(recording)
    trained = plans.trained([each.about for each in recording.of(Trained)])
    losses = [each.about for each in recording.of(Read)]
    trained = trained and [plans.with_the_unread(each, losses) for each in trained]
    compiled = dict.fromkeys(each.about for each in recording.of(Compiled))
    return Plan(
        trained,
        list(compiled),
        next(iter(stops), None),
        gaps,
        _hint(recording),
    )
