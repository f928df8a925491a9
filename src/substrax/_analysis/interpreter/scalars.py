"""Traces the shape `()` to an annotation, as it has no size that could tell where it is from."""

import ast
from collections.abc import Iterator

from substrax._analysis.annotations import forms
from substrax._analysis.annotations.declared import Declared
from substrax._analysis.domain.sizes import Origin
from substrax._analysis.domain.values import UNKNOWN, Value
from substrax._analysis.interpreter.frame import Frame
from substrax._analysis.interpreter.functions import Function
from substrax._analysis.project.source import statements_in


def _is_a_scalar(annotation: Value) -> bool:
    return isinstance(annotation, Declared) and annotation.slots == ()


def _names_of_scalars(function: Function, parameter: str) -> Iterator[str]:
    """The parameter, and what is unpacked from it if it is a tuple."""
    annotation = function.annotations.get(parameter, UNKNOWN)
    parts = annotation.arguments if forms.is_form(annotation, "tuple") else ()
    if not any(map(_is_a_scalar, (annotation, *parts))):
        return
    yield parameter
    for statement in statements_in(function.body):
        match statement:
            case ast.Assign([ast.Tuple(targets)], ast.Name(id=name)) if name == parameter:
                pairs = zip(targets, parts, strict=False)
                yield from (e.id for e, p in pairs if isinstance(e, ast.Name) and _is_a_scalar(p))
            case _:
                pass


def declared_in(frame: Frame, node: ast.expr) -> list[tuple[str, Origin]]:
    function = frame.function
    if not isinstance(function, Function) or frame.path.calls:
        return []
    used = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
    return [
        ("()", frame.origin(f'the annotation of "{each.arg}"', each))
        for each in function.parameters
        if not used.isdisjoint(_names_of_scalars(function, each.arg))
    ]
