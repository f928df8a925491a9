"""A stub for `jaxlib._jax`, which is compiled and ships with none."""

import ast
import json
import subprocess
import sys

from substrax._stubs.syntax import ANY, bound_names
from substrax._stubs.tree import StubsError

MODULES = {"jaxlib._jax": "_jax/__init__.pyi", "jaxlib._jax.pytree": "_jax/pytree.pyi"}

_LIST_NAMES = """
import inspect, json, sys
import jaxlib._jax
def public(thing):
    return {name: inspect.getattr_static(thing, name) for name in dir(thing) if name[:2] != "__"}
json.dump(
    {
        module: {
            name: {"doc": inspect.getdoc(value), "members": list(public(value))}
            if inspect.isclass(value) else None
            for name, value in public(sys.modules[module]).items()
        }
        for module in sys.argv[1:]
    },
    sys.stdout,
)
"""

type Names = dict[str, dict[str, list[str]] | None]


def names() -> dict[str, Names]:
    """Asked of another process, as only the compiled module itself knows them."""
    command = [sys.executable, "-P", "-c", _LIST_NAMES, *MODULES]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        raise StubsError(f"jaxlib cannot be imported: {result.stderr.strip().splitlines()[-1]}")
    found: dict[str, Names] = json.loads(result.stdout)
    return found


def stub(module: str, found: Names, described: dict[str, ast.ClassDef]) -> ast.Module:
    """Every name is `Any`, except the classes that we describe, whose members all start so."""
    lines: list[str] = []
    for name, cls in found.items():
        if f"{module}.{name}" in MODULES:
            lines.append(f"from . import {name} as {name}")
        elif cls is None:
            lines.append(f"{name}: {ANY}")
        elif name in described:
            ours = described[name]
            # `dir` does not list the attributes that a class makes on demand.
            on_demand = [
                bound
                for each in ours.body
                if isinstance(each, ast.AnnAssign)
                for bound in bound_names(each)
            ]
            inherited = {"args", "add_note", "with_traceback"} if ours.bases else set[str]()
            members = (
                f"    {each}: {ANY}"
                for each in (*cls["members"], *on_demand)
                if each not in inherited
            )
            bases = ", ".join(map(ast.unparse, ours.bases))
            lines += [f"class {name}({bases}):", f"    {cls['doc'] or name!r}", *members]
        else:
            lines.append(f"{name} = {ANY}")
    return ast.parse("\n".join(lines))
