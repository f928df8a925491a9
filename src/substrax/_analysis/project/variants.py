"""The functions of a module that differ from several others only in their constants.

A model's file may end in fifty of them, one for each size. Each would be followed through the same
code, so two stand for all, and the rest get less work.
"""

import ast
from weakref import WeakKeyDictionary

from substrax._analysis.project import scopes
from substrax._analysis.project.source import Source

_FEWEST = 5
_FOUND: WeakKeyDictionary[Source, frozenset[ast.FunctionDef]] = WeakKeyDictionary()


def _constants(function: ast.FunctionDef) -> tuple[list[int], list[str]]:
    """An order of the variants that neither their names nor their places decide."""
    body = function.body[ast.get_docstring(function) is not None :]
    found = [e.value for part in body for e in ast.walk(part) if isinstance(e, ast.Constant)]
    return [e for e in found if isinstance(e, int)], [e for e in found if isinstance(e, str)]


def minor_variants(source: Source) -> frozenset[ast.FunctionDef]:
    if source not in _FOUND:
        groups: dict[object, list[ast.FunctionDef]] = {}
        for each in source.body:
            if isinstance(each, ast.FunctionDef) and isinstance(each.body[-1], ast.Return):
                usage = scopes.usage_of(each)
                groups.setdefault((usage.names, usage.attributes), []).append(each)
        large = (sorted(each, key=_constants) for each in groups.values() if len(each) >= _FEWEST)
        _FOUND[source] = frozenset(each for group in large for each in group[1:-1])
    return _FOUND[source]
