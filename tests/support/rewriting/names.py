"""The names that a piece of syntax reads, binds and imports."""

import ast
import builtins
import keyword
import re

from tests.support.rewriting.program import DEFINITIONS, nodes

IMPORTS = (ast.Import, ast.ImportFrom)
BUILTINS = frozenset(dir(builtins))
BINDING_FIELDS = {
    ast.arg: "arg",
    ast.MatchMapping: "rest",
    **dict.fromkeys((*DEFINITIONS, ast.ExceptHandler, ast.MatchAs, ast.MatchStar), "name"),
    **dict.fromkeys((ast.TypeVar, ast.TypeVarTuple, ast.ParamSpec), "name"),
}


def mentioned(tree):
    return {each.id for each in nodes(tree, ast.Name)}


def bound(tree):
    """In any scope, by anything but an import."""
    binders = nodes(tree, tuple(BINDING_FIELDS))
    stored = {each.id for each in nodes(tree, ast.Name) if not isinstance(each.ctx, ast.Load)}
    return stored | {getattr(each, BINDING_FIELDS[type(each)]) for each in binders} - {None}


def quoted(tree):
    """Those that a string may stand for, as in `setattr`, `"{size}"` or a quoted annotation."""
    found = set()
    for each in nodes(tree, ast.Constant):
        if isinstance(each.value, str):
            is_code = re.fullmatch(r"[\w.]+|.*[\[{|].*", each.value)
            found.update(re.findall(r"\w+", each.value) if is_code else ())
    return found


def imported(statement):
    """What each name that an import binds stands for."""
    if isinstance(statement, ast.ImportFrom):
        module = "." * statement.level + (statement.module or "")
        return {e.asname or e.name: f"{module}.{e.name}" for e in statement.names}
    roots = [(each, each.name.partition(".")[0]) for each in statement.names]
    return {each.asname or root: each.name if each.asname else root for each, root in roots}


def imported_anywhere(tree):
    return {name: to for each in nodes(tree, IMPORTS) for name, to in imported(each).items()}


def dotted(node):
    """The parts of `a.b.c`, or none if it is any other expression."""
    if isinstance(node, ast.Attribute) and (parts := dotted(node.value)):
        return [*parts, node.attr]
    return [node.id] if isinstance(node, ast.Name) else []


class Fresh:
    """Gives names that the trees do not use, and none of them twice."""

    def __init__(self, *trees):
        self.taken = {*BUILTINS, *keyword.kwlist}
        for tree in trees:
            self.taken |= (
                mentioned(tree) | bound(tree) | quoted(tree) | set(imported_anywhere(tree))
            )

    def __call__(self, wanted):
        name, number = wanted, 1
        while name in self.taken:
            number += 1
            name = f"{wanted}_{number}"
        self.taken.add(name)
        return name
