"""The keys of a state, as `get_state` writes them or `set_state` reads them."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field

type Path = tuple[str, ...]


@dataclass
class Layout:
    """One key's value. The root is the state itself."""

    keys: "dict[str, Layout]" = field(default_factory=dict[str, "Layout"])
    open: bool = False
    """There may be more keys than these."""
    inherits: bool = False
    """The keys of the method that `super()` reaches belong here too."""
    required: bool = False
    """Reading fails without it."""
    attributes: set[str] = field(default_factory=set[str])
    """Where the value comes from, or goes to."""
    handed: dict[str, bool] = field(default_factory=dict[str, bool])
    """The attributes stored here as they are (False), or as a shallow copy (True)."""
    at: ast.expr | None = None
    """None if the place is in another class."""

    def merge(self, other: "Layout") -> None:
        for key, inner in other.keys.items():
            self.keys.setdefault(key, Layout()).merge(inner)
        self.open |= other.open
        self.inherits |= other.inherits
        self.at = other.at if other.required and not self.required else self.at or other.at
        self.required |= other.required
        self.attributes |= other.attributes
        self.handed |= other.handed

    def parts(self, path: Path = ()) -> "Iterator[tuple[Path, Layout]]":
        yield path, self
        for key, inner in self.keys.items():
            yield from inner.parts((*path, key))


def shown(path: Path) -> str:
    return "state" + "".join(f'["{key}"]' for key in path)


def super_method(node: ast.AST) -> str | None:
    """`f` for `super().f`."""
    match node:
        case ast.Attribute(ast.Call(ast.Name("super")), name):
            return name
        case _:
            return None
