"""The paths, shapes and dtypes of what a launch trains are those that the libraries give."""

import pytest

from substrax._analysis.domain import plans
from tests.support.planned import followed, listed, really, trained

HEAD = """
import jax, jax.numpy as jnp, optax
key, half = jax.random.key(0), jnp.bfloat16
x, ids = jnp.ones((2, 5, 8)), jnp.zeros((2, 5), jnp.int32)
"""
TRAIN = "\nstate = optax.sgd(0.1).init(params)\n"

LINEN = """
import flax, flax.linen as nn
class Block(nn.Module):
    width: int = 8
    @nn.compact
    def __call__(self, x, _=None):
        return x + nn.Dense(x.shape[-1])(nn.Dense(self.width)(nn.LayerNorm()(x))), None
class Scale(nn.Module):
    def setup(self):
        self.gain = self.param("gain", nn.initializers.ones, (8,))
    def __call__(self, x):
        return x * self.gain
class Pair(nn.Module):
    head: nn.Module
    def setup(self):
        self.blocks = [Block(width) for width in (3, 4)]
        self.net = nn.Sequential([nn.Dense(8), nn.relu, nn.Dense(8, use_bias=False)])
        self.named, self.unused, self.scale = nn.Dense(8, name="own"), nn.Dense(2), Scale()
    def __call__(self, x):
        for block in self.blocks:
            x = block(x)[0]
        return self.head(self.scale(self.named(self.net(x))))
class Model(nn.Module):
    @nn.compact
    def __call__(self, x):
        return {body}
model = {model}
variables = model.init(key, x)
params = variables["params"]
model.apply(variables, x, mutable=["batch_stats"])
"""
SCAN = "variable_axes={'params': 0}, split_rngs={'params': True}"
LINEN_BODIES = [
    "nn.Dense(3)(nn.Dense(4, param_dtype=half)(x))",
    "Block(4, name='first')(Block()(Block(6)(x)[0])[0])",
    "[nn.Dense(2, name=f'head_{i}')(x) for i in range(3)]",
    "(lambda shared: shared(shared(x)[0]))(Block())",
    "nn.ConvTranspose(2, (3,))(nn.Conv(4, (3,), feature_group_count=2)(x))",
    "nn.GroupNorm(2)(nn.RMSNorm()(nn.BatchNorm(use_running_average=False)(x)))",
    "nn.DenseGeneral((2, 3), axis=(-2, -1))(nn.Embed(7, 4)(ids))",
    "nn.MultiHeadDotProductAttention(2, qkv_features=6, normalize_qk=True)(x, x[..., :3])",
    "nn.RNN(nn.GRUCell(3))(nn.RNN(nn.OptimizedLSTMCell(4))(x))",
    "nn.Sequential([nn.Dense(3), nn.PReLU(), nn.Dense(2)])(x)",
    "x + self.param('bias', nn.initializers.normal(0.1), (8,), half)",
    "self.param('two', lambda key: (jnp.ones(3), jnp.ones((2, 8))))[0]",
    f"nn.scan(nn.remat(Block), {SCAN}, length=3)(4)(x, None)",
    f"nn.vmap(Block, {SCAN}, in_axes=None, axis_size=3)()(x)",
    f"nn.vmap(Scale, {SCAN})()(x)",
    "nn.scan(Block, variable_broadcast='params', split_rngs={'params': False})()(x, ids)",
    "nn.remat(Block)()(nn.jit(Block)()(x)[0])",
    "Pair(nn.Dense(2))(x)",
    "nn.Dense(2, name='a_%d' % 1)(nn.Dense(3, name='b_{}'.format(2))(x))",
    "nn.Embed(5, 8).embedding * x",
    "nn.Dense(3, kernel_init=nn.with_partitioning(nn.initializers.zeros, (None, 'm')))(x)",
]

NNX = """
from flax import nnx
rngs = nnx.Rngs(0)
class Model(nnx.Module):
    def __init__(self, *parts):
        self.parts, self.name = nnx.List(parts), "model"
        self.gain = nnx.Param(jnp.ones(3) * 0.5)
        self.count = nnx.Variable(jnp.zeros((), jnp.int32))
model = {model}
params = nnx.state(model, nnx.Param)
nnx.Optimizer(model, optax.adam(0.1), wrt=nnx.Param)
"""
NNX_MODELS = [
    "Model(nnx.Linear(3, 4, param_dtype=half, rngs=rngs), nnx.Dropout(0.1, rngs=rngs))",
    "Model(*[nnx.Embed(7, 4, rngs=rngs)] * 2)",
    "Model(nnx.BatchNorm(3, rngs=rngs), nnx.RMSNorm(3, rngs=rngs), nnx.GroupNorm(4, 2, rngs=rngs))",
    "Model(nnx.Conv(2, 4, (3, 3), rngs=rngs), nnx.ConvTranspose(2, 4, 3, rngs=rngs))",
    "nnx.MultiHeadAttention(2, 8, normalize_qk=True, use_bias=False, rngs=rngs)",
    "Model(nnx.GRUCell(2, 3, rngs=rngs), nnx.RNN(nnx.LSTMCell(2, 3, rngs=rngs)))",
    "Model(nnx.SimpleCell(2, 3, rngs=rngs), nnx.OptimizedLSTMCell(2, 3, rngs=rngs))",
    "nnx.Sequential(nnx.LoRA(3, 2, 4, rngs=rngs), nnx.relu, nnx.LayerNorm(4, rngs=rngs))",
    "Model(nnx.vmap(lambda k: nnx.Linear(3, 4, rngs=nnx.Rngs(k)))(jax.random.split(key, 5)))",
    "nnx.merge(*nnx.split(Model(nnx.Linear(3, 4, rngs=rngs)), nnx.Param, ...))",
    "(lambda g, s: nnx.merge(g, jax.tree.map(lambda a: a.astype(half), s)))(*nnx.split(Model()))",
    "nnx.vmap(lambda each: nnx.Linear(2, 3, rngs=each))(rngs.split(4))",
    "nnx.split_rngs(splits=3)(nnx.vmap(lambda each: nnx.LayerNorm(3, rngs=each)))(rngs)",
    "nnx.merge(*jax.device_put(nnx.split(Model(nnx.Dropout(0.1, rngs=rngs)))))",
]

EQUINOX = """
import equinox as eqx
class Model(eqx.Module):
    parts: list
    gain: jax.Array
    rate: float
    def __init__(self, *parts):
        self.parts, self.gain, self.rate = list(parts), jnp.ones(3), 0.5
model = {model}
params = eqx.filter(model, eqx.is_inexact_array)
"""
EQUINOX_MODELS = [
    "Model(eqx.nn.Linear(3, 4, dtype=half, key=key), eqx.nn.Dropout(), jax.nn.relu)",
    "eqx.nn.MLP(3, 2, 5, 2, key=key)",
    "Model(eqx.nn.MultiheadAttention(2, 8, key=key), eqx.nn.LayerNorm(8))",
    "eqx.nn.Sequential([eqx.nn.Conv2d(2, 4, 3, key=key), eqx.nn.Lambda(jnp.tanh)])",
    "Model(eqx.nn.Embedding(7, 3, key=key), eqx.nn.MaxPool2d(2))",
    "Model(eqx.nn.RMSNorm(3, use_bias=False), eqx.nn.Identity())",
    "eqx.filter_vmap(lambda k: Model(eqx.nn.GRUCell(2, 3, key=k)))(jax.random.split(key, 4))",
    "eqx.combine(*eqx.partition(Model(eqx.nn.LSTMCell(2, 3, key=key)), eqx.is_array))",
    "eqx.tree_at(lambda m: (m.gain, m.parts[0]), Model(eqx.nn.PReLU()), (jnp.ones(7), Model()))",
    "eqx.nn.make_with_state(eqx.nn.BatchNorm)(3, 'batch', mode='batch')[0]",
]

MODELS = [
    *(LINEN.format(body=each, model="Model()") + TRAIN for each in LINEN_BODIES),
    LINEN.format(body="x", model="Pair(Pair(nn.Dense(2, name='last')))") + TRAIN,
    *(NNX.format(model=each) for each in NNX_MODELS),
    *(EQUINOX.format(model=each) + TRAIN for each in EQUINOX_MODELS),
    "params = [{'w': jax.random.normal(key, (3, 4)) / 2, 'b': jnp.zeros(4, half)}]" + TRAIN,
]


@pytest.mark.parametrize("text", MODELS, ids=range(len(MODELS)))
def test_the_parameters_are_the_real_ones(tmp_path, text):
    [found] = trained(tmp_path, HEAD + text)
    assert [listed(found.parameters)] == really(HEAD + text, "params")


OPTIMIZERS = [
    "optax.adam(0.1, mu_dtype=half)",
    "optax.adamw(optax.linear_schedule(0.1, 0.0, 10), mask={'w': True, 'b': False})",
    "optax.chain(optax.clip_by_global_norm(1.0), optax.sgd(0.1, 0.9), optax.ema(0.9))",
    "optax.chain(optax.scale_by_adam(), optax.add_decayed_weights(0.1), optax.scale(-1))",
    "optax.MultiSteps(optax.lion(0.1), 4)",
    "optax.inject_hyperparams(optax.adamw)(learning_rate=lambda step: 0.1 / (step + 1))",
    "optax.inject_hyperparams(optax.sgd)(0.1, momentum=0.9)",
    "optax.masked(optax.adam(0.1), {'w': True, 'b': False})",
    "optax.rmsprop(0.1, momentum=0.9)",
    *(f"optax.{e}(0.1)" for e in ("adabelief", "adagrad", "adamax", "adamaxw", "amsgrad")),
    *(f"optax.{e}(0.1)" for e in ("lamb", "nadam", "nadamw", "radam", "sgd")),
]
PLAIN = HEAD + "params = {'w': jnp.ones((3, 4)), 'b': jnp.ones(4)}\n"


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_an_optimizers_state_is_the_real_one(tmp_path, optimizer):
    text = f"{PLAIN}state = {optimizer}.init(params)"
    [found] = trained(tmp_path, text)
    assert [listed(found.state)] == really(text, "state")


def count(folder, text):
    found = trained(folder, text)
    return found and plans.count([each.parameters for each in found])


STATES = """
from flax.training.train_state import TrainState
def train(seed):
    make = lambda: TrainState.create(apply_fn=None, params=params, tx=optax.adam(0.1))
    actor, critic, target = make(), make(), make()
    step = lambda states, _: ([each.apply_gradients(grads=params) for each in states], None)
    return jax.lax.scan(step, [actor, critic], length=3)
jax.jit(jax.vmap(train))(jnp.arange(7))
"""


def test_only_what_trains_is_counted_and_once_for_all_seeds(tmp_path):
    assert count(tmp_path, PLAIN + STATES) == 32


def test_an_unknown_state_leaves_the_count_known(tmp_path):
    [found] = trained(tmp_path, PLAIN + "optax.adafactor(0.1).init(params)")
    assert (plans.count([found.parameters]), plans.total_bytes([found.state])) == (16, None)


@pytest.mark.parametrize(
    "body",
    [
        "nn.Dense(3)(x + elsewhere.Layer()(x))",
        "elsewhere.head(nn.Dense(3)(x))",
        "nn.Dense(3)(x) if elsewhere.flag else x",
        "[nn.Dense(3)(x) for _ in range(elsewhere.depth)]",
        "nn.Dense(elsewhere.width)(x)",
        "([nn.Dense(3)(x) for _ in range(elsewhere.depth)], x)[1]",
        "distrax.Categorical(elsewhere.head(nn.Dense(3)(x)))",
        "nn.Embed(5, 8).embedding.shape",
        "nn.WeightNorm(nn.Dense(3))(x)",
    ],
)
def test_a_count_that_rests_on_what_is_unknown_is_absent(tmp_path, body):
    text = "import distrax, elsewhere" + HEAD + LINEN.format(body=body, model="Model()") + TRAIN
    assert count(tmp_path, text) is None


@pytest.mark.parametrize("depth", [3, 40, 700])
def test_a_long_loop_of_layers_is_never_miscounted(tmp_path, depth):
    body = f"x\n    @nn.compact\n    def deep(self, x):\n        for _ in range({depth}):\n"
    body += "            x = nn.Dense(8)(x)\n        return x"
    text = LINEN.format(body=body, model="Model()").partition("variables =")[0]
    found = count(tmp_path, f"{HEAD}{text}params = model.init(key, x, method='deep'){TRAIN}")
    assert found == 72 * depth or (found is None and depth > 3)


@pytest.mark.parametrize(
    ("use", "code"),
    [
        ("model.apply(variables, x[..., :3])", "array-shape"),
        ("model.apply(params, x)", "module-state"),
        ("model.apply({'params': variables}, x)", "module-state"),
        ("model.apply({'params': {'Dense_1': params['Dense_0']}}, x)", "module-state"),
        ("params['Dense_0']['kernel'] @ jnp.ones(8)", "array-shape"),
        ("flax.core.freeze(variables).pop('params')[1]['Dense_0']['bias'] + x", "array-shape"),
        ("model.apply(flax.core.unfreeze(flax.core.freeze(variables)), x)", None),
        ("flax.traverse_util.flatten_dict(params); jax.tree.map_with_path(print, params)", None),
        ("jax.tree.leaves_with_path(params); model.apply(params, x)", "module-state"),
        ("model.apply({'params': variables.pop('params')}, x)", None),
    ],
)
def test_the_variables_are_checked_where_they_are_used(tmp_path, use, code):
    text = HEAD + LINEN.format(body="nn.Dense(3)(x)", model="Model()") + use
    assert {each.code for each in followed(tmp_path, text)[1]} == ({code} if code else set())
    if code:
        with pytest.raises(Exception, match=r"(?i)shape|param"):
            really(text)
    else:
        really(text)


def test_the_array_half_of_one_of_two_modules_is_not_none(tmp_path):
    text = """
import equinox as eqx
def half_of(model):
    return eqx.partition(model, eqx.is_array)[0]
def step(carry, _):
    model = eqx.nn.Linear(2, 2, key=key) if len(repr(key)) else eqx.nn.Linear(2, 3, key=key)
    return half_of(model), None
jax.lax.scan(step, half_of(eqx.nn.Linear(2, 2, key=key)), length=2)
"""
    really(HEAD + text)
    assert "transform-call" not in {each.code for each in followed(tmp_path, HEAD + text)[1]}
