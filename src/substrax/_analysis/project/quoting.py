"""Code as it is written, for a message."""

import ast

from substrax._analysis.finding import Span
from substrax._analysis.project.source import Source


def argument_at(module: object, span: Span, place: int | str) -> str | None:
    """A variable, attribute or item that a call is given. A position counts from the last."""
    body = module.body if isinstance(module, Source) else ()
    for node in (each for statement in body for each in ast.walk(statement)):
        if isinstance(node, ast.Call) and span == _span_of(node):
            given: dict[int | str | None, ast.expr] = {e.arg: e.value for e in node.keywords}
            for count, argument in enumerate(reversed(node.args), 1):
                if isinstance(argument, ast.Starred):
                    break
                given[-count] = argument
            found = given.get(place)
            is_named = isinstance(found, ast.Name | ast.Attribute | ast.Subscript)
            return ast.unparse(found) if found and is_named else None
    return None


def _span_of(node: ast.expr) -> Span:
    return Span(node.lineno, node.col_offset, node.end_lineno or 0, node.end_col_offset or 0)
