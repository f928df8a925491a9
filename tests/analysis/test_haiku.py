"""Haiku's layers are followed through their own source, and Haiku is the judge."""

import pytest

from substrax._analysis.domain import plans
from tests.support.planned import followed, leaf_of, listed, really

SCRIPT = """
import haiku as hk, jax, jax.numpy as jnp
class MyBlock(hk.Module):
    def __init__(self, width, name=None):
        super().__init__(name=name)
        self.inner = hk.Linear(width)
    def gate(self, x):
        return x * hk.get_parameter("gain", [x.shape[-1]], init=jnp.ones)
    def head(self, x):
        return hk.Linear(2)(x)
    def __call__(self, x):
        return hk.Linear(x.shape[-1], with_bias=False)(self.gate(self.inner(x)))
def unrolled(core, x):
    return hk.dynamic_unroll(core, x, core.initial_state(x.shape[0]), time_major=False)[0]
model = hk.without_apply_rng(hk.transform(lambda x: {body}))
x = jnp.ones((2, 5, 8))
params = model.init(jax.random.key(0), x)
result = model.apply(params, x)
"""
BODIES = [
    "hk.Linear(3)(hk.Linear(4)(hk.Flatten()(x)))",
    "hk.nets.MLP([4, 3])(x)",
    "MyBlock(3)(MyBlock(4, name='first')(MyBlock(6)(x)))",
    "(lambda block: block.head(block(block(x))))(MyBlock(3))",
    "hk.Sequential([hk.Linear(4), jax.nn.relu, hk.LayerNorm(-1, True, True)])(x)",
    "hk.Embed(7, 4)(jnp.zeros(3, jnp.int32))",
    "hk.Conv1D(4, 3)(x)",
    "hk.Conv2D(4, (3, 2), stride=2)(x[..., None])",
    "hk.MultiHeadAttention(2, 3, w_init=hk.initializers.VarianceScaling())(x, x, x)",
    "unrolled(hk.VanillaRNN(4), x)",
    "unrolled(hk.LSTM(4), x)",
    "unrolled(hk.GRU(4), x)",
]


@pytest.mark.parametrize("body", BODIES)
def test_the_output_has_its_real_shape(tmp_path, body):
    text = SCRIPT.format(body=body)
    [[(shape, _)]] = [each.values() for each in really(text, "result")]
    assert leaf_of(tmp_path, text, "result")[0] == shape


@pytest.mark.parametrize("body", BODIES)
def test_the_parameters_are_the_real_ones(tmp_path, body):
    text = SCRIPT.format(body=body)
    [made] = followed(tmp_path, text)[0].of(plans.Trained)
    assert [listed(made.about.parameters)] == really(text, "params")


def test_other_features_than_those_of_init_are_found(tmp_path):
    body = "x @ hk.get_parameter('w', (x.shape[-1], 3), init=jnp.zeros)"
    text = SCRIPT.format(body=body) + "model.apply(params, x[..., :3])"
    assert [each.code for each in followed(tmp_path, text)[1]] == ["array-shape"]
    with pytest.raises(ValueError, match="retrieved shape"):
        really(text)
