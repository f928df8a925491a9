"""A project's own functions: each is checked by itself, and followed from where it is called."""

from __future__ import annotations

import ast
from dataclasses import dataclass
from functools import cached_property

from substrax.mypy.shapes import dims, values
from substrax.mypy.shapes.annotations.declared import Bindings
from substrax.mypy.shapes.clash import Clash, Unsure, blaming
from substrax.mypy.shapes.dims import GAP
from substrax.mypy.shapes.flow import (
    annotated,
    calls,
    classes,
    expressions,
    instances,
    source,
    statements,
)
from substrax.mypy.shapes.flow.frame import Enclosing, Frame
from substrax.mypy.shapes.flow.source import FunctionNode
from substrax.mypy.shapes.sizes import Kind, Origin, Size
from substrax.mypy.shapes.values import Array, Call, Items, Name, Value

_DEEPEST = 6
_FUEL_PER_CALL = 600
_LONGEST_FOR_ITS_RESULT = 25
_WITHOUT_SELF = frozenset({"staticmethod", "classmethod", "__new__", "__init_subclass__"})


@dataclass(eq=False)
class Function(values.Object):
    node: FunctionNode
    home: Frame
    """Where it is defined."""
    converts: bool = False

    @property
    def name(self) -> str:
        return getattr(self.node, "name", "lambda")

    @property
    def owner(self) -> classes.Class | None:
        return self.home.namespace.owner if self.home.namespace else None

    @cached_property
    def body(self) -> list[ast.stmt]:
        body = self.node.body
        return body if isinstance(body, list) else [ast.copy_location(ast.Return(body), body)]

    @cached_property
    def locals(self) -> dict[str, int]:
        """The last line on which each is bound."""
        given = [*source.parameters_of(self.node), self.node.args.vararg, self.node.args.kwarg]
        bound = {name: each[-1].lineno for name, each in source.bindings_in(self.body).items()}
        return {each.arg: 0 for each in given if each} | bound

    @cached_property
    def annotations(self) -> dict[str, Value]:
        written = {each.arg: each.annotation for each in source.parameters_of(self.node)}
        written["return"] = getattr(self.node, "returns", None)
        return {name: annotated.read(self.home, node) for name, node in written.items()}

    @cached_property
    def defaults(self) -> dict[str, Value]:
        given = self.node.args
        positional = zip(
            reversed([*given.posonlyargs, *given.args]), reversed(given.defaults), strict=False
        )
        written = [*positional, *zip(given.kwonlyargs, given.kw_defaults, strict=True)]
        quiet = Frame(self.home.program, self.home.source, self.enclosing, depth=1)
        found = {each.arg: expressions.evaluate(quiet, node) for each, node in written if node}
        return {
            name: values.configured(each, quiet.origin(f'"{name}"', self.node))
            for name, each in found.items()
        }

    @property
    def enclosing(self) -> Enclosing | None:
        if self.home.namespace:
            return self.home.enclosing
        return Enclosing(self.home, self.node.lineno)

    @cached_property
    def returns_at_once(self) -> bool:
        is_async = isinstance(self.node, ast.AsyncFunctionDef)
        return not is_async and not self.home.source.mentions(self.node, "yield")

    @cached_property
    def may_return_sizes(self) -> bool:
        """Whether it is worth following for its result alone. Most calls are not."""
        if (self.node.end_lineno or 0) - (self.body[0].end_lineno or 0) > _LONGEST_FOR_ITS_RESULT:
            return False
        if getattr(self.node, "returns", None) is None:
            return True
        promise = annotated.result(self.home, self.annotations["return"], Origin("", "", 0))
        return isinstance(promise, Array | Items | instances.Instance) or promise == values.INT

    def frame(self, depth: int, doubt: int, bindings: Bindings) -> Frame:
        frame = Frame(self.home.program, self.home.source, self.enclosing, self, None, depth, doubt)
        frame.bindings = bindings
        return frame


def define(frame: Frame, node: FunctionNode) -> Value:
    function = Function(node, frame)
    written = getattr(node, "decorator_list", [])
    decorators = [expressions.evaluate(frame, each) for each in written]
    if frame.depth == 0 and Name("typing.no_type_check") not in decorators:
        _check_by_itself(frame, function, decorators)
    result: Value = function
    for decorator, place in zip(reversed(decorators), reversed(written), strict=True):
        if _is_validate_call(frame, place):
            function.converts = True
            continue
        try:
            result = calls.invoke(
                frame, decorator, calls.made(frame, node, "a decorator", [result])
            )
        except (Clash, Unsure):
            return None
    return result


def _is_validate_call(frame: Frame, decorator: ast.expr) -> bool:
    named = decorator.func if isinstance(decorator, ast.Call) else decorator
    return expressions.evaluate(frame, named) == Name("pydantic.validate_call")


def _check_by_itself(home: Frame, function: Function, decorators: list[Value]) -> None:
    # A closure may be called with the sizes of its surroundings only under some condition.
    doubt = 0 if function.enclosing is None else home.doubt + 1
    frame = function.frame(0, doubt, Bindings(Kind.ANY))
    frame.loops = home.loops
    frame.variables.update(any_arguments(function, frame.bindings))
    first = [*function.node.args.posonlyargs, *function.node.args.args][:1]
    marks = {function.name, *(d.name.rpartition(".")[2] for d in decorators if isinstance(d, Name))}
    if (
        function.owner
        and first
        and not marks & _WITHOUT_SELF
        and not isinstance(function.node, ast.Lambda)
    ):
        frame.variables.set(first[0].arg, instances.self_in(function.owner, function.name))
    statements.run(frame, function.body)
    home.findings += frame.findings


def any_arguments(function: Function, bindings: Bindings) -> dict[str, Value]:
    """Arguments that stand for all that the function's annotations allow."""
    return {
        each.arg: annotated.parameter(
            function.annotations[each.arg],
            each.arg,
            bindings,
            function.home.origin(f'"{each.arg}"', each),
        )
        for each in source.parameters_of(function.node)
    }


def _places(function: Function, given: Call) -> dict[str, int | str]:
    """The position or keyword from which each parameter is filled."""
    declared = function.node.args
    positional = [each.arg for each in (*declared.posonlyargs, *declared.args)]
    gap = dims.gap_in(given.arguments)
    count = len(given.arguments) if gap is None else gap
    if count > len(positional) and not declared.vararg:
        raise Unsure
    named = {each.arg for each in (*declared.args, *declared.kwonlyargs)} & given.keywords.keys()
    return {**{name: name for name in named}, **dict(zip(positional, range(count), strict=False))}


def named_arguments(function: Function, given: Call) -> dict[str, Value]:
    return {name: given.at(place) for name, place in _places(function, given).items()}


def _arguments(function: Function, given: Call, bindings: Bindings) -> dict[str, Value]:
    places, arguments = _places(function, given), dict[str, Value]()
    is_open = "**" in given.keywords or GAP in given.arguments
    for name in (each.arg for each in source.parameters_of(function.node)):
        place = places.get(name)
        if place is None:
            arguments[name] = None if is_open else function.defaults.get(name)
            continue
        value, subject = given.at(place), f'Argument "{name}" of "{_title(function)}"'
        with blaming(place):
            annotated.check(
                function.annotations[name], value, bindings, subject, converts=function.converts
            )
        arguments[name] = (
            None if function.converts and not isinstance(value, values.Array) else value
        )
    return arguments


def _title(function: Function) -> str:
    is_special = function.owner and function.name in ("__init__", "__call__")
    return function.owner.node.name if function.owner and is_special else function.name


def call(caller: Frame, function: Function, given: Call) -> Value:
    bindings = Bindings(Kind.MEASURED)
    try:
        arguments = _arguments(function, given, bindings)
    except Unsure:
        calls.lose_track(given)
        return None
    result = None
    if _is_followed(caller, function, given):
        result = _follow(caller, function, given, arguments, bindings)
    else:
        calls.lose_track(given)
    promise = annotated.promised(function.annotations["return"], bindings, given.origin)
    # Numerical code says `-> float` of arrays too.
    is_trusted = function.returns_at_once and promise != values.REAL
    return annotated.narrowed(result, promise) if is_trusted else result


def _is_followed(caller: Frame, function: Function, given: Call) -> bool:
    program = caller.program
    if caller.depth == 0:
        program.reserve = max(program.fuel - _FUEL_PER_CALL, 0)
    if caller.depth >= _DEEPEST or program.fuel <= max(program.reserve, 0) * (caller.depth > 0):
        return False
    if not function.home.source.is_followed or not function.returns_at_once:
        return False
    receiver = given.arguments[0] if function.owner and given.arguments else None
    if isinstance(receiver, instances.Instance) and receiver.is_being_built:
        return function.name == "__init__" or function.may_return_sizes
    if not function.may_return_sizes and not any(map(_has_a_shape, given.everything)):
        return False
    return not isinstance(receiver, instances.Instance) or receiver.runs_its_own_methods()


def _has_a_shape(value: Value) -> bool:
    if isinstance(value, Items):
        return any(map(_has_a_shape, value.items))
    if isinstance(value, values.Entries):
        return any(map(_has_a_shape, value.entries.values()))
    if isinstance(value, instances.Instance):
        return value.is_exact and any(isinstance(each, Array) for each in value.attributes.values())
    return isinstance(value, Array) and any(isinstance(dim, Size) for dim in value.dims)


def _follow(
    caller: Frame, function: Function, given: Call, arguments: dict[str, Value], bindings: Bindings
) -> Value:
    frame = function.frame(caller.depth + 1, caller.doubt, bindings)
    for name, value in arguments.items():
        origin = Origin(f'"{name}"', frame.source.name, function.node.lineno)
        promise = annotated.promised(function.annotations[name], bindings, origin)
        frame.variables.set(name, annotated.narrowed(value, promise))
    declared = function.node.args
    if declared.vararg:
        count = len(declared.posonlyargs) + len(declared.args)
        rest = (GAP,) if GAP in given.arguments[:count] else given.arguments[count:]
        frame.variables.set(declared.vararg.arg, Items(tuple(rest)))
    if declared.kwarg:
        calls.lose_track(
            Call(
                [],
                {k: v for k, v in given.keywords.items() if k not in arguments},
                given.origin,
                given.invoke,
            )
        )
    if statements.run(frame, function.body):
        frame.returned.append(None)
    for node, _, clash, doubt in frame.findings:
        if isinstance(clash, Clash) and doubt == caller.doubt:
            raise _relayed(
                clash, _title(function), (frame.source.name, node.lineno, node.col_offset)
            )
    return values.join_all(frame.returned)


def _relayed(clash: Clash, name: str, place: tuple[str, int, int]) -> Clash:
    problem = clash.problem.partition('", ')[2] if clash.inside else clash.problem
    relayed = Clash(
        f'In this call of "{name}", {problem}', clash.fix, *clash.sizes, code=clash.code
    )
    relayed.origins, relayed.inside = clash.origins, (place, *clash.inside)
    return relayed
