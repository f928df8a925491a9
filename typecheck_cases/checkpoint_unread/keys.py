from abc import ABC, abstractmethod
from typing import Any, TypedDict

from checkpoint_key.base import Counter

type State = dict[str, Any]


class Forgets:
    def get_state(self) -> State:
        state: State = {"step": 0, "optimizer": {"count": 0}}
        state["best"] = 0.0  # finds: checkpoint-unread
        state["optimizer"]["momentum"] = 0.0  # finds: checkpoint-unread
        return state

    def set_state(self, state: State) -> None:
        self.step, self.count = state["step"], state["optimizer"]["count"]


class SaidOnce(Forgets):
    pass


class SavesMore(Counter):
    def get_state(self) -> State:
        return {**super().get_state(), "epoch": 0}  # finds: checkpoint-unread


class ForgetsSuper(Counter):
    def set_state(self, state: State) -> None:  # finds: checkpoint-unread
        self.step = 0


class Position(TypedDict):
    index: int
    epoch: int


class Typed:
    def get_state(self) -> Position:
        return Position(index=0, epoch=0)  # finds: checkpoint-unread

    def set_state(self, state: Position) -> None:
        self.index = state["index"]


class TakesWhole:
    def get_state(self) -> State:
        return {"step": 0, "inner": {"a": 1, "b": {"c": 2}}}

    def set_state(self, state: State) -> None:
        self.step = state.get("step")
        self.inner = dict(state["inner"])


class Loops(TakesWhole):
    def set_state(self, state: State) -> None:
        for name, value in state.items():
            setattr(self, name, value)


class Matches(TakesWhole):
    def set_state(self, state: State) -> None:
        match state:
            case {"step": step, "inner": inner}:
                self.step, self.inner = step, inner
            case _:
                raise ValueError


class Drops(Counter):
    def get_state(self) -> State:
        state = {"step": 0, "scratch": 1}
        del state["scratch"]
        return state


class LeftToSubclasses(ABC):
    def get_state(self) -> State:
        return {"step": 0}

    @abstractmethod
    def set_state(self, state: State) -> None:
        pass
