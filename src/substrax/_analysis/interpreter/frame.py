"""Where the interpreter is: in which check, which run, which function and at which syntax."""

import ast
from collections.abc import Callable, Generator, Hashable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from enum import IntEnum
from functools import partial
from typing import Any, NamedTuple, NoReturn, Protocol

from substrax._analysis.annotations.declared import Bindings
from substrax._analysis.domain import joins
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.events import Assigned, Event, Recording, Spent
from substrax._analysis.domain.hazards import Misuse
from substrax._analysis.domain.launches import Launch, Unannotated
from substrax._analysis.domain.mismatch import Mismatch
from substrax._analysis.domain.paths import Flow, Guard, Path, Repetition, Turn
from substrax._analysis.domain.places import Origin, Site
from substrax._analysis.domain.quiet import Quiet
from substrax._analysis.domain.sizes import Kind
from substrax._analysis.domain.state import Cell, Mark, Outcome, State, Writes
from substrax._analysis.domain.traces import Trace
from substrax._analysis.domain.values import UNKNOWN, Type, Value
from substrax._analysis.finding import Span
from substrax._analysis.interpreter.scope import Scope
from substrax._analysis.project.queries import is_installed
from substrax._analysis.project.source import Source
from substrax._analysis.versions import Versions
from substrax._spec.codes import Code

type Syntax = ast.expr | ast.stmt | ast.arg

STEPS_PER_FUNCTION = 10_000
"""Statements that the check of one function may run in the calls and loops that it follows."""
STEPS_PER_STATEMENT = 300
"""What each of its own statements may run all the same, so that one cannot starve the rest."""
STEPS_PER_LAUNCH, STEPS_PER_PLAN = 10_000, 200_000
"""Statements that a whole launch may run, in a check and for a plan."""

_RAISED = (Code.RUNTIME_ERROR, Code.CONFIG_VALUE)


class Detail(IntEnum):
    """Of which places facts are recorded."""

    NONE = 0
    ASSIGNMENTS = 1
    USES = 2


class Reached:
    """The outcome of a guard that a launch is sure to pass, as in some turn of a loop."""


class Catching:
    """A context in which a handler may catch what is raised."""


class Unreachable(Exception):
    """A call that never returns."""


class Semantics(NamedTuple):
    """The four functions that call each other, and so are reached through here."""

    evaluate: Callable[["Frame", ast.expr], Value]
    execute: Callable[["Frame", Sequence[ast.stmt]], bool]
    invoke: Callable[["Place", Value, Call], Value]
    attribute: Callable[["Place", Value, str], Value]


class Names(Protocol):
    """A module's or a class's names, each worked out when it is first needed."""

    @property
    def bindings(self) -> Mapping[str, Sequence[ast.stmt]]: ...
    def get(self, name: str) -> Value: ...
    def is_ready(self, name: str) -> bool: ...
    def binding(self, name: str) -> ast.stmt | None: ...


class Modules(Protocol):
    """The names of all modules."""

    def global_name(self, source: Source, name: str) -> Value | None: ...
    def attribute(self, module: str, name: str) -> Value | None: ...
    def source(self, name: str) -> Source | None: ...
    def definition(self, qualified: str) -> Value | None: ...
    def run_file(self, here: "Place", path: str) -> Source | None: ...
    def classes_in(self, source: Source) -> Sequence[Value]: ...
    def top_level(self, source: Source) -> "Frame": ...
    @property
    def sources(self) -> Iterable[Source]: ...


@dataclass(eq=False)
class Program:
    """What all the runs share that check one module."""

    checked: Source
    semantics: Semantics
    recording: Recording
    versions: Versions
    detail: Detail
    poll: Callable[[], None]
    """It may raise, to end work that is no longer wanted."""
    launch: Launch | None = None
    shown: Source | None = None
    """The module of which facts are recorded. None is all of the project's."""
    launched: dict[Source, Scope] = field(default_factory=dict[Source, Scope])
    """The variables of each module whose top level a launch has run."""
    traced_counters: set[str] = field(default_factory=set[str])
    """Variables and attributes that traced code adds to. jax traces less often than we do."""
    handed_classes: set[Type] = field(default_factory=set[Type])
    """Those with an instance on which code that is not followed may have set attributes."""
    modules: Modules = field(init=False)
    libraries: frozenset[str] = frozenset()
    outside_imports: frozenset[str] = frozenset()
    state: State = field(default_factory=lambda: State(joins.join_all))
    checked_definitions: set[ast.AST] = field(default_factory=set[ast.AST])

    def new_run(self) -> "Run":
        return Run(contexts=[self.launch] if self.launch else [])

    def shows(self, source: Source) -> bool:
        return source.path == self.shown.path if self.shown else not is_installed(source.path)


@dataclass(eq=False, slots=True)
class Run:
    """The check of one function or top-level statement, with the calls that it follows."""

    events: list[Event[object]] = field(default_factory=list[Event[object]])
    script: Scope | None = None
    """The checked module's variables, while its own statements are being run."""
    budget: int = STEPS_PER_FUNCTION
    steps_left: int = STEPS_PER_FUNCTION
    has_run_out: bool = False
    follows_calls: bool = True
    general_turns: int = 0
    traces: list[Trace] = field(default_factory=list[Trace])
    contexts: list[object] = field(default_factory=list[object])
    turns: list[Turn] = field(default_factory=list[Turn])
    running: list[tuple[object, object]] = field(default_factory=list[tuple[object, object]])
    memo: dict[Hashable, tuple[Value, object]] = field(
        default_factory=dict[Hashable, tuple[Value, object]]
    )
    """What calls gave, each with the context whose `id` is in its key, to keep that alive."""
    effects: int = 0
    """Counts the events, which a call that is answered from the memo would not repeat."""
    stop: "Place | None" = None
    """The statement that has just raised or exited."""

    def renew_the_budget(self) -> None:
        self.steps_left, self.has_run_out = self.budget, False

    @property
    def quiet(self) -> list[Quiet]:
        return [each for each in self.contexts if isinstance(each, Quiet)]

    def add(self, event: Event[object] | None) -> None:
        self.effects += event is None or not isinstance(event.about, Assigned | Unannotated)
        if event:
            self.events.append(event)

    def innermost[T](self, kind: type[T]) -> T | None:
        return next((each for each in reversed(self.contexts) if isinstance(each, kind)), None)

    @contextmanager
    def inside(self, context: object) -> Generator[None]:
        """Puts a context in force. At its end so ends any that a library has entered since."""
        count = len(self.contexts)
        self.contexts.append(context)
        try:
            yield
        finally:
            del self.contexts[count:]

    @contextmanager
    def repeating_in_general(self) -> Generator[None]:
        """A turn that stands for any number of them."""
        self.general_turns += 1
        try:
            yield
        finally:
            self.general_turns -= 1

    @contextmanager
    def repeating(self, loop: Repetition) -> Generator[Callable[[], None]]:
        """A loop, with a function to call at the start of each turn."""
        turns, place = self.turns, len(self.turns)

        def next_turn() -> None:
            turns[place] = loop, turns[place][1] + 1

        turns.append((loop, 0))
        try:
            yield next_turn
        finally:
            del turns[place:]


@dataclass(eq=False, slots=True)
class Loop:
    """A loop that is being run."""

    node: ast.stmt
    start: Mark
    turn: Mark
    count_a_turn: Callable[[], None]
    used_up: Writes = field(default_factory=dict[tuple[Cell, Hashable], Any])
    """The arrays that its first turn donates."""
    breaks: list[Outcome] = field(default_factory=list[Outcome])
    continues: list[Outcome] = field(default_factory=list[Outcome])


@dataclass(eq=False, slots=True)
class Frame:
    """One pass through the body of a function, a class or a module."""

    program: Program
    run: Run
    source: Source
    scope: Scope
    namespace: Names | None = None
    """The class or module whose body this is."""
    owner: Type | None = None
    """The class whose body or method this is."""
    function: Value | None = None
    is_checking: bool = False
    """Its code is being checked, and is not run only for its result."""
    path: Path = field(default_factory=Path)
    loops: list[Loop] = field(default_factory=list[Loop])
    start: Mark | None = None
    """Where a followed call began."""
    exits: list[Outcome] = field(default_factory=list[Outcome])
    returned: list[Value] = field(default_factory=list[Value])
    bindings: Bindings = field(default_factory=lambda: Bindings(Kind.ANY))
    last_checks: list[Callable[[], None]] = field(default_factory=list[Callable[[], None]])
    """What libraries have asked to run when it ends, if it is a constructor."""
    decided: list[tuple[ast.expr, bool]] = field(default_factory=list[tuple[ast.expr, bool]])
    """The tests of the `if` statements that it has just passed, and how each came out."""
    refusal: tuple[str, str, Origin | None] | None = None
    """The problem, the fix and the origin, if a guard has refused one of its arguments."""

    @property
    def state(self) -> State:
        return self.program.state

    @property
    def is_conditional(self) -> bool:
        """Whether a condition of its own code that cannot be decided lies on the way here."""
        guards = self.path.guards
        return bool(guards) and guards[-1].depth == len(self.path.calls)

    @property
    def is_certain(self) -> bool:
        """Whether no condition that cannot be decided lies anywhere on the way here."""
        return all(isinstance(each.outcome, Reached) for each in self.path.guards)

    def guard(self, outcome: Hashable = None, *, is_flag: bool = True) -> None:
        """What follows is run only under a condition that cannot be decided."""
        calls, guards = self.path
        self.path = Path(calls, (*guards, Guard(outcome or object(), len(calls), is_flag)))

    def evaluate(self, node: ast.expr) -> Value:
        return self.program.semantics.evaluate(self, node)

    def execute(self, body: Sequence[ast.stmt]) -> bool:
        """Whether the code goes on after it."""
        return self.program.semantics.execute(self, body)

    def set(self, name: str, value: Value) -> None:
        self.program.state.write(self.scope, name, value)

    def at(self, node: Syntax) -> "Place":
        return Place(self, node)

    def origin(self, what: str, node: Syntax) -> Origin:
        return Origin(what, self.source, node.lineno)

    def call_at(self, node: Syntax, what: str, *arguments: Value) -> Call:
        return Call(arguments, {}, Origin(what, self.source, node.lineno), Place(self, node))

    def site(self, node: Syntax, within: Syntax | None = None) -> Site:
        around = within or node
        span = Span(node.lineno, node.col_offset, node.end_lineno or 0, node.end_col_offset or 0)
        lines = range(around.lineno, (around.end_lineno or around.lineno) + 1)
        return Site(self.source, span, lines, getattr(self.function, "node", None))

    def has_steps_left(self, node: Syntax) -> bool:
        if self.run.steps_left <= 0 and not self.run.has_run_out:
            self.run.has_run_out = True
            self.record(Spent(f"{self.run.budget:,} statements"), node)
        return self.run.steps_left > 0

    def event(
        self, about: object, node: Syntax, within: Syntax | None = None
    ) -> Event[object] | None:
        """None if the run is quiet about it."""
        quiet = self.run.quiet
        if any(each.hides(about) for each in quiet):
            return None
        is_raised = isinstance(about, Misuse) and about.code in _RAISED
        if is_raised and self.run.innermost(Catching) is not None:
            return None
        return Event(about, self.site(node, within), self.path, Quiet.IN_A_TEST in quiet)

    def record(self, about: object, node: Syntax, within: Syntax | None = None) -> None:
        """`within` is the call or statement around the node, on whose lines a comment counts."""
        self.run.add(self.event(about, node, within))


class Place:
    """One piece of syntax in a frame. It is the `Host` of each call that is made there."""

    __slots__ = ("frame", "node", "program", "run", "state")

    def __init__(self, frame: Frame, node: Syntax) -> None:
        self.frame, self.node = frame, node
        self.program, self.run, self.state = frame.program, frame.run, frame.program.state

    @property
    def versions(self) -> Versions:
        return self.program.versions

    @property
    def libraries(self) -> frozenset[str]:
        return self.program.libraries

    @property
    def traces(self) -> Sequence[Trace]:
        return self.run.traces

    @property
    def contexts(self) -> Sequence[object]:
        return self.run.contexts

    @property
    def path(self) -> Path:
        return self.frame.path

    @property
    def sites(self) -> tuple[Site, ...]:
        return (*(each.site for each in self.path.calls), self.frame.site(self.node))

    @property
    def turns(self) -> tuple[Turn, ...]:
        return tuple(self.run.turns)

    @property
    def is_whole_program(self) -> bool:
        return self.run.script is not None

    @property
    def outside_imports(self) -> frozenset[str]:
        return self.program.outside_imports

    def defined_in(self, path: str, name: str) -> Value | None:
        source = self.program.modules.run_file(self, path)
        return (self.program.modules.global_name(source, name) or UNKNOWN) if source else None

    def stop(self) -> NoReturn:
        self.run.stop = self
        raise Unreachable

    def origin(self, what: str) -> Origin:
        return self.frame.origin(what, self.node)

    def call(self, what: str, *arguments: Value) -> Call:
        return Call(arguments, {}, self.origin(what), self)

    def invoke(self, function: Value, call: Call) -> Value:
        return self.program.semantics.invoke(self, function, call)

    def module(self, name: str) -> Source | None:
        return self.program.modules.source(name)

    def attribute(self, owner: Value, name: str) -> Value:
        return self.program.semantics.attribute(self, owner, name)

    @contextmanager
    def tracing(self, trace: Trace) -> Generator[None]:
        self.run.traces.append(trace)
        try:
            yield
        finally:
            self.run.traces.pop()

    def inside(self, context: object) -> AbstractContextManager[None]:
        return self.run.inside(context)

    def enter(self, context: object) -> None:
        self.run.contexts.append(context)

    def repeating(self) -> AbstractContextManager[Callable[[], None]]:
        return self.run.repeating(
            Repetition(len(self.path.calls), False, lambda _, __: Flow.CARRIES)
        )

    def record(self, about: object) -> None:
        if isinstance(about, Mismatch):
            self.frame.record(about, culprit(self.node, about), self.node)
        else:
            self.frame.record(about, self.node)

    def deferred(self, about: object) -> Callable[[], None]:
        return partial(self.run.add, self.frame.event(about, self.node))


def frame_apart(program: Program, source: Source, scope: Scope | None) -> Frame:
    """A frame in a run of its own, for code that is run only for its value."""
    return Frame(program, program.new_run(), source, Scope(scope, ()))


def culprit(node: Syntax, mismatch: Mismatch) -> Syntax:
    """The argument that a mismatch is about, if it is about one."""
    if not isinstance(node, ast.Call) or mismatch.argument is None:
        return node
    given: dict[int | str | None, ast.expr] = {each.arg: each.value for each in node.keywords}
    if not any(isinstance(each, ast.Starred) for each in node.args):
        given |= dict(enumerate(node.args))
    return given.get(mismatch.argument, node)
