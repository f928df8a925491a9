"""Adds code that nothing uses, though it borrows the names of the code around it."""

import ast

from tests.support.rewriting import names
from tests.support.rewriting.program import FUNCTIONS, insert_first, nodes, preamble_length

SNIPPETS = (
    "def {new}(_items):\n    return [({local} := _items[0]), {local}]",
    "def {new}(_items):\n    for {local} in _items:\n        yield {local}",
    "def {new}({local}):\n    {local}.append(1)\n    {local}.shape = (2, 2)",
    "async def {new}({local}):\n    return await {local}",
    "{new} = lambda {local}: {local}",
    "class {new}:\n    def reset(_self, _value):\n        _self.{attribute} = _value",
)
STATEMENTS = ("{new} = 3", "({new} := [1, 2])", "{new} = (_each for _each in (1, 2))")


def add_unrelated_code(program, random):
    for module in program.values():
        tree, fresh = module.tree, names.Fresh(module.tree)
        texts = [*_twins(tree, fresh), *_snippets(tree, fresh, random)]
        for function in nodes(tree, FUNCTIONS):
            if not _is_declaration(function) and random.random() < 0.5:
                text = random.choice(STATEMENTS).format(new=fresh("unused"))
                insert_first(function.body, ast.parse(text).body)
        for text in texts:
            at = random.randint(preamble_length(tree.body), len(tree.body))
            tree.body[at:at] = ast.parse(text).body


def _is_declaration(function):
    """Such a body says that the real one is elsewhere."""
    return ast.unparse(function.body[-1]) in ("...", "pass")


def _twins(tree, fresh):
    """For each constructor, another class with its parameters, made with equal arguments."""
    constructors = [each for each in nodes(tree, ast.FunctionDef) if each.name == "__init__"]
    lists = {tuple(each.arg for each in function.args.args) for function in constructors}
    for parameters in sorted(each for each in {*lists, ("self", "rows", "columns")} if each):
        name, threes = fresh("Other"), ", ".join("3" * (len(parameters) - 1))
        yield f"class {name}:\n    def __init__({', '.join(parameters)}): pass\n{name}({threes})"


def _snippets(tree, fresh, random):
    stores = [e for e in nodes(tree, (ast.Name, ast.Attribute)) if isinstance(e.ctx, ast.Store)]
    variables = sorted({each.id for each in stores if isinstance(each, ast.Name)} | {"x"})
    attributes = sorted({each.attr for each in stores if isinstance(each, ast.Attribute)} | {"x"})
    for snippet in SNIPPETS * 3:
        local, attribute = random.choice(variables), random.choice(attributes)
        yield snippet.format(new=fresh("unrelated"), local=local, attribute=attribute)


DISTRACTIONS = (
    "{time}.time()",
    "{logging}.info('step %s', {time}.perf_counter())",
    "assert not {numpy}.isclose(0.1, 0)",
    "{numpy}.testing.assert_allclose(1.0, 1.0)",
)


def add_distractions(program, random):
    """Clocks, comparisons, logging and imports, in every function and loop."""
    for name, module in program.items():
        if name.startswith("traced_effect"):
            continue  # There a clock is itself the mistake, and would take another's place.
        fresh = names.Fresh(module.tree)
        aliases = {name: fresh(name) for name in ("time", "logging", "numpy", "torch")}
        for holder in nodes(module.tree, (*FUNCTIONS, ast.For, ast.While)):
            if not _is_declaration(holder):
                text = random.choice(DISTRACTIONS).format(**aliases)
                insert_first(holder.body, ast.parse(text).body)
        imports = "\n".join(f"import {name} as {alias}" for name, alias in aliases.items())
        insert_first(module.tree.body, ast.parse(imports).body)
