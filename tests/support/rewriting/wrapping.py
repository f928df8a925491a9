"""Puts functions under a decorator that passes every call through."""

import ast

from tests.support.rewriting.names import Fresh
from tests.support.rewriting.program import insert_first, nodes

DECORATOR = """
import functools as {tools}

def {decorator}(function):
    @{tools}.wraps(function)
    def wrapper(*args, **kwargs):
        return function(*args, **kwargs)
    return wrapper
"""


def wrap_functions(program, random):
    for name, module in program.items():
        if name.startswith("runtime_error"):
            continue  # Arguments that do not fit would fail in the wrapper, all on its one line.
        fresh = Fresh(module.tree)
        decorator = fresh("passed_through")
        for function in nodes(module.tree, ast.FunctionDef):
            # Another decorator may look at the very function that it is given.
            if not function.decorator_list and random.random() < 0.7:
                function.decorator_list.append(ast.Name(decorator, ast.Load()))
        text = DECORATOR.format(tools=fresh("functools"), decorator=decorator)
        insert_first(module.tree.body, ast.parse(text).body)
