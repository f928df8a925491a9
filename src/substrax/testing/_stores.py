"""Takes a state through real Orbax, and says what the store did to it."""

import itertools
import json
import shutil
import warnings
from collections.abc import Iterator, Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

from substrax.testing._compare import Snapshot, differences

HANDLERS = {"pytree": "PyTreeCheckpointHandler", "json": "JsonCheckpointHandler"}

_MOST_LEAVES_TRIED = 200


class Store:
    def __init__(self, name: str, folder: Path) -> None:
        orbax = import_module("orbax.checkpoint")
        self.name = name
        # After a failed save, Orbax's threads may still be writing, so no folder is used twice.
        self._folders = (folder / str(number) for number in itertools.count())
        self._checkpointer = orbax.Checkpointer(getattr(orbax, HANDLERS[name])())

    def round_trip(self, state: object) -> Any:
        """Restores with no target, as a fresh process that knows nothing of the state would."""
        if self.name == "json":
            json.dumps(state)  # Orbax would fail the same way, and log a long traceback.
        folder = next(self._folders)
        try:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sharding info not provided")
                # Orbax refuses an empty tree, and a stateless object has one.
                self._checkpointer.save(folder, {"state": state, "present": 1})
                return self._checkpointer.restore(folder)["state"]
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def close(self) -> None:
        self._checkpointer.close()

    def unwritable(self, state: object) -> str | None:
        """The first leaf that the store refuses on its own."""
        samples: dict[object, tuple[str, object]] = {}
        for path, leaf in _leaves(state, "state"):
            size = leaf.bit_length() if isinstance(leaf, int) else getattr(leaf, "size", 1) == 0
            samples.setdefault((type(leaf), str(getattr(leaf, "dtype", "")), size), (path, leaf))
        for path, leaf in list(samples.values())[:_MOST_LEAVES_TRIED]:
            try:
                self.round_trip(leaf)
            except Exception:
                return f"the {self.name} store cannot write {path}, {_described(leaf)}"
        return None


def _described(leaf: object) -> str:
    if isinstance(leaf, int):
        return "an int of more than 64 bits. Store it as text"
    if getattr(leaf, "size", 1) == 0:
        return "an array with no elements. Store a list, or None"
    return f"which is of type {type(leaf).__name__}"


def _leaves(value: Any, path: str) -> Iterator[tuple[str, object]]:
    if not issubclass(value.__class__, Mapping | list | tuple):
        yield path, value
        return
    for key, item in value.items() if hasattr(value, "items") else enumerate(value):
        yield from _leaves(item, f"{path}[{key!r}]")


def changes(saved: Snapshot, restored: Snapshot) -> str | None:
    """What the store changed, in words."""
    found = list(differences(saved, restored, "state"))
    added = {each.path for each in found if each.expected is None}
    for each in found:
        before, _, key = each.path.rpartition("[")
        if each.found is None and f"{before}[{key[:-1]!r}]" in added:
            return f"the store turned the key {key[:-1]} of {before} into a string"
        if each.expected and each.found and each.expected.kind != each.found.kind:
            return (
                f"the store turned the {each.expected.kind} at {each.path} into a {each.found.kind}"
            )
    hint = " (Orbax joins nested keys with dots, so a key with a dot in it can collide)"
    return (
        f"the store changed the value {found[0]}{hint * _has_dotted_key(saved)}" if found else None
    )


def _has_dotted_key(tree: Snapshot) -> bool:
    children = (tree.children or {}).items()
    return any("." in step[1:] or _has_dotted_key(child) for step, child in children)
