"""Imports the same library objects in other ways."""

import ast

from tests.support.rewriting import names
from tests.support.rewriting.program import FUNCTIONS, insert_first, nodes

MODULES = {
    *("jax", "jax.lax", "jax.nn", "jax.numpy", "jax.random", "numpy", "optax"),
    *("flax.linen", "flax.nnx", "equinox", "einops", "jaxtyping", "substrax.arrays"),
    *("dataclasses", "functools", "itertools", "pydantic", "typing"),
}
DEFINED_IN = {
    **dict.fromkeys(("Conv", "Embed", "Linear"), "flax.nnx.nn.linear"),
    **dict.fromkeys(("BatchNorm", "LayerNorm"), "flax.nnx.nn.normalization"),
    **dict.fromkeys(("List", "Sequential"), "flax.nnx.helpers"),
    "Dropout": "flax.nnx.nn.stochastic",
    "Module": "flax.nnx.module",
    "MultiHeadAttention": "flax.nnx.nn.attention",
    "Param": "flax.nnx.variablelib",
    "Rngs": "flax.nnx.rnglib",
}


def respell_imports(program, random):
    for module in program.values():
        respeller = _Respeller(module.tree, random)
        respeller.visit(module.tree)
        needed = respeller.untouched | names.quoted(module.tree) | _asked_of(module, program)
        _drop_imports(module.tree, respeller.imports.keys() - needed)
        insert_first(module.tree.body, ast.parse("\n".join(dict.fromkeys(respeller.added))).body)


def _asked_of(module, program):
    """The names that other modules may take from it."""
    name = module.source.name
    importers = [each.tree for each in program.values() if name in each.source.imports]
    taken = [node for tree in importers for node in nodes(tree, (ast.alias, ast.Attribute))]
    return {each.name if isinstance(each, ast.alias) else each.attr for each in taken}


def _drop_imports(tree, unused):
    for statement in [each for each in tree.body if isinstance(each, names.IMPORTS)]:
        if getattr(statement, "module", None) != "__future__":
            # `import a.b` binds `a`, and stays because it also loads `b`.
            statement.names = [e for e in statement.names if (e.asname or e.name) not in unused]
        if not statement.names:
            tree.body.remove(statement)


class _Respeller(ast.NodeTransformer):
    def __init__(self, tree, random):
        self.random, self.fresh = random, names.Fresh(tree)
        self.imports = _settled_imports(tree)
        self.rebound = names.bound(tree)
        self.shadowed, self.untouched = set(), set()
        self.spellings, self.added = {}, []

    def visit(self, node):
        if isinstance(node, FUNCTIONS):
            outer, self.shadowed = self.shadowed, self.shadowed | names.bound(node)
            self.generic_visit(node)
            self.shadowed = outer
            return node
        parts = names.dotted(node)
        if parts and isinstance(node.ctx, ast.Load) and (respelled := self._respelled(parts)):
            return ast.parse(respelled, mode="eval").body
        self.untouched.update(parts[:1])
        return self.generic_visit(node)

    def _respelled(self, parts):
        if parts[0] not in self.imports or parts[0] in self.shadowed:
            return None
        path = [*self.imports[parts[0]].split("."), *parts[1:]]
        for end in range(len(path), 0, -1):
            if (module := ".".join(path[:end])) in MODULES:
                rest = path[end:]
                return rest and ".".join([self._member(module, rest[0]), *rest[1:]])
        return None

    def _member(self, module, member):
        if module == "flax.nnx" and self.random.random() < 0.5:
            module = DEFINED_IN.get(member, module)
        styles = (self._in_full, self._by_alias, self._from_its_package, self._by_itself)
        # `flax.nnx.nn` and the like may be hidden by an attribute of the same name.
        style = self.random.choice(styles) if module in MODULES else self._by_itself
        if (key := (style, module, member)) not in self.spellings:
            self.spellings[key] = style(module, member)
        return self.spellings[key]

    def _in_full(self, module, member):
        root = module.partition(".")[0]
        if root in self.rebound or self.imports.get(root, root) != root:
            return self._by_alias(module, member)
        self.added.append(f"import {module}")
        self.fresh.taken.add(root)
        return f"{module}.{member}"

    def _by_alias(self, module, member):
        return f"{self._bind(f'import {module}', module, module.rpartition('.')[2])}.{member}"

    def _from_its_package(self, module, member):
        package, _, last = module.rpartition(".")
        if not package:
            return self._by_alias(module, member)
        return f"{self._bind(f'from {package} import {last}', module, 'xp')}.{member}"

    def _by_itself(self, module, member):
        return self._bind(f"from {module} import {member}", f"{module}.{member}", member)

    def _bind(self, statement, target, wanted):
        if statement not in self.spellings:
            is_same = self.imports.get(wanted) == target and wanted not in self.rebound
            # `import jax.numpy as numpy` would take the name that `import numpy` needs.
            wanted = "xp" if wanted in MODULES and wanted != target else wanted
            name = self.spellings[statement] = wanted if is_same else self.fresh(wanted)
            self.added.append(
                statement if statement.endswith(f" {name}") else f"{statement} as {name}"
            )
        return self.spellings[statement]


def _settled_imports(tree):
    """The top-level imports whose names nothing but a function binds again."""
    imports, rebound = {}, set()
    for statement in tree.body:
        if isinstance(statement, names.IMPORTS):
            imports |= names.imported(statement)
        else:
            rebound |= names.imported_anywhere(statement).keys()
            rebound |= set() if isinstance(statement, FUNCTIONS) else names.bound(statement)
    rebound |= {each.name for each in tree.body if isinstance(each, FUNCTIONS)}
    rebound |= {name for each in nodes(tree, ast.Global) for name in each.names}
    return {name: target for name, target in imports.items() if name not in rebound}
