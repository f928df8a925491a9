"""A project's own functions, as values."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from substrax._analysis.annotations import forms, promises
from substrax._analysis.annotations.declared import Declared
from substrax._analysis.domain import generics, identities, values
from substrax._analysis.domain.escaping import escape
from substrax._analysis.domain.places import Origin, Site
from substrax._analysis.domain.state import Cell
from substrax._analysis.domain.values import UNKNOWN, Type, Value
from substrax._analysis.interpreter.frame import Frame, Names, Program, frame_apart
from substrax._analysis.interpreter.scope import Scope
from substrax._analysis.libraries import table
from substrax._analysis.project import scopes
from substrax._analysis.project.scopes import FunctionNode
from substrax._analysis.project.source import Source, expression_of

_CACHING = frozenset(f"functools.{name}" for name in ("cache", "lru_cache", "cached_property"))


def is_a_checker(decorator: str) -> bool:
    """Whether it enforces annotations as the program runs."""
    return decorator in table.package_of(decorator).checkers


@dataclass(frozen=True, slots=True)
class Descriptor(values.Abstract):
    """A `property`, a `staticmethod` or a `classmethod`."""

    kind: str
    function: Value


@dataclass(frozen=True, eq=False)
class Function(values.Invocable):
    node: FunctionNode
    program: Program
    source: Source
    closure: Scope | None
    defaults: dict[str, Value]
    owner: Type | None = None
    members: Names | None = None
    """Those of its class, which its annotations can name."""
    converts: bool = False
    """Its arguments are converted to fit its annotations."""
    wrapped: "Function | None" = None
    """The one that `functools.wraps` has it stand for."""
    home: Scope | None = None
    """The variables among which it is defined, which may be those of a script."""

    @property
    def name(self) -> str:
        return getattr(self.node, "name", "lambda")

    @property
    def title(self) -> str:
        if self.wrapped:
            return self.wrapped.title
        is_special = self.owner and self.name in ("__init__", "__post_init__", "__call__")
        return self.owner.name if self.owner and is_special else self.name

    @cached_property
    def body(self) -> list[ast.stmt]:
        return scopes.body_of(self.node)

    @cached_property
    def parameters(self) -> list[ast.arg]:
        return scopes.parameters_of(self.node)

    @cached_property
    def annotations(self) -> dict[str, Value]:
        """The annotations that are written, by parameter and under "return"."""
        written = {each.arg: each.annotation for each in self.parameters}
        written["return"] = getattr(self.node, "returns", None)
        frame = frame_apart(self.program, self.source, self.closure)
        frame.namespace, frame.owner, frame.function = self.members, self.owner, self
        with self.program.state.lasting():
            for generic in (getattr(self.owner, "node", None), self.node):
                bind_type_parameters(frame, generic)
            return {name: declaration(frame, node) for name, node in written.items() if node}

    @cached_property
    def decorators(self) -> frozenset[str]:
        """The qualified names of those that are a library's, with or without arguments."""
        frame = frame_apart(self.program, self.source, self.closure)
        written: list[ast.expr] = getattr(self.node, "decorator_list", [])
        found = (frame.evaluate(e.func if isinstance(e, ast.Call) else e) for e in written)
        return frozenset(each.name for each in found if isinstance(each, values.Name))

    def site_of_annotation(self, name: str) -> Site:
        written = next(each for each in self.parameters if each.arg == name)
        return frame_apart(self.program, self.source, None).site(written)

    @cached_property
    def returns_at_once(self) -> bool:
        is_async = isinstance(self.node, ast.AsyncFunctionDef)
        return not is_async and not scopes.usage_of(self.node).is_generator

    @property
    def is_plain(self) -> bool:
        return True

    @property
    def syntax(self) -> ast.AST:
        return self.node

    @property
    def is_made_anew(self) -> bool:
        return self.owner is None or self.members is None

    @property
    def is_cached(self) -> bool:
        """Whether a later call gives the very result of the first."""
        return bool(getattr(self.node, "decorator_list", None) and self.decorators & _CACHING)

    def captured(self) -> Sequence[Value]:
        names = sorted(scopes.usage_of(self.node).names - {e.arg for e in self.parameters})
        found = ((name, self.home and self.home.holder(name)) for name in names)
        return [*self.defaults.values(), *(scope.slots[name] for name, scope in found if scope)]

    def parameter_names(self) -> Sequence[str] | None:
        if self.wrapped:
            return self.wrapped.parameter_names()
        return None if self.node.args.vararg else self.positional

    def signature(self) -> Sequence[values.Parameter] | None:
        written = self.node.args
        if self.wrapped or written.vararg or written.kwarg:
            return None
        return [
            values.Parameter(
                each.arg,
                Origin(f'"{each.arg}"', self.source, each.lineno),
                self.annotations.get(each.arg),
                self.defaults.get(each.arg),
                is_positional=each in written.posonlyargs,
            )
            for each in self.parameters
        ]

    def accepts(self, place: int | str) -> bool | None:
        if self.wrapped:
            return self.wrapped.accepts(place)
        if isinstance(place, int):
            return bool(self.node.args.vararg) or -len(self.positional) <= place < len(
                self.positional
            )
        return bool(self.node.args.kwarg) or any(each.arg == place for each in self.parameters)

    @cached_property
    def positional(self) -> Sequence[str]:
        return [each.arg for each in (*self.node.args.posonlyargs, *self.node.args.args)]

    def reaches(self) -> Sequence[Value]:
        names = scopes.usage_of(self.node).names if self.closure else ()
        held = [scope.slots[name] for name, scope in self._holders(names)]
        return [each for each in held if isinstance(each, values.Container | values.Invocable)]

    def ignores(self, parameter: str) -> bool:
        names = {e.id for each in self.body for e in ast.walk(each) if isinstance(e, ast.Name)}
        is_own = not self.wrapped and parameter in self.positional
        return is_own and names.isdisjoint((parameter, "locals", "vars", "eval", "exec", "super"))

    def converting(self) -> "Function":
        return replace(self, converts=True)

    def rebinds(self) -> Sequence[tuple[Cell, str]]:
        names = scopes.usage_of(self.node).outer if self.closure else ()
        return [(scope, name) for name, scope in self._holders(names)]

    def _holders(self, names: frozenset[str] | tuple[()]) -> list[tuple[str, Scope]]:
        found = ((name, self.closure and self.closure.holder(name)) for name in sorted(names))
        return [(name, scope) for name, scope in found if scope]


@dataclass(frozen=True, slots=True)
class Unfollowed(values.Abstract):
    """A method that a subclass may replace, so that only its annotations hold."""

    function: Function


def annotation(frame: Frame, node: ast.expr) -> Value:
    """An annotation as a value."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        inner = expression_of(node.value)
        if inner is None:
            return UNKNOWN
        for part in ast.walk(inner):
            ast.copy_location(part, node)
        node = inner
    return frame.evaluate(node)


def declaration(frame: Frame, node: ast.expr) -> Value:
    """The annotation of a parameter, a result, a field or a variable."""
    value = annotation(frame, node)
    if not isinstance(value, Declared | generics.Generic) or _is_enforced(frame):
        return value
    marked = promises.unenforced(value, frame.site(node))
    frame.state.has_declared |= marked is not value
    return marked


def _is_enforced(frame: Frame) -> bool:
    """Whether a type checker runs with the program, on the function or on its class."""
    own = frame.function.decorators if isinstance(frame.function, Function) else frozenset[str]()
    is_validated = getattr(frame.function, "converts", False)
    return (
        is_validated or any(map(is_a_checker, own)) or bool(frame.owner and frame.owner.is_checked)
    )


def bind_type_parameters(frame: Frame, definition: ast.AST | None) -> None:
    """Binds its type parameters, in a frame that is made to read annotations."""
    written: list[ast.TypeVar | ast.ParamSpec] = getattr(definition, "type_params", [])
    for each in written:
        bound = each.bound if isinstance(each, ast.TypeVar) else None
        frame.set(each.name, forms.type_variable(annotation(frame, bound)) if bound else UNKNOWN)


def enclosing_scope(frame: Frame) -> Scope | None:
    """What a function defined here closes over: never a class's or a module's names."""
    scope = frame.scope.parent if frame.namespace and frame.scope.body else frame.scope
    if scope is not None:
        scope.capture()
    return scope


def define(frame: Frame, node: FunctionNode) -> Function:
    given = node.args
    positional = zip(
        reversed([*given.posonlyargs, *given.args]), reversed(given.defaults), strict=False
    )
    defaults: dict[str, Value] = {}
    for each, default in (*positional, *zip(given.kwonlyargs, given.kw_defaults, strict=True)):
        if default is not None:
            origin = frame.origin(f'"{each.arg}"', default)
            defaults[each.arg] = identities.as_setting(frame.evaluate(default), origin)
    # A default that is changed stays changed for the next call.
    escape(
        frame.state, [e for e in defaults.values() if isinstance(e, values.Dict) or _is_empty(e)]
    )
    members = frame.namespace if frame.owner else None
    closure = enclosing_scope(frame)
    known = (closure, defaults, frame.owner, members)
    return Function(node, frame.program, frame.source, *known, home=frame.scope)


def _is_empty(value: Value) -> bool:
    return isinstance(value, values.List) and not value.content.items
