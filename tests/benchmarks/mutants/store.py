"""Keeps the judged mutants, as judging takes far longer than scoring."""

import ast
import hashlib
import json
import sys
from concurrent.futures import ProcessPoolExecutor
from importlib.metadata import version
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

from tests.benchmarks.mutants.model import Model
from tests.benchmarks.mutants.scratch import cache

GENERATOR = ("edits.py", "drawing.py", "running.py")


class Mutant(NamedTuple):
    kind: str
    line: int
    edit: str
    error: str
    text: str


class Sample(NamedTuple):
    model: Model
    mutants: list[Mutant]
    array_lines: list[int]


def sample_of(model, seed):
    path = cache() / f"{model.name}-{seed}-{_digest(model)}.json"
    if not path.exists():
        print(f"Judging the mutants of {model.name}", file=sys.stderr)
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            drawn = pool.submit(_draw, model, seed).result()
        cache().mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(drawn))
    kept = json.loads(path.read_text())
    return Sample(model, [Mutant(**each) for each in kept["mutants"]], kept["array_lines"])


def _draw(model, seed):
    from tests.benchmarks.mutants.drawing import draw  # Scoring need not load jax.

    return draw(model, seed)


def _digest(model):
    texts = [model.driver, *(Path(__file__).with_name(each).read_text() for each in GENERATOR)]
    versions = [version(each) for each in ("jax", "flax", "equinox", "einops")]
    parts = [model, model.package, versions, [ast.dump(ast.parse(each)) for each in texts]]
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]
