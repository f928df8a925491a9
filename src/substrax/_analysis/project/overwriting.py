"""Calls whose result is put in a variable that is set again before anything reads it."""

import ast
from collections.abc import Iterator, Sequence
from functools import lru_cache

from substrax._analysis.project import scopes
from substrax._analysis.project.source import statements_in

_LATER = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.GeneratorExp, ast.Try, ast.TryStar)
"""What may read a variable at another time than where it stands."""
_JUMPS = (ast.Break, ast.Continue)


def _read_in(node: ast.AST) -> set[str]:
    names = (each for each in ast.walk(node) if isinstance(each, ast.Name))
    return {each.id for each in names if not isinstance(each.ctx, ast.Store)}


def _in_block(block: Sequence[ast.stmt]) -> Iterator[tuple[str, ast.Call]]:
    unread: dict[str, ast.Call] = {}
    for statement in block:
        match statement:
            case ast.Assign([ast.Name(name)], value):
                for each in _read_in(value):
                    unread.pop(each, None)
                earlier = unread.pop(name, None)
                # One function that is called again was first run for its effect, as to warm up.
                if earlier and ast.dump(earlier.func) != ast.dump(getattr(value, "func", value)):
                    yield name, earlier
                if isinstance(value, ast.Call):
                    unread[name] = value
            case _:
                for node in ast.walk(statement) if unread else ():
                    if isinstance(node, _JUMPS):
                        unread.clear()
                    elif isinstance(node, ast.Name):
                        unread.pop(node.id, None)


@lru_cache(maxsize=512)
def calls_in(function: scopes.FunctionNode | None) -> frozenset[ast.Call]:
    """A variable that is never read at all, such as `_`, is there to drop values."""
    body = scopes.body_of(function) if function else []
    inner = (getattr(e, part, ()) for e in statements_in(body) for part in ("body", "orelse"))
    found = [each for block in (body, *inner) for each in _in_block(block)]
    if not found or function is None:
        return frozenset()
    read = _read_in(function)
    for node in (each for statement in body for each in ast.walk(statement)):
        if isinstance(node, _LATER):
            read -= _read_in(node)
        elif isinstance(node, ast.Global | ast.Nonlocal):
            read -= set(node.names)
    return frozenset(call for name, call in found if name in read)
