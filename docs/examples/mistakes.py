from dataclasses import dataclass
from pathlib import Path

import jax

from substrax.records import load_record


@dataclass(frozen=True)
class Config:
    data: str | Path


config = load_record(Config, "config.json")
key = jax.random.key(0)
batch = jax.random.normal(key, (32, 10))
centred = batch - batch.mean(axis=1)
keep = jax.random.bernoulli(key, 0.9, batch.shape)
