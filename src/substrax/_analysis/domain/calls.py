"""A call's arguments, and the one protocol by which a library's row reaches the interpreter."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import NoReturn, Protocol

from substrax._analysis.domain.dims import Variadic
from substrax._analysis.domain.hazards import Update
from substrax._analysis.domain.paths import Path, Turn
from substrax._analysis.domain.places import Module, Origin, Site
from substrax._analysis.domain.state import State
from substrax._analysis.domain.traces import Trace
from substrax._analysis.domain.values import Invocable, Value
from substrax._analysis.versions import Versions

UNKNOWN_KEYWORDS = "**"


class Host(Protocol):
    """The code that makes a call."""

    @property
    def state(self) -> State: ...
    @property
    def versions(self) -> Versions: ...
    @property
    def libraries(self) -> frozenset[str]:
        """The listed packages that the checked code, or any that it has led to, imports."""
        ...

    @property
    def traces(self) -> Sequence[Trace]:
        """The transforms that it runs under, the innermost last."""
        ...

    @property
    def contexts(self) -> Sequence[object]:
        """What libraries have put in force around it, such as Linen's variables."""
        ...

    @property
    def sites(self) -> tuple[Site, ...]:
        """The calls that led to it, and last its own."""
        ...

    @property
    def path(self) -> Path: ...
    @property
    def turns(self) -> tuple[Turn, ...]:
        """The loops that it is in, and the turn of each."""
        ...

    @property
    def is_whole_program(self) -> bool:
        """It was reached from a module's own statements, so nothing unseen is around it."""
        ...

    @property
    def outside_imports(self) -> frozenset[str]:
        """The top packages that a launch has imported, other than the project's own."""
        ...

    def defined_in(self, path: str, name: str) -> Value | None:
        """Runs a file of Python in a launch, and gives one of its names. None with no such file."""

    def stop(self) -> NoReturn:
        """The program ends here."""
        ...

    def invoke(self, function: Value, call: "Call") -> Value: ...
    def attribute(self, owner: Value, name: str) -> Value: ...
    def module(self, name: str) -> Module | None:
        """One of the project's own."""
        ...

    def tracing(self, trace: Trace) -> AbstractContextManager[None]: ...
    def inside(self, context: object) -> AbstractContextManager[None]: ...
    def repeating(self) -> AbstractContextManager[Callable[[], None]]:
        """A loop, with a function to call at the start of each turn."""
        ...

    def enter(self, context: object) -> None:
        """Put a context in force to the end of the `with` statement, or of the run."""

    def record(self, about: object) -> None:
        """Note an event at this place, for the rules."""

    def deferred(self, about: object) -> Callable[[], None]:
        """A function that records an event as it would be recorded here and now."""
        ...


@dataclass(frozen=True, slots=True)
class Call:
    """A variadic stands for `*args` of unknown length, and `UNKNOWN_KEYWORDS` for `**kwargs`."""

    arguments: Sequence[Value]
    keywords: Mapping[str, Value]
    origin: Origin
    host: Host

    @property
    def everything(self) -> tuple[Value, ...]:
        return (*self.arguments, *self.keywords.values())

    @property
    def is_open(self) -> bool:
        """Whether there may be more arguments than we know of."""
        return UNKNOWN_KEYWORDS in self.keywords or Variadic in map(type, self.arguments)

    def at(self, place: int | str) -> Value:
        return self.arguments[place] if isinstance(place, int) else self.keywords[place]

    def given(self, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> "Call":
        return Call(arguments, keywords, self.origin, self.host)

    def after(self, *first: Value) -> "Call":
        return self.given((*first, *self.arguments), self.keywords)

    def to(self, function: Value) -> Value:
        return self.host.invoke(function, self)

    def context[T](self, kind: type[T]) -> T | None:
        return next((each for each in reversed(self.host.contexts) if isinstance(each, kind)), None)

    def of(self, function: Value, *arguments: Value) -> Value:
        """Another call from the same place."""
        return self.given(arguments, {}).to(function)


@dataclass(frozen=True, slots=True, eq=False)
class Operation(Invocable):
    """A function that a library has made, whose effect is a rule. None is an unknown result."""

    run: Callable[[Call], Value | None]
    holds: Sequence[Value] = ()
    """The functions and arguments that it wraps."""
    attributes: Mapping[str, Value] = field(default_factory=dict[str, Value])
    binds: bool = False
    """In a class it is a method, as a function is."""
    parameters: Sequence[str] | None = None
    fewest_arguments: int = 0
    """How many it needs by position, whatever defaults the function inside it has."""
    is_compiled: bool = False
    """Its function is traced, whatever it is called with."""
    wrapped: Value | None = None
    """The function of a bound method or a partial call."""
    update: Update | None = None
    """It changes nothing, so a call of it is there only for its result."""
    is_closure: bool = False
    """It is equal only to itself, as what `functools.partial` and jax's transforms make is."""
    refuses_keywords: Origin | None = None
    """What has made it take arguments only by position."""

    @property
    def is_made_anew(self) -> bool:
        return self.is_closure

    def captured(self) -> Sequence[Value]:
        return self.holds

    def parameter_names(self) -> Sequence[str] | None:
        return self.parameters

    def reaches(self) -> Sequence[Value]:
        return self.holds
