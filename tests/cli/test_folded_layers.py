"""A long list of like layers is one layer and a count, and any other list is not."""

import ast
import json

import pytest

from substrax._analysis.interpreter import statements
from tests.support import checkers

SCRIPT = """
import sys
import jax, optax
import jax.numpy as jnp
from flax import nnx

count, rngs = int(sys.argv[1]), nnx.Rngs(0)
shared = nnx.Linear(4, 4, rngs=rngs)
{}
model = Model(layers)
optimizer = nnx.Optimizer(model, optax.adam(0.1), wrt=nnx.Param)
for step in range(10_000):
    optimizer.update(model, nnx.grad(lambda model: model(jnp.ones((2, 4))).sum())(model))
"""
MODEL = """
class Model(nnx.Module):
    def __init__(self, layers):
        self.layers = nnx.List(layers)
    def __call__(self, x):
        for layer in self.layers:
            x = layer(x)
        return x
"""
LISTED = "layers = [nnx.Linear(4, 4, rngs=rngs) for _ in range(count)]"
APPENDED = "layers = []\nfor _ in range(count):\n    layers.append(nnx.Linear(4, 4, rngs=rngs))"
MIXED = "layers = [nnx.Linear(4, 4, use_bias=i % 3 == 0, rngs=rngs) for i in range(count)]"
SHARED = "layers = [shared for _ in range(count)]"


def counted(folder, command, making, count):
    checkers.write(folder, {"train.py": SCRIPT.format(MODEL + making)})
    plan = json.loads(command("plan", "--format=json", "train.py", str(count))[1])
    assert plan["findings"] == []
    return plan["parameters"]


@pytest.mark.parametrize(("making", "count"), [(MIXED, 30 * 16 + 10 * 4), (SHARED, 20)])
def test_other_layers_are_counted_one_by_one(tmp_path, command, making, count):
    assert counted(tmp_path, command, making, 30) == count


@pytest.mark.parametrize("making", [LISTED, APPENDED])
def test_ten_times_the_layers_take_no_more_statements(tmp_path, command, monkeypatch, making):
    calls, runners, assign = [], statements._RUNNERS, statements._RUNNERS[ast.Assign]
    monkeypatch.setitem(runners, ast.Assign, lambda *e: calls.append(e) or assign(*e))
    assert counted(tmp_path, command, making, 80) == 80 * 20
    few = len(calls)
    assert counted(tmp_path, command, making, 800) == 800 * 20
    assert len(calls) - few <= few
