"""Trains a small NNX model, and resumes exactly from its last checkpoint.

Usage: python train.py FOLDER [STOP_AFTER]
"""

import math
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import grain
import jax
import numpy as np
import numpy.typing as npt
import optax
import orbax.checkpoint as ocp
from flax import nnx
from pydantic import Field

from substrax.records import UNKNOWN_FIELDS_REFUSED, load_record, save_record
from substrax.typing import Checkpointable, CheckpointState

type Batch = dict[str, npt.NDArray[np.float32]]


@dataclass(frozen=True)
class Config:
    __pydantic_config__ = UNKNOWN_FIELDS_REFUSED

    learning_rate: Annotated[float, Field(gt=0)] = 0.02
    width: int = 16
    batch_size: int = 8
    steps: int = 60
    patience: int = 12
    save_every: int = 5
    seed: int = 0


class EarlyStopping(Checkpointable):
    def __init__(self, patience: int) -> None:
        self.patience = patience
        self.best = math.inf
        self.waited = 0

    def update(self, loss: float) -> None:
        self.waited = 0 if loss < self.best else self.waited + 1
        self.best = min(self.best, loss)

    @property
    def should_stop(self) -> bool:
        return self.waited >= self.patience

    def get_state(self) -> CheckpointState:
        return {"best": self.best, "waited": self.waited}

    def set_state(self, state: CheckpointState) -> None:
        self.best = state["best"]
        self.waited = state["waited"]


class Model(nnx.Module):
    def __init__(self, width: int, rngs: nnx.Rngs) -> None:
        self.hidden = nnx.Linear(3, width, rngs=rngs)
        self.dropout = nnx.Dropout(0.1, rngs=rngs)
        self.output = nnx.Linear(width, 1, rngs=rngs)

    def __call__(self, x: jax.Array) -> jax.Array:
        return self.output(self.dropout(nnx.relu(self.hidden(x))))[:, 0]


@nnx.jit
def train_step(model: Model, optimizer: nnx.Optimizer[Model], batch: Batch) -> jax.Array:
    def loss_of(model: Model) -> jax.Array:
        return optax.l2_loss(model(jax.numpy.asarray(batch["x"])), batch["y"]).mean()

    loss, gradients = nnx.value_and_grad(loss_of)(model)
    optimizer.update(model, gradients)
    return loss


def batches(config: Config) -> grain.DatasetIterator[Batch]:
    points = np.random.default_rng(config.seed).normal(size=(100, 3)).astype(np.float32)
    examples: list[Batch] = [{"x": x, "y": np.sin(x).sum()} for x in points]
    dataset = grain.MapDataset.source(examples).shuffle(config.seed).repeat()
    return iter(dataset.batch(config.batch_size).to_iter_dataset())


def train(config: Config, folder: Path, stop_after: int | None = None) -> Model:
    model = Model(config.width, nnx.Rngs(config.seed))
    optimizer = nnx.Optimizer(model, optax.adam(config.learning_rate), wrt=nnx.Param)
    data, stopping = batches(config), EarlyStopping(config.patience)
    parts: dict[str, Checkpointable] = {"data": data, "stopping": stopping}
    options = ocp.CheckpointManagerOptions(max_to_keep=2, save_interval_steps=config.save_every)

    with ocp.CheckpointManager(folder.resolve() / "checkpoints", options=options) as manager:
        step = manager.latest_step() or 0
        if step:
            print(f"resuming from step {step}")
            # The model's state has the dropout key, and the optimizer's has Adam's moments.
            wanted = ocp.args.Composite(
                arrays=ocp.args.StandardRestore(nnx.state((model, optimizer))),
                parts=ocp.args.JsonRestore(),
            )
            restored = manager.restore(step, args=wanted)
            nnx.update((model, optimizer), restored["arrays"])
            for name, part in parts.items():
                part.set_state(restored["parts"][name])

        while step < config.steps and step != stop_after and not stopping.should_stop:
            stopping.update(float(train_step(model, optimizer, next(data))))
            step += 1
            saved = ocp.args.Composite(
                arrays=ocp.args.StandardSave(nnx.state((model, optimizer))),
                parts=ocp.args.JsonSave({name: part.get_state() for name, part in parts.items()}),
            )
            manager.save(step, args=saved)

    print(f"step {step}, best loss {stopping.best:.6f}")
    return model


def main(folder: Path, stop_after: int | None) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / "config.json").exists():
        save_record(Config(), folder / "config.json")
    model = train(load_record(Config, folder / "config.json"), folder, stop_after)
    np.savez(folder / "weights.npz", *jax.tree.leaves(nnx.state(model, nnx.Param)))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else None)
