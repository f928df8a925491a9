"""Devices, shardings and dtypes in a launch. jax on eight devices is the judge."""

import json
import os
import subprocess
import sys

import pytest

from substrax._analysis.domain import plans
from tests.support.planned import followed, leaf_of, trained

HEAD = """
import jax, jax.numpy as jnp, numpy as np, optax, flax.linen as nn
from flax import jax_utils, nnx
from jax.experimental import mesh_utils
from jax.sharding import AxisType, Mesh, NamedSharding, PartitionSpec as P
key, three = jax.random.key(0), jnp.ones(3)
auto = Mesh(np.array(jax.devices()).reshape(2, -1), ("data", "model"))
explicit = jax.make_mesh((2, jax.device_count() // 2), ("data", "model"))
on = lambda *axes: NamedSharding(auto, P(*axes))
def under(mesh, make):
    with jax.set_mesh(mesh):
        return make()
def linear(*axes, features=8):
    init = nnx.with_partitioning(nnx.initializers.lecun_normal(), axes)
    return nnx.state(nnx.Linear(4, features, kernel_init=init, rngs=nnx.Rngs(0)), nnx.Param)
def dense(*axes):
    model = nn.Dense(8, kernel_init=nn.with_partitioning(nn.initializers.ones, axes))
    init = lambda: model.init(key, jnp.ones(4))
    return jax.jit(init, out_shardings=nn.get_sharding(jax.eval_shape(init), auto))()
"""
RIGHT = [
    "jax.device_put(jnp.ones((4, 8)), on('data', 'model')) * 2",
    "jax.device_put({'a': jnp.ones(8), 'b': jnp.ones(4)}, {'a': on(('data', 'model')), 'b': on()})",
    "jax.jit(lambda: jnp.ones((4, 8), jnp.bfloat16), out_shardings=on(None, 'model'))()",
    "under(explicit, lambda: jax.random.normal(key, (4, 8), out_sharding=P('data')) / 3)",
    "under(explicit, lambda: jax.sharding.reshard(jnp.ones((4, 8)), P(None, 'model')))",
    "under(explicit, lambda: jax.nn.initializers.normal()(key, (4, 8), 'float32', P('model')))",
    "under(explicit, lambda: jax.vmap(lambda _: jnp.ones(8, out_sharding=P('model')))(three))",
    "under(auto, lambda: linear(None, 'model'))",
    "under(explicit, lambda: linear('data', 'model'))",
    "dense('data', None)",
]
WRONG = [
    "jax.device_put(jnp.ones((4, 6)), on('data', 'model'))",
    "jax.make_mesh((4, 4), ('data', 'model'))",
    "mesh_utils.create_device_mesh((jax.local_device_count() // 3, 3))",
    "jax.pmap(lambda x: x)(jnp.ones(jax.process_count() * 9))",
    "under(explicit, lambda: jnp.zeros((8, 3), out_sharding=P('batch')))",
    "under(explicit, lambda: jnp.zeros((8, 3), out_sharding=P(None, 'model')))",
    "under(explicit, lambda: jnp.zeros(8, out_sharding=P('data', 'model')))",
    "under(explicit, lambda: jax.sharding.reshard(jnp.ones(6), P('model')))",
    "under(explicit, lambda: jax.lax.with_sharding_constraint(jnp.ones(8), P('data')))",
    "jax.lax.with_sharding_constraint(jnp.ones(8), NamedSharding(explicit, P('data')))",
    "under(auto, lambda: linear(None, 'modle'))",
    "under(auto, lambda: linear(None, 'model', features=6))",
    "under(explicit, lambda: linear(None, 'data', 'model'))",
    "dense('modle', None)",
]
JUDGE = """
def outcome(text):
    try:
        leaves = jax.tree.leaves(eval(text))
    except Exception:
        return None
    return sum(each.addressable_shards[0].data.nbytes for each in leaves)
import json, sys
print(json.dumps({text: outcome(text) for text in sys.argv[1:]}))
"""


@pytest.fixture(scope="module")
def outcomes():
    """The bytes on one device, or None for what raises."""
    environment = os.environ | {"JAX_NUM_CPU_DEVICES": "8"}
    command = [sys.executable, "-c", HEAD + JUDGE, *RIGHT, *WRONG]
    return json.loads(subprocess.check_output(command, env=environment).splitlines()[-1])


def test_the_bytes_on_a_device_are_the_real_ones(tmp_path, outcomes):
    def planned(text):
        [found] = trained(tmp_path, f"{HEAD}optax.sgd(0.1).init({text})", devices=8)
        return plans.total_bytes([found.parameters])

    assert None not in map(outcomes.get, RIGHT)
    assert {text: planned(text) for text in RIGHT} == {text: outcomes[text] for text in RIGHT}


def test_a_layout_that_raises_is_found(tmp_path, outcomes):
    assert [text for text in WRONG if outcomes[text] is not None] == []
    codes = {text: {e.code for e in followed(tmp_path, HEAD + text, 8)[1]} for text in WRONG}
    assert codes == {text: {"sharding-spec"} for text in WRONG}


def test_without_devices_their_number_is_unknown(tmp_path):
    assert not followed(tmp_path, "\n".join([HEAD, *WRONG[:4]]))[1]


def test_the_layout_is_that_of_the_step(tmp_path):
    text = """
params, tx = jnp.ones((8, 8)), optax.adam(0.1)
params, state = jax.device_put((params, tx.init(params)), on())
params = jax.device_put(params, on("model"))
"""
    [before] = trained(tmp_path, HEAD + text, 8)
    [after] = trained(tmp_path, f"{HEAD}{text}jax.jit(tx.update)(params, state, params)", 8)
    assert plans.total_bytes([before.parameters]) is None
    assert [plans.total_bytes([each]) for each in (after.parameters, after.state)] == [64, 516]


def test_a_compiled_function_is_recorded_with_its_arguments(tmp_path):
    text = "def step(x, n): jax.jit(jnp.sin)(x)\njax.jit(step, static_argnums=1)(three, 2)"
    [event] = followed(tmp_path, HEAD + text)[0].of(plans.Compiled)
    assert event.about.name == "step"
    assert event.about.arguments == (("x", "float32 (3,)"), ("n", "2"))


def test_a_compiled_function_may_be_given_a_number_that_is_not_known(tmp_path):
    text = "def step(n, rates): ...\njax.jit(step, static_argnums=0)(int(input()), {'a': 0.5})"
    [event] = followed(tmp_path, HEAD + text)[0].of(plans.Compiled)
    assert [name for name, _ in event.about.arguments] == ["n", "rates"]
    assert event.about.arguments[0][1] == "int"


LAYERS = """
import equinox as eqx, grain
x, half, rngs = jnp.ones((2, 4)), jnp.bfloat16, nnx.Rngs(0)
run = lambda model, x: model.apply(model.init(key, x), x)
rows = [{"x": np.zeros(3, np.float32)}] * 8
"""


@pytest.mark.parametrize(
    "text",
    [
        "nnx.Linear(4, 3, dtype=half, rngs=rngs)(x)",
        "nnx.Linear(4, 3, param_dtype=half, rngs=rngs)(x)",
        "nnx.Linear(4, 3, param_dtype=half, rngs=rngs)(x.astype(half))",
        "nnx.LayerNorm(4, dtype='float16', rngs=rngs)(x)",
        "nnx.Embed(4, 3, param_dtype=half, rngs=rngs)(jnp.arange(2))",
        "nnx.MultiHeadAttention(2, 4, dtype=half, decode=False, rngs=rngs)(x)",
        "run(nn.Dense(3, dtype=half), x)",
        "run(nn.Dense(3, param_dtype=half), x.astype(half))",
        "run(nn.SelfAttention(2, dtype=half), x)",
        "eqx.nn.Linear(4, 3, dtype=half, key=key)(x[0].astype(half))",
        "eqx.nn.Linear(4, 3, key=key)(x[0])",
        "(x.astype(half) * 2.0 + x).sum(0) * jnp.arange(4)",
        "jnp.zeros(3, jnp.int32) + jnp.arange(3)",
        "grain.MapDataset.source(rows).shuffle(seed=0).batch(4)[0]['x']",
        "grain.MapDataset.range(9).map(lambda _: np.ones(2, 'f4')).repeat().batch(2)[0]",
        "np.memmap(PATH, np.uint16, 'r', shape=(4, 2))[np.random.default_rng(0).permutation(3)]",
    ],
)
def test_an_array_has_one_dtype_and_its_real_shape(tmp_path, text):
    (tmp_path / "data").write_bytes(bytes(16))
    text = text.replace("PATH", repr(str(tmp_path / "data")))
    head, scope = HEAD.partition("auto =")[0] + LAYERS, {}
    exec(f"{head}result = {text}", scope)
    assert leaf_of(tmp_path, head, text) == (scope["result"].shape, scope["result"].dtype.name)


def test_replicate_adds_the_axis_of_the_devices(tmp_path):
    text = "jax_utils.replicate({'a': jnp.ones(3)})['a']"
    assert leaf_of(tmp_path, HEAD, text, 8) == ((8, 3), "float32")


@pytest.mark.parametrize(
    ("flag", "dtype"), [("False", "float32"), ("True", "float64"), ("f()", None)]
)
def test_the_default_width_is_as_the_script_sets_it(tmp_path, flag, dtype):
    text = f"jax.config.update('jax_enable_x64', {flag})\noptax.sgd(0.1).init(jnp.ones(3))"
    [found] = trained(tmp_path, f"import jax, jax.numpy as jnp, optax\nfrom other import f\n{text}")
    assert found.parameters.leaves[0].dtype == dtype
