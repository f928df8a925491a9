"""The aliases that records and checkpoints are typed with. Loads only the standard library."""

from typing import Any, Protocol, runtime_checkable

__all__ = ["CheckpointState", "Checkpointable", "JsonValue", "PyTree"]

PyTree = Any
"""Whatever jax can flatten. Python's types cannot describe that, so this only tells the reader."""

type JsonValue = str | int | float | bool | list[JsonValue] | dict[str, JsonValue] | None
"""What `json.loads` can return."""

type CheckpointState = dict[str, Any]
"""The arrays and plain values that an object saves, under keys of its own choosing."""


@runtime_checkable
class Checkpointable[State](Protocol):
    """An object that can be saved part way through a run and resumed from there.

    The state is a `CheckpointState` unless a `TypedDict` is given, as in `Checkpointable[S]`.
    """

    def get_state(self) -> State:
        """Return all that a fresh object needs in order to carry on from this point."""
        ...

    def set_state(self, state: State, /) -> None:
        """Carry on from the point at which `get_state` returned `state`."""
        ...
