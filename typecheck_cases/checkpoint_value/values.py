# pyright: basic
import enum
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import jax
import numpy as np
from flax import nnx, struct

from substrax.records import dump_record


class Phase(enum.Enum):
    WARMUP = 1


class Level(enum.IntEnum):
    LOW = 1


@dataclass(frozen=True)
class Config:
    steps: int


@struct.dataclass
class Moments:
    mean: jax.Array


@dataclass
class RegisteredLater:
    mean: jax.Array


jax.tree_util.register_dataclass(RegisteredLater)


class Source(NamedTuple):
    size: int
    path: Path


class Values:
    seen: set[int]
    by_name: dict[str, list[bytes]]
    best_path: Path | None
    schedule: Callable[[int], float]
    source: Source
    config: Config
    moments: Moments
    registered: RegisteredLater
    model: nnx.Linear
    anything: object

    def set_state(self, state: dict[str, Any]) -> None:
        vars(self).update(state)


class Wrong(Values):
    def get_state(self) -> dict[str, Any]:
        state: dict[str, Any] = {}
        state["when"] = datetime.now()  # finds: checkpoint-value
        window = deque([1.0])
        return state | {
            "seen": self.seen,  # finds: checkpoint-value
            "deep": {"inner": [1, self.by_name]},  # finds: checkpoint-value
            "best": self.best_path,  # finds: checkpoint-value
            "schedule": self.schedule,  # finds: checkpoint-value
            "source": self.source,  # finds: checkpoint-value
            "config": self.config,  # finds: checkpoint-value
            "phase": Phase.WARMUP,  # finds: checkpoint-value
            "window": window,  # finds: checkpoint-value
            "rng": np.random.default_rng(0),  # finds: checkpoint-value
            "lazy": (each for each in self.seen),  # finds: checkpoint-value
        }


class Right(Values):
    def get_state(self) -> dict[str, Any]:
        state: dict[str, Any] = {"seen": self.seen}
        state["seen"] = sorted(self.seen)
        return state | {
            "best": None if self.best_path is None else str(self.best_path),
            "none": self.best_path if self.best_path is None else "set",
            "spread": [*self.seen],
            "config": dump_record(self.config),
            "level": Level.LOW,
            "phase": Phase.WARMUP.name,
            "trees": (self.moments, self.registered, nnx.state(self.model)),
            "arrays": [jax.random.key(0), np.zeros(2), np.float64(1)],
            "unknown": self.anything,
        }


class Converted(Values):
    def get_state(self) -> dict[str, Any]:
        return jax.tree.map(str, {"best": self.best_path})  # type: ignore[no-any-return]


class NoImplementer:
    def get_state(self) -> dict[str, Any]:
        return {"seen": {1}}
