"""The functions of a module that differ from several others only in their constants.

A model's file may end in fifty of them, one for each size. Each would be followed through the same
code, so two stand for all, and the rest get less work.
"""

import ast
from collections.abc import Callable, Hashable
from weakref import WeakKeyDictionary

from substrax._analysis.project import scopes
from substrax._analysis.project.source import Source

type Functions = list[ast.FunctionDef]

_FEWEST = 5
_FOUND: WeakKeyDictionary[Source, frozenset[ast.FunctionDef]] = WeakKeyDictionary()


def _constants(function: ast.FunctionDef) -> tuple[list[int], list[str]]:
    """An order of the variants that neither their names nor their places decide."""
    body = function.body[ast.get_docstring(function) is not None :]
    found = [e.value for part in body for e in ast.walk(part) if isinstance(e, ast.Constant)]
    return [e for e in found if isinstance(e, int)], [e for e in found if isinstance(e, str)]


def _outline(function: ast.FunctionDef) -> Hashable:
    """It is quick to find, and spares most functions the survey of their names."""
    match function.body[-1]:
        case ast.Return(ast.Call(ast.Name(id=callee) | ast.Attribute(attr=callee))):
            return callee
        case ast.Return(result):
            return type(result).__name__
        case _:
            return None


def _names(function: ast.FunctionDef) -> Hashable:
    usage = scopes.usage_of(function)
    return usage.names, usage.attributes


def _large_groups(
    functions: Functions, key: Callable[[ast.FunctionDef], Hashable]
) -> list[Functions]:
    groups: dict[Hashable, Functions] = {}
    for each in functions:
        groups.setdefault(key(each), []).append(each)
    return [each for each in groups.values() if len(each) >= _FEWEST]


def minor_variants(source: Source) -> frozenset[ast.FunctionDef]:
    if source not in _FOUND:
        functions = [each for each in source.body if isinstance(each, ast.FunctionDef)]
        returning = [each for each in functions if isinstance(each.body[-1], ast.Return)]
        alike = (
            e for group in _large_groups(returning, _outline) for e in _large_groups(group, _names)
        )
        _FOUND[source] = frozenset(
            e for group in alike for e in sorted(group, key=_constants)[1:-1]
        )
    return _FOUND[source]
