from dataclasses import dataclass
from pathlib import Path

import jax.numpy as jnp

from substrax.records import load_record


@dataclass(frozen=True)
class Config:
    data: str | Path


config = load_record(Config, "config.json")
batch = jnp.ones((32, 10))
centred = batch - batch.mean(axis=1)
