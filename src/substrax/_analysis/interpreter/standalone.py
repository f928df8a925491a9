"""Checks a function or a class by itself, on all that its annotations allow."""

import ast

from substrax._analysis.domain import values
from substrax._analysis.domain.hazards import InMethod
from substrax._analysis.domain.quiet import Quiet
from substrax._analysis.domain.values import Name, Value
from substrax._analysis.interpreter import (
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
from substrax._analysis.project import scopes
from substrax._analysis.project.scopes import FunctionNode

_WITHOUT_SELF = (Name("builtins.staticmethod"), Name("builtins.classmethod"))
_IMPLICIT_CLASS_METHODS = ("__new__", "__init_subclass__", "__class_getitem__")


def check_function(frame: Frame, defined: Function, decorators: list[Value]) -> None:
    results: list[Value] = []
    with exploring.isolated_run(frame, defined.node) as run:
        results = _check(frame, run, defined, decorators)
    defaults.check_factory(frame, defined, results)


def _check(home: Frame, run: Run, defined: Function, decorators: list[Value]) -> list[Value]:
    node = defined.node
    outside = Frame(home.program, run, home.source, home.scope, home.namespace, home.owner)
    for written in (*(e.annotation for e in defined.parameters), getattr(node, "returns", None)):
        if written is not None and not isinstance(written, ast.Name | ast.Attribute):
            functions.annotation(outside, written)
    scope = Scope(defined.closure, defined.body, _any_gathered(node))
    frame = Frame(home.program, run, home.source, scope)
    frame.function, frame.owner, frame.is_checking = defined, defined.owner, True
    if testing.is_a_test(defined):
        run.contexts.append(Quiet.IN_A_TEST)
    for name, value in instances.any_arguments(defined, frame.bindings).items():
        frame.set(name, value)
    if takes_self(home, defined, decorators) and isinstance(defined.owner, Class):
        instance = instances.self_in(defined.owner, defined.name)
        frame.set(defined.parameters[0].arg, instance)
        run.contexts.append(InMethod())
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


def takes_self(home: Frame, defined: Function, decorators: list[Value]) -> bool:
    is_method = home.namespace is not None and not isinstance(defined.node, ast.Lambda)
    is_plain = defined.name not in _IMPLICIT_CLASS_METHODS
    is_bound = not any(each in _WITHOUT_SELF for each in decorators)
    return is_method and is_plain and is_bound and bool(defined.positional)


def check_class(home: Frame, cls: Class) -> None:
    with exploring.isolated_run(home, cls.node) as run:
        inside = cls.members.frame(run)
        inside.is_checking = True
        inside.execute(cls.node.body)
        placement.check_declarations(inside.at(cls.node), cls)
        _check_inherited(inside, cls)
    defaults.check_class(home, cls)


def _check_inherited(frame: Frame, cls: Class) -> None:
    """A compiled method of a base traces the methods that this class gives it to call."""
    bases = cls.lineage[1:]
    if not any(cls.members.bindings.keys() & scopes.usage_of(e.node).attributes for e in bases):
        return
    for base in bases:
        for method in base.node.body:
            is_decorated = isinstance(method, ast.FunctionDef) and method.decorator_list
            if (
                isinstance(method, ast.FunctionDef)
                and is_decorated
                and cls.definer(method.name) is base
            ):
                compiled = base.members.get(method.name)
                exploring.as_traced(frame, compiled, cls.node.bases[0], takes_self=True, heir=cls)
