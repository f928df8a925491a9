"""Takes a state through real Orbax, and says what the store did to it."""

import contextlib
import itertools
import json
import logging
import shutil
import warnings
from collections.abc import Generator, Iterator, Mapping
from importlib import import_module
from pathlib import Path
from typing import Any, Literal

import numpy as np

from substrax._extras import library
from substrax._spec import state_values
from substrax.testing._compare import Snapshot, differences, snapshot

type Name = Literal["pytree", "json", "standard", "pytree-target"]

HANDLERS: dict[Name, str] = {
    "pytree": "PyTreeCheckpointHandler",
    "json": "JsonCheckpointHandler",
    "standard": "StandardCheckpointHandler",
    "pytree-target": "PyTreeCheckpointHandler",
}
WITH_TARGET: tuple[Name, ...] = ("standard", "pytree-target")

_MOST_LEAVES_TRIED = 200
_LONG_INT = (
    'an int of more than 64 bits, as in a NumPy generator\'s state. store="json" takes it. Beside '
    "arrays, store it as text: json.dumps(rng.bit_generator.state)"
)
_TEXT = 'store="pytree-target" takes text, and restores into a target too'


@contextlib.contextmanager
def _quietly() -> Generator[None]:
    """Orbax logs a traceback from each thread that fails, before it raises the error itself."""
    loggers = [logging.getLogger(name) for name in ("absl", "asyncio")]
    before = [each.disabled for each in loggers]
    try:
        for each in loggers:
            each.disabled = True
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sharding info not provided")
            yield
    finally:
        for each, disabled in zip(loggers, before, strict=True):
            each.disabled = disabled


def _wrapped(state: object) -> dict[str, object]:
    """Orbax refuses an empty tree, and a stateless object has one."""
    return {"state": state, "present": 1}


class Store:
    def __init__(self, name: Name, folder: Path) -> None:
        self._orbax = library("orbax.checkpoint", "assert_resumes")
        self.name = name
        self.has_target = name in WITH_TARGET
        # After a failed save, Orbax's threads may still be writing, so no folder is used twice.
        self._folders = (folder / str(number) for number in itertools.count())
        self._checkpointer = self._orbax.Checkpointer(getattr(self._orbax, HANDLERS[name])())

    def save(self, state: object) -> Path:
        # Orbax would fail the same way, but in threads that go on after the error is raised.
        if self.name == "json":
            json.dumps(state)
        elif any(_is_long(leaf) for _, leaf in _leaves(state, "state")):
            raise OverflowError("Orbax writes an int as an array of 64 bits")
        folder = next(self._folders)
        with _quietly():
            self._checkpointer.save(folder, _wrapped(state))
        return folder

    def restore(self, folder: Path, like: object) -> Any:
        """`like` is the target, for a store that has one."""
        options = {"args": self._arguments(_wrapped(like))} if self.has_target else {}
        with _quietly():
            return self._checkpointer.restore(folder, **options)["state"]

    def round_trip(self, state: object) -> Any:
        folder = self.save(state)
        try:
            return self.restore(folder, state)
        finally:
            self.discard(folder)

    def _arguments(self, target: object) -> object:
        if self.name == "pytree-target":
            layout = import_module("jax").tree.map(self._layout, target)
            return self._orbax.args.PyTreeRestore(target, restore_args=layout)
        return self._orbax.args.StandardRestore(target)

    def _layout(self, leaf: object) -> object:
        """Orbax's helper refuses a NumPy scalar, which the handler itself takes."""
        if isinstance(leaf, np.generic):
            return self._orbax.RestoreArgs()
        return self._orbax.checkpoint_utils.construct_restore_args(leaf)

    def discard(self, folder: Path) -> None:
        shutil.rmtree(folder, ignore_errors=True)

    def close(self) -> None:
        with _quietly():
            self._checkpointer.close()

    def unwritable(self, state: object) -> str | None:
        """The first leaf that the store refuses on its own."""
        samples: dict[object, tuple[str, object]] = {}
        # A generator's state has text too, and only its long ints say what it is.
        for path, leaf in sorted(_leaves(state, "state"), key=lambda each: not _is_long(each[1])):
            size = leaf.bit_length() if isinstance(leaf, int) else getattr(leaf, "size", 1) == 0
            samples.setdefault((type(leaf), str(getattr(leaf, "dtype", "")), size), (path, leaf))
        for path, leaf in list(samples.values())[:_MOST_LEAVES_TRIED]:
            try:
                self.round_trip(leaf)
            except Exception:
                return f"the {self.name} store cannot write {path}, {self._described(leaf)}"
        return None

    def _described(self, leaf: object) -> str:
        if isinstance(leaf, int):
            return _LONG_INT + ', with store="pytree-target"' * (self.name == "standard")
        if getattr(leaf, "size", 1) == 0:
            return "an array with no elements. Store a list, or None"
        names = (f"{base.__module__}.{base.__name__}" for base in type(leaf).__mro__)
        fix = _TEXT if isinstance(leaf, str) else state_values.fix_for(names)
        return f"which is of type {type(leaf).__name__}{f'. {fix}' if fix else ''}"

    def misfit(self, saved: Snapshot, like: object) -> str | None:
        """Where a fresh object's state has another layout than the one that was saved."""
        for each in differences(saved, snapshot(like), "state") if self.has_target else ():
            if each.expected is None or each.found is None or each.expected.kind != each.found.kind:
                return (
                    f"the state of a fresh object is the target, and has {each.found or 'nothing'} "
                    f"at {each.path}, where {each.expected or 'nothing'} was saved. Keep the same "
                    'layout from the start, or restore with no target, as store="pytree" does'
                )
        return None


def _is_long(leaf: object) -> bool:
    return isinstance(leaf, int) and not -(2**63) <= leaf < 2**64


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
