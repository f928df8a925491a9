# Python 3.12 has no defaults for type variables at run time, so the default state lives here.
from collections.abc import Mapping
from typing import Any, Protocol, TypeAlias, runtime_checkable

from typing_extensions import TypeVar

__all__ = ["CheckpointState", "Checkpointable", "JsonValue", "PyTree"]

PyTree: TypeAlias = Any  # noqa: UP040  # the runtime object is Any itself
type JsonValue = str | int | float | bool | list[JsonValue] | dict[str, JsonValue] | None
type CheckpointState = dict[str, Any]

_State = TypeVar("_State", bound=Mapping[str, object], default=CheckpointState)

@runtime_checkable
class Checkpointable(Protocol[_State]):
    def get_state(self) -> _State: ...
    def set_state(self, state: _State, /) -> None: ...
