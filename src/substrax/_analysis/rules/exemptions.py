"""Every case in which the code does what a rule looks for, and nothing is reported.

Each speaks of the event alone, and never of what else stands nearby. `typecheck_cases/exemptions`
has for each a case that it keeps quiet, and a twin that is reported.
"""

from collections.abc import Callable
from typing import Any

from substrax._analysis.domain import streams
from substrax._analysis.domain.events import Event, Recording
from substrax._analysis.domain.hazards import (
    Alternatives,
    BakedIn,
    Compared,
    Differentiated,
    Dropped,
    ReducedWhole,
    SilentMisuse,
)
from substrax._analysis.domain.mismatch import Mismatch
from substrax._analysis.domain.numerics import NanGradient, PastTheAxis, TooNarrow, ZeroGradient
from substrax._analysis.domain.paths import Flow, parting
from substrax._analysis.domain.streams import Folded, Reused, Shared, Use
from substrax._analysis.domain.transforming import Recompiled
from substrax._analysis.project import counting, surroundings
from substrax._analysis.project.source import Source

_SHUFFLES = ("permutation", "choice")


def in_a_test(event: Event[object], _: Recording) -> bool:
    """A test wants example data and calls that run, so harm that raises nothing is none there."""
    return event.is_in_a_test


def names_behind_a_flag(event: Event[Mismatch], _: Recording) -> bool:
    """Two named sizes meet under a condition, which may be set only where they are equal."""
    return event.path.is_behind_a_flag and event.about.is_about_names


def one_shuffle(event: Event[Reused], _: Recording) -> bool:
    """One key puts several arrays in the same order."""
    first, second = event.about.first, event.about.second
    if first.operation != second.operation or first.operation not in _SHUFFLES:
        return False
    loop = streams.loop_between(first, second)
    flow = loop.flow_at(second.sites[loop.depth], second.variable) if loop else Flow.VARIES
    return Flow.VARIES in flow and streams.parted(first, second) == (first, second)


def common_noise(event: Event[Reused], recording: Recording) -> bool:
    """One function is run on other inputs under the same noise, as to compare or evaluate them.

    That is not so where it takes a gradient, or where a loop goes on computing from its result.
    """
    first, second = event.about.first, event.about.second
    loop = streams.loop_between(first, second)
    if loop and loop.is_over_settings:
        return True
    if first.site != second.site or first.signature != second.signature:
        return False
    depth = loop.depth if loop else parting(first.sites, second.sites)
    if loop is None:
        return any(each.arrays > 1 for each in second.path.calls[depth : depth + 1])
    flow = loop.flow_at(second.sites[depth], streams.parted(first, second)[1].variable)
    if len(second.path.calls) <= depth or Flow.CARRIES in flow:
        return False
    return Flow.VARIES in flow and not _is_a_step_of_training(second, depth, recording)


def _is_a_step_of_training(draw: Use, depth: int, recording: Recording) -> bool:
    """Whether the call that draws takes one gradient. A whole run takes many, in a loop."""
    turns = tuple(each for each in draw.turns if each[0].depth <= depth)
    return any(
        each.calls[: depth + 1] == draw.path.calls[: depth + 1]
        and each.about.turns == turns
        and not any(trace.repeats and trace.stages for trace in each.about.traces)
        for each in recording.of(Differentiated)
    )


def thrown_away(event: Event[Reused], _: Recording) -> bool:
    """A loop drops what each turn computes from the draw, as one that only takes its time does."""
    loop = streams.loop_between(event.about.first, event.about.second)
    draw = event.about.second
    if loop is None or any(not trace.is_abstract for trace in draw.traces):
        return False
    return Flow.IS_KEPT not in loop.flow_at(draw.sites[loop.depth], None)


def equal_and_compared(event: Event[Reused], recording: Recording) -> bool:
    """One draw is made twice, and what comes of the two is compared."""
    first, second = event.about.first, event.about.second
    is_same = (first.operation, first.signature) == (second.operation, second.signature)
    born = (each.about.born for each in recording.of(Compared))
    return is_same and any(first.time < a < second.time < b for a, b in born)


def cases_of_a_choice(event: Event[Reused], recording: Recording) -> bool:
    """The draws are in two arguments of `where`, which keeps one of them for each element."""
    first, second = event.about.first.sites, event.about.second.sites
    depth = parting(first, second)
    for choice in recording.of(Alternatives):
        holders = [
            [case.holds(sites[min(depth, len(sites) - 1)]) for case in choice.about.cases]
            for sites in (first, second)
        ]
        if all(map(any, holders)) and holders[0] != holders[1]:
            return True
    return False


def _is_unread(draw: Use) -> bool:
    module = draw.site.module
    return isinstance(module, Source) and surroundings.is_unread(module, draw.site.span)


def never_read(event: Event[Reused], recording: Recording) -> bool:
    """The numbers of one draw go nowhere: they are overwritten, or only their shape is used."""
    if _is_unread(event.about.second):
        return True
    # An event names only the last draw before it, which may itself have repeated another.
    before = {each.about.second: each.about.first for each in recording.of(Reused)}
    draw: Use | None = event.about.first
    while draw and _is_unread(draw):
        draw = before.get(draw)
    return draw is None


def index_that_is_tested(event: Event[PastTheAxis], recording: Recording) -> bool:
    """The code expects indices past the axis: it tests them, or reads them in a case of `where`."""
    cases = (case for each in recording.of(Alternatives) for case in each.about.cases)
    is_chosen = any(case.holds(event.site) for case in cases)
    return is_chosen or any(each.is_tested for each in event.about.sources)


def over_settings(event: Event[Recompiled], _: Recording) -> bool:
    """The turns try out what the code lists, or what may be settings, and share nothing."""
    loop = event.about.loop
    if loop and loop.is_over_settings:
        return True
    is_needless = event.about.is_needless and not (loop and counting.is_over_keywords(loop.node))
    return not (is_needless or event.about.is_fed_back)


def once_per_run(event: Event[Recompiled], recording: Recording) -> bool:
    """Each turn starts afresh and holds a loop of its own, beside which compiling costs little."""
    loop, turns = event.about.loop, event.about.turns
    if loop and event.about.is_fed_back:
        return False
    count = [each[0] for each in turns].index(loop) + 1 if loop else 0
    first = event.sites[loop.depth if loop else 0]
    steps = (
        each.about
        for each in recording.of(Differentiated)
        if (each.about.turns[:count] == turns[:count] if loop else each.sites[0] == first)
    )
    return len(turns) > count or any(
        len(each.turns) > count
        or any(e.repeats and e.stages and not e.is_compiled for e in each.traces)
        for each in steps
    )


def traced_by_a_caller(event: Event[Recompiled], recording: Recording) -> bool:
    """The loop is in a function that some call runs under a transform, which compiles it whole."""
    return event.sites[0].body in recording.traced_bodies


def derivative_of_one_operation(event: Event[ZeroGradient], _: Recording) -> bool:
    """The code asks for the derivative of rounding or the like itself, which is no loss."""
    return event.about.is_one_operation


EXEMPTIONS: dict[Callable[[Any, Recording], bool], tuple[type, ...]] = {
    in_a_test: (
        Reused,
        Shared,
        Folded,
        Dropped,
        BakedIn,
        ReducedWhole,
        ZeroGradient,
        NanGradient,
        PastTheAxis,
        TooNarrow,
        SilentMisuse,
    ),
    names_behind_a_flag: (Mismatch,),
    never_read: (Reused,),
    index_that_is_tested: (PastTheAxis,),
    derivative_of_one_operation: (ZeroGradient,),
    **dict.fromkeys((over_settings, once_per_run, traced_by_a_caller), (Recompiled,)),
    **dict.fromkeys(
        (one_shuffle, common_noise, thrown_away, equal_and_compared, cases_of_a_choice), (Reused,)
    ),
}
"""Each, with the kinds of event that it is for."""


def unexcused[T](recording: Recording, kind: type[T]) -> list[Event[T]]:
    def is_excused(event: Event[T]) -> bool:
        tests = (test for test, kinds in EXEMPTIONS.items() if isinstance(event.about, kinds))
        return any(test(event, recording) for test in tests)

    return [each for each in recording.of(kind) if not is_excused(each)]
