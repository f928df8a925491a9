import random
from typing import Any

from checkpoint_unsaved.base import CountsCalls

from substrax.typing import Checkpointable, CheckpointState


class EarlyStopping(Checkpointable):
    def __init__(self, patience: int) -> None:
        self.patience = patience
        self.best = float("inf")
        self.waited = 0  # finds: checkpoint-unsaved
        self.history: list[float] = []  # finds: checkpoint-unsaved
        self.rng = random.Random(0)  # finds: checkpoint-unsaved
        self.source = iter(range(9))  # finds: checkpoint-unsaved
        self.cache: dict[int, float] = {}  # type: ignore[checkpoint-unsaved]
        self.scratch: list[float] = []
        self.names: list[str] = []
        self._total = 0.0
        self._build()

    def _build(self) -> None:
        self.names.append("loss")

    @property
    def total(self) -> float:
        return self._total

    def update(self, loss: float) -> bool:
        self.best, self.waited = min(self.best, loss), self.waited + 1
        history = self.history
        history.append(loss + self.rng.random() + next(self.source))
        self.cache[self.waited] = loss
        self.scratch.append(loss)
        self._total += loss
        return self.waited > self.patience + self.names.count("loss")

    def get_state(self) -> CheckpointState:
        return {"best": self.best, "total": self.total}

    def set_state(self, state: CheckpointState) -> None:
        self.best = state["best"]
        print(state["total"])
        self._reset()

    def _reset(self) -> None:
        self.scratch.clear()


class AddsAnAttribute(EarlyStopping):
    epochs = 0  # finds: checkpoint-unsaved

    def end_epoch(self) -> None:
        self.epochs += 1


class FromAnotherModule(CountsCalls):  # finds: checkpoint-unsaved
    def get_state(self) -> CheckpointState:
        return {}

    def set_state(self, state: CheckpointState) -> None:
        pass


class SavesEverything(CountsCalls, Checkpointable):
    def get_state(self) -> CheckpointState:
        return dict(vars(self))

    def set_state(self, state: CheckpointState) -> None:
        self.__dict__.update(state)


class DidNotOptIn(CountsCalls):
    def get_state(self) -> dict[str, Any]:
        return {}

    def set_state(self, state: dict[str, Any]) -> None:
        pass
