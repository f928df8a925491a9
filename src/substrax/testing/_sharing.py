"""What to write in place of a state that shares live data with its object."""

import sys
from collections.abc import Iterator, Mapping
from typing import Any

_MAPPING: Any = Mapping


def fix(state: object, owner: object, path: str) -> str:
    """`path` is where the state changed."""
    nnx = sys.modules.get("flax.nnx")
    for where, key, part in _on_the_way(state, "state", None, path):
        if nnx is not None and isinstance(part, nnx.State):
            line = f"jax.tree.map(jnp.copy, nnx.state({_source(nnx, part, owner)}))"
            entry = f'"{key}": {line}' if isinstance(key, str) else line
            return f"Return a copy of the live variables. For {where}, write\n    {entry}"
    return "Return a copy, such as list(items), array.copy() or copy.deepcopy(value)"


def _on_the_way(
    value: Any, where: str, key: object, path: str
) -> Iterator[tuple[str, object, Any]]:
    yield where, key, value
    if not isinstance(value, _MAPPING) and value.__class__ not in (list, tuple):
        return
    for step, item in value.items() if hasattr(value, "items") else enumerate(value):
        if path.startswith(inner := f"{where}[{step!r}]"):
            yield from _on_the_way(item, inner, step, path)


def _source(nnx: Any, state: Any, owner: object) -> str:
    """The arguments with which `nnx.state` gives these variables."""

    def variables(tree: Any) -> dict[object, int]:
        # flax 0.10 has only the method, which gives a mapping.
        flat = dict(nnx.to_flat_state(tree) if hasattr(nnx, "to_flat_state") else tree.flat_state())
        return {path: id(each) for path, each in flat.items() if isinstance(each, nnx.Variable)}

    node = getattr(nnx, "Pytree", None) or nnx.Object  # As flax 0.10 calls it.
    attributes = {f"self.{name}": each for name, each in getattr(owner, "__dict__", {}).items()}
    for name, value in ({"self": owner} | attributes).items():
        for shown, kinds in {"": (), ", nnx.Param": (nnx.Param,)}.items():
            if isinstance(value, node) and variables(nnx.state(value, *kinds)) == variables(state):
                return name + shown
    return "..."
