"""What only a launch that the user gives can know of gradients and of dtypes."""

import json
import runpy

import jax
import numpy as np
import pytest

from substrax.cli import main

PLAIN = """
import jax, jax.numpy as jnp, optax

def loss(params, x):
    return jnp.mean(jnp.tanh(x @ params["body"]){more})

params = {{"body": jnp.ones((3, 2)), "head": jnp.ones(2)}}
optimizer = optax.sgd(0.1)
state = optimizer.init(params)
grads = jax.jit(jax.grad(loss))(params, jnp.ones((4, 3)))
updates, state = optimizer.update(grads, state)
"""
NNX = """
import jax, jax.numpy as jnp, optax
from flax import nnx

class Model(nnx.Module):
    def __init__(self, rngs):
        self.body, self.head = nnx.Linear(3, 2, rngs=rngs), nnx.Linear(2, 2, rngs=rngs)

    def __call__(self, x):
        return {output}

model = Model(nnx.Rngs(0))
optimizer = nnx.Optimizer(model, optax.sgd(0.1), wrt=nnx.Param)
grads = nnx.grad(lambda model: model(jnp.ones((4, 3))).mean())(model)
optimizer.update(model, grads)
"""
DOUBLE = "{first}\nimport jax.numpy as jnp\nx = jnp.zeros(3, dtype=jnp.float64)\n"


@pytest.fixture
def plan(tmp_path, monkeypatch, capsys):
    def run(text, *options):
        (tmp_path / "train.py").write_text(text)
        main(["plan", *options, "train.py"])
        output = capsys.readouterr().out
        return json.loads(output) if options else output

    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("JAX_ENABLE_X64", raising=False)
    return run


@pytest.mark.parametrize(
    ("text", "count"),
    [
        (PLAIN.format(more=""), 1),
        (PLAIN.format(more=' @ params["head"]'), 0),
        (PLAIN.format(more=" + optax.tree.norm(params)"), 0),
        (NNX.format(output="self.body(x)"), 2),
        (NNX.format(output="self.head(self.body(x))"), 0),
    ],
    ids=["unread", "read", "read_by_a_library", "unread_layer", "read_layer"],
)
def test_the_marked_parameters_are_those_with_no_gradient(plan, text, count):
    [tree] = plan(text, "--format", "json")["trees"]
    marked = [each["path"][0] for each in tree if each["unread"]]
    grads = runpy.run_path("train.py")["grads"]
    dead = [name for name in grads for each in jax.tree.leaves(grads[name]) if not np.any(each)]
    assert marked == dead == ["head"] * count


def test_the_text_marks_them(plan):
    [line] = (each for each in plan(PLAIN.format(more="")).splitlines() if "never read" in each)
    assert line.split()[0] == "head"


def codes(data):
    return [each["code"] for each in data["findings"]]


def test_float64_needs_its_flag(plan):
    assert codes(plan(DOUBLE.format(first=""), "--format", "json")) == ["array-precision"]
    with pytest.warns(UserWarning, match="float64"):
        assert runpy.run_path("train.py")["x"].dtype == np.float32


@pytest.mark.parametrize(
    "first",
    [
        "import jax; jax.config.update('jax_enable_x64', True)",
        "import os; os.environ['JAX_ENABLE_X64'] = '1'",
    ],
)
def test_the_script_may_set_the_flag(plan, first):
    assert codes(plan(DOUBLE.format(first=first), "--format", "json")) == []


def test_a_variable_that_is_set_after_the_import_is_not_read(plan):
    text = "import jax.numpy as jnp\nimport os\nos.environ['JAX_ENABLE_X64'] = '1'\njnp.zeros(3)\n"
    assert codes(plan(text, "--format", "json")) == ["library-call"]


def test_the_environment_may_set_the_flag(plan, monkeypatch):
    monkeypatch.setenv("JAX_ENABLE_X64", "True")
    assert codes(plan(DOUBLE.format(first=""), "--format", "json")) == []


def test_a_check_does_not_know_the_environment(plan, tmp_path):
    (tmp_path / "train.py").write_text(DOUBLE.format(first=""))
    assert main(["check", "train.py"]) == 0
