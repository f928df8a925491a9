"""The check of one module: its own statements in order, and each definition by itself."""

import ast
from collections.abc import Callable, Iterable

from substrax._analysis.domain.events import Fault, Recording
from substrax._analysis.domain.hazards import (
    Alternatives,
    Compared,
    Differentiated,
)
from substrax._analysis.interpreter import attributes, calls, expressions, statements, variables
from substrax._analysis.interpreter.frame import Detail, Frame, Program, Semantics
from substrax._analysis.interpreter.resolver import Resolver
from substrax._analysis.project.source import Finder, Source
from substrax._analysis.versions import Versions

SEMANTICS = Semantics(expressions.evaluate, statements.execute, calls.invoke, attributes.read)


# They only tell how to judge the others.
_CIRCUMSTANCES = (Compared, Differentiated, Alternatives)


def record(
    source: Source,
    find: Finder,
    versions: Versions,
    *,
    detail: Detail = Detail.NONE,
    is_launched: bool = False,
    spared: Iterable[ast.stmt] = (),
    poll: Callable[[], None] = lambda: None,
) -> Recording:
    """Runs a module, and gives its events. The `spared` definitions are made, and not checked.

    If it `is_launched`, the calls of its own statements are left for the launch to follow.
    """
    program = Program(
        source, SEMANTICS, Recording(source, find), versions, detail, poll, shown=source
    )
    resolver = program.modules = Resolver(program, find)
    if not source.body:
        return program.recording
    program.checked_definitions.update(spared)
    frame = resolver.namespace(source).frame()
    frame.is_checking, frame.run.script, frame.scope.is_private = True, frame.scope, False
    frame.run.follows_calls = not is_launched
    for statement in source.body:
        poll()
        _check_and_sum_up(frame, statement)
    program.recording.events += frame.run.events
    return program.recording


def _check_and_sum_up(frame: Frame, statement: ast.stmt) -> None:
    recording = frame.program.recording
    counts = len(recording.events), len(frame.run.events)
    _check(frame, statement)
    events = (*recording.events[counts[0] :], *frame.run.events[counts[1] :])
    if all(isinstance(each.about, _CIRCUMSTANCES) for each in events):
        recording.quiet.add(statement)


def _check(frame: Frame, statement: ast.stmt) -> None:
    frame.run.renew_the_budget()
    try:
        frame.execute([statement])
    except Exception as error:
        # A fault of ours must not cost the user the other findings.
        variables.forget(frame, list(frame.scope.slots))
        frame.record(Fault(error), statement)
