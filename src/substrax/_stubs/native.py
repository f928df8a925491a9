"""A stub for `jaxlib._jax`, which is compiled and ships with none.

Only importing it would list its names, so they are taken from the code that uses it.
"""

import ast
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from substrax._stubs.syntax import ANY, bound_names

# Each stub, and the names under which jax and jaxlib import its module.
_MODULES = {"_jax/__init__.pyi": "_jax|_xla", "_jax/pytree.pyi": "pytree"}


def stubs(
    users: Iterable[Path], corrections: dict[str, ast.Module]
) -> Iterator[tuple[str, ast.Module]]:
    """`users` are the folders of jax and jaxlib."""
    text = "\n".join(path.read_text("utf-8") for each in users for path in each.rglob("*.py"))
    for relative, aliases in _MODULES.items():
        used = re.findall(rf"\b(?:{aliases})(?:\.| import )([A-Za-z]\w*)", text)
        yield relative, _stub(set(used), corrections[relative])


def _stub(used: set[str], correction: ast.Module) -> ast.Module:
    """Every name is `Any`, and so at first are the members of the classes that we describe."""
    lines = [f"def __getattr__(name: str) -> {ANY}: ..."]
    classes = {each.name: each for each in correction.body if isinstance(each, ast.ClassDef)}
    for name in sorted(used - classes.keys()):
        if f"_jax/{name}.pyi" in _MODULES:
            lines.append(f"from . import {name} as {name}")
        else:  # A class must be an alias, to stand in an annotation.
            lines.append(f"{name} = {ANY}" if name[0].isupper() else f"{name}: {ANY}")
    for name, cls in classes.items():
        members = (f"    {each}: {ANY}" for member in cls.body for each in bound_names(member))
        lines += [f"class {name}({', '.join(map(ast.unparse, cls.bases))}):", *members]
    return ast.parse("\n".join(lines))
