from dataclasses import dataclass

from flax import nnx

from substrax.arrays import Float, JaxArray, Shape
from substrax.records import UNKNOWN_FIELDS_REFUSED, load_record
from substrax.typing import Checkpointable, CheckpointState

type Features = JaxArray[Shape["batch", 4], Float]
type Logits = JaxArray[Shape["batch", 3], Float]


@dataclass(frozen=True)
class Config:
    __pydantic_config__ = UNKNOWN_FIELDS_REFUSED

    width: int = 32
    steps: int = 100


class Model(nnx.Module):
    def __init__(self, width: int, rngs: nnx.Rngs) -> None:
        self.hidden = nnx.Linear(4, width, rngs=rngs)
        self.output = nnx.Linear(width, 3, rngs=rngs)

    def __call__(self, x: Features) -> Logits:
        return self.output(nnx.relu(self.hidden(x)))


class Best(Checkpointable):
    def __init__(self) -> None:
        self.loss, self.waited = float("inf"), 0

    def update(self, loss: float) -> None:
        self.waited = 0 if loss < self.loss else self.waited + 1
        self.loss = min(self.loss, loss)

    def get_state(self) -> CheckpointState:
        return {"loss": self.loss, "waited": self.waited}

    def set_state(self, state: CheckpointState) -> None:
        self.loss, self.waited = state["loss"], state["waited"]


def read_config(path: str) -> Config:
    return load_record(Config, path)
