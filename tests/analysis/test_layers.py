"""Each layer is really made and called, on right and wrong inputs, and the analysis is judged."""

import random
import re

import pytest

from substrax._analysis.domain import dims
from substrax._analysis.domain.values import Object
from substrax._analysis.finding import Finding
from substrax._analysis.libraries import table
from substrax._analysis.libraries.equinox import nn as equinox_layers
from substrax._analysis.libraries.flax import linen_layers, nnx_layers
from tests.support import expressions, flow, judging, layer_calls

CALLS = [(rank, f"{made}({called})") for rank, made, called in layer_calls.LAYERS]
CALLS += layer_calls.OTHERS
CALLS += [
    (rank, f"{made}.init_with_output(jax.random.key(0), {called})[0]")
    for rank, made, called in layer_calls.LINEN
]
MOST_TRIES = 40


def operands(rng, rank):
    """Mostly of the rank that is right."""
    rank = max(rank + rng.choice((0, 0, 0, 0, 1, -1)), 0)
    first = tuple(rng.choices((1, 2, 2, 3, 4, 4, 6, 6), k=rank))
    others = [first[::-1], first[1:], (2, *first[1:]), (*first[:-1], 1), (*first[:-1], 3)]
    dtype = rng.choice(("float32",) * 4 + ("float16", "int32", "float64"))
    return {"a": (first, dtype), "b": (rng.choice(others), dtype)}


def trials(rank, template, views):
    """Until enough have run."""
    rng, ran = random.Random(template), 0
    for _ in range(MOST_TRIES * judging.SCALE):
        text = expressions.expression(rng, template, layer_calls.CHOICES)
        arrays = operands(rng, rank)
        # Of an unknown rank we take it that one example is given, though a matrix may run by luck.
        may_be_lucky = re.search(r"eqx.nn.(Linear|MLP|\w+Cell)", text) and len(arrays["a"][0]) > 1
        used = [each for each in views if each is not judging.vague or not may_be_lucky]
        runs, claim, wrong = judging.judge(text, arrays, "jax", rng, used)
        yield text, runs, claim, wrong
        ran += runs
        if ran >= 3 * judging.SCALE:
            return


@pytest.mark.parametrize("library", ["nnx", "eqx", "nn", "jax", "(lambda"])
def test_a_call_gives_the_real_shape_or_is_reported_only_if_it_fails(library):
    wrong, failed, caught = [], 0, 0
    for rank, template in CALLS:
        if not re.match(rf"{re.escape(library)}\b", template):
            continue
        found = list(trials(rank, template, (judging.exact, judging.vague, judging.named)))
        wrong += [each for *_, false in found for each in false][:1]
        if not any(runs and is_known(claim) for _, runs, claim, _ in found):
            wrong.append(f"Never known: {template}")
        failed += sum(not runs for _, runs, _, _ in found)
        caught += sum(isinstance(claim, Finding) for _, _, claim, _ in found)
    assert not wrong, "\n".join(wrong)
    # The rest fail for a dtype, an option or an empty axis.
    assert caught >= 0.6 * failed


def is_known(claim):
    if hasattr(claim, "items"):
        return is_known(claim.items[0])
    shape = getattr(claim, "dims", [None])
    return None not in shape and dims.rank(shape) is not None


def test_a_layer_has_the_real_weights_and_sizes():
    found = (e for rank, made, _ in layer_calls.LAYERS for e in trials(rank, made, [judging.exact]))
    # We report some layers at once that fail only when they are called.
    made = [false for _, runs, claim, false in found if runs and isinstance(claim, Object)]
    assert len(made) > 2 * len(layer_calls.LAYERS)
    assert not any(made), "\n".join(each for false in made for each in false)


def test_every_row_is_tried():
    tried = set(re.findall(r"\w+", " ".join(template for _, template in CALLS)))
    rows = nnx_layers.ROWS + linen_layers.ROWS + equinox_layers.ROWS
    assert {name for row in rows for name in row.names.split()} <= tried


@pytest.mark.parametrize(
    ("module", "home", "others"),
    [
        (judging.eqx.nn, "equinox.nn", {"State", "StateIndex", "StatefulLayer"}),
        (judging.nnx, "flax.nnx", {"RNNCellBase"}),
    ],
)
def test_every_layer_has_a_row(module, home, others):
    own = (
        n for n, e in vars(module).items() if getattr(e, "__module__", "").startswith(f"{home}.")
    )
    names = {n for n in own if ".nn." in getattr(module, n).__module__}
    assert {name for name in names if f"{home}.{name}" not in table.every_row()} <= others


@pytest.mark.parametrize(
    "call",
    [
        "eqx.nn.Linear(3, 5, key=key)(jnp.ones((8, 3)))",
        "eqx.nn.MLP(3, 5, 7, 2, key=key)(jnp.ones((8, 3)))",
        "eqx.nn.LayerNorm(3)(jnp.ones((8, 3)))",
        "eqx.nn.Embedding(9, 3, key=key)(jnp.ones(8, int))",
        "eqx.nn.Conv2d(3, 5, 1, key=key)(jnp.ones((8, 3, 4, 4)))",
        "eqx.nn.GRUCell(3, 5, key=key)(jnp.ones((8, 3)), jnp.ones((8, 5)))",
    ],
)
def test_a_forgotten_vmap_is_named(call):
    assert "map the layer with jax.vmap" in flow.outcome(f"def f(key):\n  {call}").fix


def test_a_subclass_of_a_layer_is_that_layer():
    found = flow.findings("""\
        class Padded(eqx.nn.Conv1d):
            def __init__(self, channels, *, key):
                super().__init__(channels, 2 * channels, 3, key=key)
            def __call__(self, x):
                return super().__call__(jnp.pad(x, ((0, 0), (2, 0))))
        def f(key):
            Padded(3, key=key)(jnp.ones((3, 8))) + jnp.ones((6, 8))
            Padded(3, key=key)(jnp.ones((8, 3)))
        """)
    assert len(found) == 1


def test_a_layer_may_be_an_instance_of_its_base_class():
    assert not flow.findings("""\
        def f(key, rngs):
            conv = eqx.nn.Conv2d(3, 3, 1, key=key)
            lora = nnx.LoRALinear(2, 2, lora_rank=1, rngs=rngs)
            jnp.ones(3 if isinstance(conv, eqx.nn.Conv) else 2) + jnp.ones(3)
            jnp.ones(3 if isinstance(lora, nnx.Linear) else 2) + jnp.ones(3)
        """)


def test_inference_mode_sets_the_flag_of_every_module():
    assert not flow.findings("""\
        class Head(eqx.Module):
            inference: bool
            def __call__(self, x):
                return x if self.inference else x[:2]
        def f():
            eqx.nn.inference_mode([Head(False)])[0](jnp.ones(3)) + jnp.ones(3)
        """)
