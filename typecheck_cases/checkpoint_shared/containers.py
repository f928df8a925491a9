import copy
from typing import Any

import jax
import numpy as np
import numpy.typing as npt


class Buffers:
    def __init__(self, params: jax.Array) -> None:
        self.losses: list[float] = []
        self.counts: dict[str, int] = {}
        self.by_name: dict[str, list[float]] = {}
        self.mean: npt.NDArray[np.float64] = np.zeros(3)
        self.rebound: list[float] = []
        self.fixed: list[int] = []
        self.fixed.append(1)
        self.params = params

    def update(self, loss: float) -> None:
        self.losses.append(loss)
        self.counts["seen"] += 1
        self.by_name["loss"].append(loss)
        self.mean += loss
        self.rebound = [*self.rebound, loss]
        self.params += loss

    def set_state(self, state: dict[str, Any]) -> None:
        vars(self).update(state)


class Wrong(Buffers):
    def get_state(self) -> dict[str, Any]:
        losses = self.losses
        return {
            "losses": losses,  # finds: checkpoint-shared
            "inner": {"counts": self.counts},  # finds: checkpoint-shared
            "by_name": dict(self.by_name),  # finds: checkpoint-shared
            "mean": self.mean,  # finds: checkpoint-shared
        }


class ReturnsItsOwn(Buffers):
    def get_state(self) -> dict[str, Any]:
        return self.counts  # finds: checkpoint-shared


class Right(Buffers):
    def get_state(self) -> dict[str, Any]:
        return {
            "losses": list(self.losses),
            "counts": {**self.counts},
            "by_name": copy.deepcopy(self.by_name),
            "mean": self.mean.copy(),
            "rebound": self.rebound,
            "fixed": self.fixed,
            "params": self.params,
        }


class CopiesAll(Buffers):
    def get_state(self) -> dict[str, Any]:
        return copy.deepcopy({"losses": self.losses})


class ChangesItLater(Right):
    def extend(self) -> None:  # finds: checkpoint-shared
        self.fixed.append(2)
