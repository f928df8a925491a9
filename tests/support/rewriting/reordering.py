"""Shuffles neighbouring definitions, at the top level and in classes."""

import ast
from itertools import groupby

from tests.support.rewriting import names
from tests.support.rewriting.program import DEFINITIONS, FUNCTIONS, nodes


def reorder(program, random):
    for module in program.values():
        uses = _uses(module.tree)
        for owner in [module.tree, *nodes(module.tree, ast.ClassDef)]:
            runs = groupby(owner.body, key=lambda each: isinstance(each, DEFINITIONS))
            owner.body = [
                statement
                for is_definitions, run in runs
                for statement in (_shuffled(list(run), uses, random) if is_definitions else run)
            ]


def _shuffled(definitions, uses, random):
    needs = {each: _reached(_read_when_defined(each), uses) | {each.name} for each in definitions}
    earlier = {
        each: {e for e in definitions[:at] if e.name in needs[each] or each.name in needs[e]}
        for at, each in enumerate(definitions)
    }
    placed = {}
    while ready := [e for e in definitions if e not in placed and earlier[e] <= placed.keys()]:
        placed[random.choice(ready)] = None
    return list(placed)


def _read_when_defined(node):
    if isinstance(node, ast.Name):
        return {node.id}
    deferred = node.body if isinstance(node, FUNCTIONS) else ()
    children = [each for each in ast.iter_child_nodes(node) if each not in deferred]
    return set().union(*map(_read_when_defined, children))


def _uses(tree):
    """For each top-level name, the names that using it may read."""
    uses = {}
    for statement in tree.body:
        mentioned = names.mentioned(statement)
        is_definition = isinstance(statement, DEFINITIONS)
        for name in {statement.name} if is_definition else names.bound(statement):
            uses.setdefault(name, set()).update(mentioned)
    return uses


def _reached(start, uses):
    more = set().union(*(uses.get(name, ()) for name in start)) - start
    return _reached(start | more, uses) if more else start
