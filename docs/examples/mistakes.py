from dataclasses import dataclass
from pathlib import Path

import jax

from substrax.records import load_record


@dataclass(frozen=True)
class Config:
    data: str | Path
    class_weights: jax.Array


def main() -> Config:
    return load_record(Config, "config.json")
