"""Adds comments and docstrings."""

import ast

from tests.support.rewriting.program import DEFINITIONS, nodes

REMARKS = (
    "this yields one row for each example",
    "yield from the loader, then await it",
    "as in pytorch: import torch, tensorflow",
    "x := h := y := 0, by definition",
    "a validator runs first, as field_validator or __post_init__ would",
    "frozen=True, kw_only=True, init=False",
    "check that we get what we expect, or pytest.raises",
    "global x; nonlocal y; setattr(self, name, value); self.__dict__",
    "x.shape = (3, 3); x.resize(9); Other(3, 3)",
    "größer als 形状",
)


def add_comments(program, random):
    for module in program.values():
        for statement in nodes(module.tree, ast.stmt):
            if random.random() < 0.6:
                statement.comments = _remarks(random)


def add_docstrings(program, random):
    for module in program.values():
        for owner in nodes(module.tree, (ast.Module, *DEFINITIONS)):
            if ast.get_docstring(owner) is None:
                owner.body.insert(0, ast.Expr(ast.Constant("")))
            owner.body[0].value.value += "\n".join(_remarks(random))


def _remarks(random):
    return random.choices(REMARKS, k=random.choice((1, 1, 3, 40)))
