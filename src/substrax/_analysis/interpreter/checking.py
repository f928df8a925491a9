"""The check of one module: its own statements in order, and each definition by itself."""

from substrax._analysis.domain.events import Fault, Recording
from substrax._analysis.interpreter import attributes, calls, expressions, statements, variables
from substrax._analysis.interpreter.frame import Program, Run, Semantics
from substrax._analysis.interpreter.namespaces import Resolver
from substrax._analysis.project.source import Finder, Source

_SEMANTICS = Semantics(expressions.evaluate, statements.execute, calls.invoke, attributes.read)


def record(source: Source, find: Finder, *, with_facts: bool = False) -> Recording:
    program = Program(source, _SEMANTICS, Recording(source), with_facts)
    resolver = program.modules = Resolver(program, find)
    if not source.body:
        return program.recording
    frame = resolver.namespace(source).frame(source.body[0], Run())
    frame.is_checking, frame.run.script, frame.scope.is_private = True, frame.scope, False
    for statement in source.body:
        frame.run.renew_the_budget()
        try:
            frame.execute([statement])
        except RecursionError:
            # Code that is nested deeper than Python's stack allows is left unchecked.
            variables.forget(frame, list(frame.scope.slots))
        except Exception as error:
            # A fault of ours must not cost the user the other findings.
            variables.forget(frame, list(frame.scope.slots))
            frame.note(Fault(error), statement)
    program.recording.events += frame.run.events
    return program.recording
