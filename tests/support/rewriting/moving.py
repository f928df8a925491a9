"""Moves functions to a new module, from which the old one imports them."""

import ast
import symtable
from collections import Counter

from substrax._analysis.project.source import Source
from tests.support.rewriting import names
from tests.support.rewriting.program import DEFINITIONS, FUNCTIONS, Module, nodes


def move_functions(program, random):
    for module in [each for each in program.values() if not each.source.is_package]:
        used = names.mentioned(module.tree)
        chosen = [e for e in _movable(module.tree) if e.name in used or random.random() < 0.3]
        if chosen:
            moved = _move(module, chosen)
            program[moved.source.name] = moved


def _move(module, functions):
    name, body = f"{module.source.name}_moved", module.tree.body
    imports = [ast.unparse(each) for each in body if isinstance(each, names.IMPORTS)]
    for function in functions:
        body[body.index(function)] = ast.parse(f"from {name} import {function.name}").body[0]
    path = module.source.path.removesuffix(".py") + "_moved.py"
    tree = ast.Module([*ast.parse("\n".join(imports)).body, *functions], [])
    return Module(Source(name, path, ""), tree)


def _movable(tree):
    """The functions that need nothing of their module but its imports."""
    own = Counter(name for each in tree.body for name in _defined_by(each))
    own.update(name for each in nodes(tree, ast.Global) for name in each.names)
    functions = [each for each in tree.body if isinstance(each, FUNCTIONS)]
    return [e for e in functions if own[e.name] == 1 and not _globals_of(e) & own.keys()]


def _defined_by(statement):
    if isinstance(statement, names.IMPORTS):
        return ()
    if isinstance(statement, DEFINITIONS):
        return (statement.name,)
    return names.bound(statement) | names.imported_anywhere(statement).keys()


def _globals_of(function):
    text = ast.unparse(ast.fix_missing_locations(function))
    found, scopes = names.quoted(function), [symtable.symtable(text, "", "exec")]
    while scopes:
        scope = scopes.pop()
        symbols = [each for each in scope.get_symbols() if each.is_global()]
        found |= {e.get_name() for e in symbols if e.is_referenced() or e.is_declared_global()}
        scopes += scope.get_children()
    return found
