import json
from dataclasses import dataclass
from pathlib import Path

from flax import nnx


@dataclass(frozen=True)
class Config:
    width: int = 32
    steps: int = 100


class Model(nnx.Module):
    def __init__(self, width, rngs):
        self.hidden = nnx.Linear(4, width, rngs=rngs)
        self.output = nnx.Linear(2 * width, 3, rngs=rngs)

    def __call__(self, x):
        return self.output(nnx.relu(self.hidden(x)))


class Best:
    def __init__(self):
        self.loss, self.waited = float("inf"), 0

    def update(self, loss):
        self.waited = 0 if loss < self.loss else self.waited + 1
        self.loss = min(self.loss, loss)

    def get_state(self):
        return {"loss": self.loss}

    def set_state(self, state):
        self.loss = state["loss"]


def read_config(path):
    return Config(**json.loads(Path(path).read_text()))
