# pyright: basic, reportIncompatibleMethodOverride=false
# mypy: disable-error-code="override"
from abc import ABC
from collections.abc import Mapping
from typing import Any, Protocol, TypedDict

from substrax.typing import Checkpointable, CheckpointState


class Position(TypedDict):
    index: int


class OnlySaves(Checkpointable):  # finds: checkpoint-signature
    def get_state(self) -> CheckpointState:
        return {}


class OnlyRestores:  # finds: checkpoint-signature
    def set_state(self, state: CheckpointState) -> None:
        pass


class Async(Checkpointable):
    async def get_state(self) -> CheckpointState:  # finds: checkpoint-signature
        return {}

    def set_state(self, state: CheckpointState, strict: bool) -> None:  # finds: checkpoint-signature
        pass


class SaidOnce(Async):
    pass


class KeywordOnly:
    def get_state(self, step: int) -> CheckpointState:  # finds: checkpoint-signature
        return {}

    def set_state(self, *, state: CheckpointState) -> None:  # finds: checkpoint-signature
        pass


class Mismatched:
    def get_state(self) -> CheckpointState:
        return {}

    def set_state(self, state: list[int]) -> None:  # finds: checkpoint-signature
        pass


class Optional(Checkpointable):
    def get_state(self, full: bool = True) -> CheckpointState:
        return {}

    def set_state(self, saved: Mapping[str, Any], *, strict: bool = False) -> None:
        pass


class Typed(Checkpointable[Position]):
    def get_state(self) -> Position:
        return {"index": 0}

    def set_state(self, state: Position) -> None:
        self.index = state["index"]


class Wider(Checkpointable, Protocol):
    def close(self) -> None: ...


class Abstract(Checkpointable, ABC):
    def get_state(self) -> CheckpointState:
        return {}


class Switch:
    def get_state(self, channel: int) -> bool:
        return True


class Opaque:
    def get_state(self) -> bytes:
        return b""

    async def set_state(self, state: bytes, flush: bool) -> None:
        pass
