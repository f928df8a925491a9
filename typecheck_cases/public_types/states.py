from typing import TypedDict, assert_type

import jax
from flax import nnx

from substrax.nnx_typing import NnxState
from substrax.typing import Checkpointable, CheckpointState, JsonValue, PyTree


class Counter:
    def get_state(self) -> CheckpointState:
        return {}

    def set_state(self, any_name: CheckpointState) -> None:
        pass


class Position(TypedDict):
    index: int


class Reader:
    def get_state(self) -> Position:
        return {"index": 0}

    def set_state(self, state: Position) -> None:
        self.index = state["index"]


class Opaque:
    def get_state(self) -> bytes:
        return b""

    def set_state(self, state: bytes) -> None:
        pass


def save(plain: Checkpointable, typed: Checkpointable[Position]) -> None:
    assert_type(plain.get_state(), CheckpointState)
    assert_type(typed.get_state()["index"], int)


save(Counter(), Reader())
save(Opaque(), Reader())  # finds: arg-type  # pyright finds: reportArgumentType


def size_of(state: NnxState, tree: PyTree) -> int:
    for value in state.values():
        if isinstance(value, jax.Array):
            return value.size
    state[0] = nnx.Variable(0)
    state["rate"] = "fast"  # finds: assignment  # pyright finds: reportArgumentType
    return len(tree)


document: JsonValue = {"a": [1, None, {"b": 2.5}]}
not_json: JsonValue = b""  # finds: assignment  # pyright finds: reportAssignmentType
