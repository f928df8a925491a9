"""A launch: a script is followed from its top as `__main__`, with all that it imports and calls."""

import ast
from collections.abc import Callable

from substrax._analysis.domain.events import Event, Fault, Recording
from substrax._analysis.domain.launches import Launch, Stopped
from substrax._analysis.domain.state import State
from substrax._analysis.interpreter import importing, merging, variables
from substrax._analysis.interpreter.checking import SEMANTICS
from substrax._analysis.interpreter.frame import (
    STEPS_PER_LAUNCH,
    STEPS_PER_PLAN,
    Detail,
    Frame,
    Program,
    Reached,
)
from substrax._analysis.interpreter.resolver import Resolver
from substrax._analysis.project.source import Finder, Source
from substrax._analysis.versions import Versions


def record(
    script: Source,
    find: Finder,
    versions: Versions,
    launch: Launch,
    *,
    shown: Source | None = None,
    detail: Detail = Detail.NONE,
    poll: Callable[[], None] = lambda: None,
) -> Recording:
    """Facts and operations are recorded of the `shown` module, or else of the whole project."""
    recording = Recording(script, find)
    program = Program(script, SEMANTICS, recording, versions, detail, poll, launch, shown)
    program.state = State(merging.join_all)
    resolver = program.modules = Resolver(program, find)
    frame = resolver.namespace(script).frame()
    frame.run.script = frame.scope
    frame.run.budget = STEPS_PER_PLAN if launch.is_whole else STEPS_PER_LAUNCH
    frame.run.renew_the_budget()
    importing.begin(frame, "__main__")
    _run(frame)
    recording.events += map(_as_reached, frame.run.events)
    return recording


def _run(frame: Frame) -> None:
    for statement in frame.source.body:
        frame.program.poll()
        try:
            if not frame.execute([statement]):
                (frame.run.stop or frame.at(statement)).record(Stopped())
                return
            if isinstance(statement, ast.ClassDef):
                importing.allow_for_hooks(frame)
        except Exception as error:
            variables.forget(frame, list(frame.scope.slots))
            frame.record(Fault(error), statement)
            return


def _as_reached(event: Event[object]) -> Event[object]:
    guards = tuple(each for each in event.path.guards if not isinstance(each.outcome, Reached))
    return event._replace(path=event.path._replace(guards=guards))
