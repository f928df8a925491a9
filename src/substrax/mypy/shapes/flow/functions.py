"""A project's own functions, each of which is checked by itself."""

from __future__ import annotations

import ast
from dataclasses import dataclass
from functools import cached_property

from substrax.mypy.shapes import values
from substrax.mypy.shapes.annotations.declared import Bindings
from substrax.mypy.shapes.clash import Clash, Unsure
from substrax.mypy.shapes.flow import (
    annotated,
    calls,
    classes,
    expressions,
    instances,
    statements,
    syntax,
)
from substrax.mypy.shapes.flow.frame import Enclosing, Frame
from substrax.mypy.shapes.flow.syntax import FunctionNode
from substrax.mypy.shapes.sizes import Kind, Origin
from substrax.mypy.shapes.values import Array, Items, Name, Value

_LONGEST_FOR_ITS_RESULT = 25
_WITHOUT_SELF = frozenset({"staticmethod", "classmethod", "__new__", "__init_subclass__"})


@dataclass(eq=False)
class Function(values.Object):
    node: FunctionNode
    home: Frame
    """Where it is defined."""
    converts: bool = False
    """pydantic validates its arguments."""
    is_running: bool = False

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
        given = [*syntax.parameters_of(self.node), self.node.args.vararg, self.node.args.kwarg]
        bound = {name: each[-1].lineno for name, each in syntax.bindings_in(self.body).items()}
        return {each.arg: 0 for each in given if each} | bound

    @cached_property
    def annotations(self) -> dict[str, Value]:
        written = {each.arg: each.annotation for each in syntax.parameters_of(self.node)}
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
        frame.bindings, frame.first_doubt = bindings, doubt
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
                frame, decorator, calls.new_call(frame, node, "a decorator", [result])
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
        for each in syntax.parameters_of(function.node)
    }
