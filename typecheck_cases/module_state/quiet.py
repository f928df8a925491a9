"""Programs that look wrong and are right."""


import equinox as eqx
import jax
import jax.numpy as jnp
from flax import linen as nn
from flax import nnx


def quiet_evaluated_under_jit():
    norm = nnx.BatchNorm(3, rngs=nnx.Rngs(0))
    model = nnx.Sequential(norm, nnx.Dropout(0.5))
    model.eval()
    return jax.jit(lambda model, x: model(x))(model, jnp.ones((2, 3)))


def quiet_split_and_merged():
    norm = nnx.BatchNorm(3, rngs=nnx.Rngs(0))
    graph, state = nnx.split(norm)

    @jax.jit
    def step(state, x):
        module = nnx.merge(graph, state)
        return module(x), nnx.state(module)

    y, state = step(state, jnp.ones((2, 3)))
    nnx.update(norm, state)
    return y


def quiet_stateless_closure():
    layer = nnx.Linear(3, 2, rngs=nnx.Rngs(0))
    return jax.jit(lambda x: layer(x))(jnp.ones(3))


def quiet_keys_at_the_call():
    return nnx.Dropout(0.5)(jnp.ones(3), rngs=nnx.Rngs(0)), nnx.Dropout(0.0)(jnp.ones(3))


def quiet_linen_rate_zero():
    return nn.Dropout(0.0, deterministic=False).apply({}, jnp.ones(3))


def quiet_linen_bound():
    layer, x = nn.Dense(2), jnp.ones((1, 3))
    return layer.bind(layer.init(jax.random.key(0), x))(x)


class Wide(nnx.Module):
    def __init__(self, rngs):
        self.sizes = [3, 3]
        self.layers = nnx.data([nnx.Linear(size, size, rngs=rngs) for size in self.sizes])


def quiet_list_marked_as_data():
    return nnx.split(Wide(nnx.Rngs(0)))


def quiet_equinox_inference():
    return eqx.nn.inference_mode(eqx.nn.Dropout(0.5))(jnp.ones(3))
