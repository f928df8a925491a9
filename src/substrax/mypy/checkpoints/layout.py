"""The keys of a state, as `get_state` writes them or `set_state` reads them."""

from dataclasses import dataclass, field
from typing import Any, Self

from mypy import nodes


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
    at: nodes.Context | None = None
    """Only for the method being checked. A note with lines would change with every edit."""

    def merge(self, other: "Layout") -> None:
        for key, inner in other.keys.items():
            self.keys.setdefault(key, Layout()).merge(inner)
        self.open |= other.open
        self.inherits |= other.inherits
        self.at = other.at if other.required and not self.required else self.at or other.at
        self.required |= other.required
        self.attributes |= other.attributes
        self.handed |= other.handed

    def to_json(self) -> dict[str, Any]:
        keys = {key: inner.to_json() for key, inner in self.keys.items()}
        data = {**vars(self), "keys": keys, "attributes": sorted(self.attributes), "at": None}
        return {name: value for name, value in data.items() if value}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        keys = {key: cls.from_json(inner) for key, inner in data.get("keys", {}).items()}
        converted: dict[str, Any] = {"keys": keys, "attributes": set(data.get("attributes", ()))}
        return cls(**data | converted)


def shown(path: tuple[str, ...]) -> str:
    return "state" + "".join(f'["{key}"]' for key in path)
