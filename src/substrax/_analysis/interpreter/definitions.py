"""Defines functions and classes, and checks each by itself, for all that it may be given."""

import ast

from substrax._analysis.domain import values
from substrax._analysis.domain.hazards import InMethod, Patched, Testing
from substrax._analysis.domain.mismatch import Mismatch
from substrax._analysis.domain.values import UNKNOWN, Name, Unknown, Value
from substrax._analysis.interpreter import (
    creation,
    defaults,
    exploring,
    facts,
    functions,
    instances,
    placement,
    testing,
)
from substrax._analysis.interpreter.classes import Class
from substrax._analysis.interpreter.frame import Frame, Run
from substrax._analysis.interpreter.functions import Function
from substrax._analysis.interpreter.scope import Scope
from substrax._analysis.libraries.python import dictionaries
from substrax._analysis.project.scopes import FunctionNode

_WITHOUT_SELF = (Name("builtins.staticmethod"), Name("builtins.classmethod"))
_IMPLICIT_CLASS_METHODS = ("__new__", "__init_subclass__", "__class_getitem__")


def function(frame: Frame, node: FunctionNode) -> Value:
    written: list[ast.expr] = getattr(node, "decorator_list", [])
    decorators = [frame.evaluate(each) for each in written]
    defined = functions.define(frame, node)
    is_checked = _is_first_check(frame, node) and Name("typing.no_type_check") not in decorators
    if is_checked:
        _check_in_each_way(frame, defined, decorators)
    result: Value = defined
    for decorator, place in zip(reversed(decorators), reversed(written), strict=True):
        call = frame.call_at(place, "the decorator", result)
        try:
            result = call.to(decorator)
        except Mismatch:
            result = UNKNOWN
        result = Unknown(call.origin) if isinstance(result, Unknown) else result
    if is_checked and written:
        takes_self = _takes_self(frame, defined, decorators)
        exploring.as_traced(frame, result, written[0], takes_self=takes_self, is_its_only_form=True)
    return result


def _check_in_each_way(frame: Frame, defined: Function, decorators: list[Value]) -> None:
    results: list[Value] = []
    with exploring.isolated_run(frame, defined.node) as run:
        results = _check(frame, run, defined, decorators)
    defaults.check_factory(frame, defined, results)


def _is_first_check(frame: Frame, node: ast.AST) -> bool:
    checked = frame.program.checked_definitions
    if not frame.is_checking or node in checked:
        return False
    checked.add(node)
    return True


def _check(home: Frame, run: Run, defined: Function, decorators: list[Value]) -> list[Value]:
    node = defined.node
    outside = Frame(home.program, run, home.source, home.scope, node, home.namespace, home.owner)
    for written in (*(e.annotation for e in defined.parameters), getattr(node, "returns", None)):
        if written is not None and not isinstance(written, ast.Name | ast.Attribute):
            functions.annotation(outside, written)
    frame = Frame(home.program, run, home.source, Scope(defined.closure, defined.body), node)
    frame.function, frame.owner, frame.is_checking = defined, defined.owner, True
    frame.expects_error = home.expects_error or Patched in map(type, home.contexts)
    if Testing in map(type, home.contexts) or testing.is_a_test(defined):
        frame.enter(Testing())
    frame.scope.slots.update(instances.any_arguments(defined, frame.bindings))
    frame.scope.slots.update(_any_gathered(node))
    if _takes_self(home, defined, decorators) and isinstance(defined.owner, Class):
        instance = instances.self_in(defined.owner, defined.name)
        frame.set(defined.parameters[0].arg, instance)
        frame.enter(InMethod())
    facts.note_parameters(frame, defined.parameters)
    run.running.append((defined, None))
    frame.execute(defined.body)
    if defined.name == "__init__":
        placement.end_the_constructor(frame)
    return frame.returned


def _any_gathered(node: FunctionNode) -> dict[str, Value]:
    found: dict[str, Value] = {}
    if node.args.vararg:
        found[node.args.vararg.arg] = values.ANY_ITEMS
    if node.args.kwarg:
        found[node.args.kwarg.arg] = values.Dict(dictionaries.ANY_ENTRIES)
    return found


def _takes_self(home: Frame, defined: Function, decorators: list[Value]) -> bool:
    is_method = home.namespace is not None and not isinstance(defined.node, ast.Lambda)
    is_plain = defined.name not in _IMPLICIT_CLASS_METHODS
    is_bound = not any(each in _WITHOUT_SELF for each in decorators)
    return is_method and is_plain and is_bound and bool(defined.positional)


def class_(frame: Frame, node: ast.ClassDef) -> Value:
    is_settled = (
        frame.is_checking and frame.namespace and frame.namespace.binding(node.name) is node
    )
    known = frame.namespace.get(node.name) if frame.namespace and is_settled else None
    cls = known if isinstance(known, Class) else creation.define(frame, node)
    if _is_first_check(frame, node):
        with exploring.isolated_run(frame, node) as run:
            _check_body(cls, run, expects_error=frame.expects_error)
        defaults.check_class(frame, cls)
    return cls


def _check_body(cls: Class, run: Run, *, expects_error: bool) -> None:
    inside = cls.members.frame(cls.node, run)
    inside.is_checking, inside.expects_error = True, expects_error
    inside.execute(cls.node.body)
    placement.check_declarations(inside, cls)
