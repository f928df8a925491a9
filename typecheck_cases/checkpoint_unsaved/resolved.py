# pyright: basic
import random

import grain  # type: ignore[import-untyped, unused-ignore]
import optax  # type: ignore[import-untyped, unused-ignore]
from flax import nnx

from substrax.typing import Checkpointable, CheckpointState


def shuffle(items: list[int], step: int) -> list[int]:
    return items[step:] + items[:step]


class Order(Checkpointable):
    """Right: this shuffle changes nothing."""

    def __init__(self) -> None:
        self.order, self.step = [1, 2, 3], 0

    def batch(self) -> list[int]:
        self.step += 1
        return shuffle(self.order, self.step)

    def get_state(self) -> CheckpointState:
        return {"step": self.step}

    def set_state(self, state: CheckpointState) -> None:
        self.step = state["step"]


class Trainer(Checkpointable):
    """Wrong twice: `optimizer` and `data` advance, and are not saved."""

    def __init__(self) -> None:
        self.model = nnx.Linear(2, 2, rngs=nnx.Rngs(0))
        self.optimizer = nnx.Optimizer(self.model, optax.adam(1e-3), wrt=nnx.Param)  # finds: checkpoint-unsaved
        self.data = iter(grain.MapDataset.range(100).to_iter_dataset())  # finds: checkpoint-unsaved

    def step(self) -> None:
        next(self.data)
        self.optimizer.update(self.model, nnx.state(self.model))

    def get_state(self) -> CheckpointState:
        return {"model": nnx.state(self.model)}

    def set_state(self, state: CheckpointState) -> None:
        nnx.update(self.model, state["model"])


def mix(items: list[int]) -> None:
    random.shuffle(items)


class Mixes(Order):
    def __init__(self) -> None:
        self.direct = [1, 2]  # finds: checkpoint-unsaved
        self.through_a_function = [1, 2]  # finds: checkpoint-unsaved
        self.by_a_generator = [1, 2]  # finds: checkpoint-unsaved
        self.copied = [1, 2]

    def epoch(self, rng: random.Random) -> None:
        random.shuffle(self.direct)
        mix(self.through_a_function)
        rng.shuffle(self.by_a_generator)
        mix(list(self.copied))
