"""What is reported for a project on old libraries, or on unknown ones, really fails there."""

import json
import random
import re
import subprocess
from pathlib import Path

import pytest

from substrax._analysis import api, versions
from substrax._analysis.project.source import Source
from substrax._analysis.versions import Versions
from tests.analysis import test_layers
from tests.support import environments, expressions, hazards, judging, layer_calls, what_runs
from tests.support.cases import INSTALLED

OLDEST = (
    *("jax==0.4.26", "jaxlib==0.4.26", "rich", "optax==0.2.2", "equinox==0.11.4"),
    *("chex==0.1.86", "orbax-checkpoint==0.5.20", "numpy==1.26.4", "scipy==1.13.1", "einops"),
)
# What these report runs, and does its harm on any version.
SILENT = ("key-reuse", "array-broadcast")
IMPORTS = (
    "import jax, jax.numpy as jnp, numpy as np, optax, einops, equinox as eqx\n"
    "from flax import linen as nn, nnx\n"
)


def program(text, arrays, module="jnp"):
    made = "".join(f"  {n} = {module}.ones({s}, '{dtype}')\n" for n, (s, dtype) in arrays.items())
    # Old versions leave some checks to the compiler, which only what passes the others need meet.
    run = "jax.eval_shape(f)\njax.jit(f)()" if module == "jnp" else "f()"
    return f"{IMPORTS}def f():\n  xp = {module}\n{made}  return {text}\n{run}\n"


# Each is reported with today's versions, and runs on the oldest.
CHANGED = (
    "jax.jit(lambda x: x, static_argnames='other')(1.0)",
    "jax.tree.map(lambda a, b: a, {'w': None}, {'w': 1.0})",
    "nnx.dot_product_attention(*[jnp.ones((1, 3, 2, n)) for n in (4, 4, 6)])",
    "nnx.Optimizer(nnx.Linear(2, 2, rngs=nnx.Rngs(0)), optax.sgd(0.1))",
    "m = nnx.Linear(2, 2, rngs=nnx.Rngs(0))\n"
    "nnx.Optimizer(m, optax.sgd(0.1), wrt=nnx.Param).update(nnx.state(m, nnx.Param))",
    "class M(nnx.Module):\n  def __init__(self):\n    self.all = [jnp.ones(2)]\nM()",
)


def programs(tries):
    yield from (IMPORTS + each for each in CHANGED)
    for case in hazards.cases("wrong"):
        # What only warns does its harm on any version.
        if re.fullmatch(r"Raises .*Error\.", case.outcome) and not case.is_script:
            yield f"{case.alone()}\n{case.name}()\n"
    rng = random.Random(0)
    for _ in range(tries):
        for rank, template in test_layers.CALLS:
            text = expressions.expression(rng, template, layer_calls.CHOICES)
            yield program(text, test_layers.operands(rng, rank))
        for template in expressions.SHARED + expressions.JAX_ONLY:
            yield program(expressions.expression(rng, template), judging.operands(rng, 0))
        for template in expressions.SHARED:
            yield program(expressions.expression(rng, template), judging.operands(rng, 0), "np")


def reported(text, known):
    report = api.analyse(Source("case", "case.py", text), lambda _: None, known)
    assert not report.faults, report.faults
    return [each.message for each in report.findings if each.code not in SILENT]


def false_alarms(python, tries):
    """How many programs are reported, and the findings of each that runs."""
    folders = Path(python).parents[1].glob("lib/*/site-packages/*")
    old = Versions(versions.installed(each.name for each in folders))
    found = {e: reported(e, old) or reported(e, versions.UNKNOWN) for e in programs(tries)}
    flagged = [text for text, messages in found.items() if messages]
    control = program("a + 1", {"a": ((2,), "float32")})
    given = json.dumps([control, *flagged])
    command = [python, "-I", what_runs.__file__]
    done = subprocess.run(command, input=given, capture_output=True, text=True, check=True)
    first, *running = json.loads(done.stdout)
    assert first == control
    return len(flagged), {text: found[text] for text in running}


@pytest.mark.parametrize("text", CHANGED)
def test_what_has_changed_is_reported_only_with_new_versions(text):
    assert not what_runs.runs(IMPORTS + text)
    assert reported(IMPORTS + text, INSTALLED)
    assert not reported(IMPORTS + text, versions.UNKNOWN)


def test_an_nnx_object_may_hold_a_plain_list():
    text = IMPORTS + CHANGED[-1].replace("nnx.Module", "nnx.Object")
    assert what_runs.runs(text)
    assert not reported(text, INSTALLED)


@pytest.mark.slow
def test_what_is_reported_fails_on_the_oldest_versions(tmp_path):
    python = environments.environment_on("3.12", tmp_path / "old", *OLDEST)
    environments.install(python, "--no-deps", "flax==0.8.5")  # It asks for jax 0.4.27.
    count, false = false_alarms(python, tries=6)
    assert count > 500
    assert not false, "\n".join(f"{text}{messages}" for text, messages in false.items())
