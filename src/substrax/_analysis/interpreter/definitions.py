"""Runs a `def`, a `lambda` or a `class` statement."""

import ast
from collections.abc import Generator
from contextlib import contextmanager, suppress

from substrax._analysis.domain.mismatch import Mismatch
from substrax._analysis.domain.values import UNKNOWN, Name, Unknown, Value
from substrax._analysis.interpreter import (
    classes,
    creation,
    exploring,
    functions,
    standalone,
)
from substrax._analysis.interpreter.classes import Class
from substrax._analysis.interpreter.frame import Frame
from substrax._analysis.project.scopes import FunctionNode


@contextmanager
def _defining(frame: Frame) -> Generator[None]:
    """A decorator is part of its definition, and is followed even if a launch follows all else."""
    before, frame.run.follows_calls = frame.run.follows_calls, True
    try:
        yield
    finally:
        frame.run.follows_calls = before


def function(frame: Frame, node: FunctionNode) -> Value:
    written: list[ast.expr] = getattr(node, "decorator_list", [])
    with _defining(frame):
        decorators = [frame.evaluate(each) for each in written]
    defined = functions.define(frame, node)
    is_checked = _is_first_check(frame, node) and Name("typing.no_type_check") not in decorators
    if is_checked:
        standalone.check_function(frame, defined, decorators)
    result: Value = defined
    for decorator, place in zip(reversed(decorators), reversed(written), strict=True):
        call = frame.call_at(place, "the decorator", result)
        try:
            with _defining(frame):
                result = call.to(decorator)
        except Mismatch:
            result = UNKNOWN
        result = Unknown(call.origin) if isinstance(result, Unknown) else result
    if is_checked and written:
        takes_self = standalone.takes_self(frame, defined, decorators)
        exploring.as_traced(frame, result, written[0], takes_self=takes_self, is_its_only_form=True)
    return result


def _is_first_check(frame: Frame, node: ast.AST) -> bool:
    checked = frame.program.checked_definitions
    if not frame.is_checking or node in checked:
        return False
    checked.add(node)
    return True


def _register(frame: Frame, cls: Class) -> None:
    """In a launch, a decorator that puts the class in a registry has that effect."""
    for each in reversed(cls.node.decorator_list):
        if not classes.decorator_of(frame, each).name:
            with suppress(Mismatch):
                frame.call_at(each, "the decorator", cls).to(frame.evaluate(each))


def class_(frame: Frame, node: ast.ClassDef) -> Value:
    is_settled = (
        frame.is_checking and frame.namespace and frame.namespace.binding(node.name) is node
    )
    known = frame.namespace.get(node.name) if frame.namespace and is_settled else None
    cls = known if isinstance(known, Class) else creation.define(frame, node)
    if _is_first_check(frame, node):
        standalone.check_class(frame, cls)
    if frame.program.launch:
        _register(frame, cls)
    return cls
