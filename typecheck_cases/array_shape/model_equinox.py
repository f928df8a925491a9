"""Mistakes in Equinox's modules."""

import equinox as eqx
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float


class Encoder(eqx.Module):
    layers: list
    scale: jax.Array
    width: int = eqx.field(static=True)

    def __init__(self, features, width, key):
        first, second = jax.random.split(key)
        self.layers = [eqx.nn.Linear(features, width, key=first), jax.nn.tanh, eqx.nn.Linear(width, width, key=second)]
        self.scale, self.width = jnp.ones(width), width

    def __call__(self, x):
        for layer in self.layers:
            x = layer(x)
        return x * self.scale


class Shifted(Encoder):
    def __call__(self, x):
        return super().__call__(x) + jnp.arange(self.width)


@eqx.filter_jit
@eqx.filter_value_and_grad
def batch_loss(model, xs, ys):
    return jnp.mean((jax.vmap(model)(xs) - ys) ** 2)


def right_batch():
    model = Shifted(3, 5, jax.random.key(0))
    _, grads = batch_loss(model, jnp.ones((8, 3)), jnp.ones((8, 5)))
    return eqx.apply_updates(model, grads)(jnp.ones(3))


def wrong_targets():
    return batch_loss(Shifted(3, 5, jax.random.key(0)), jnp.ones((8, 3)), jnp.ones((8, 3)))  # finds: array-shape


def wrong_without_vmap():
    return Encoder(3, 5, jax.random.key(0))(jnp.ones((8, 3)))  # finds: array-shape


def ensemble():
    return eqx.filter_vmap(lambda key: Encoder(3, 5, key))(jax.random.split(jax.random.key(0), 4))


def right_ensemble():
    each = eqx.filter_vmap(lambda model, x: model(x))(ensemble(), jnp.ones((4, 3)))
    return each.reshape(20)


def wrong_ensemble():
    return eqx.filter_vmap(lambda model, x: model(x))(ensemble(), jnp.ones((6, 3)))  # finds: array-shape


class Affine(eqx.Module):
    matrix: jax.Array = eqx.field(converter=jnp.atleast_2d)

    def __init__(self, row):
        self.matrix = row


def right_converted_field():
    return Affine(jnp.ones(3)).matrix[0, 2]


class Offset(eqx.Module):
    size: eqx.AbstractVar[int]


class Ramp(Offset):
    start: jax.Array
    size: int


def right_abstract_field_has_no_place():
    return Ramp(jnp.ones(4), 2).start + jnp.ones(4)


def through_the_stack(stack, x):
    arrays, rest = eqx.partition(stack, eqx.is_array)
    return jax.lax.scan(lambda x, one: (eqx.combine(one, rest)(x), None), x, arrays)[0]


def right_scan_over_layers():
    stack = eqx.filter_vmap(lambda key: Encoder(5, 5, key))(jax.random.split(jax.random.key(0), 4))
    return through_the_stack(stack, jnp.ones(5)).reshape(5, 1)


def wrong_scan_over_layers():
    return through_the_stack(ensemble(), jnp.ones(3))  # finds: array-shape


class Nodes(eqx.Module):
    scores: jax.Array

    def __init__(self, batch: int, count: int):
        self.scores = jnp.zeros((batch, count, 1))


def first_score_of_one_example(nodes: Nodes, is_used):
    return jax.lax.cond(is_used, lambda: nodes.scores[0, 0], lambda: 0.0)


class CrossAttention(eqx.Module):
    query: eqx.nn.Linear
    key: eqx.nn.Linear

    def __init__(self, query_size, key, key_size=None):
        first, second = jax.random.split(key)
        if key_size is None:
            key_size = query_size
        self.query = eqx.nn.Linear(query_size, 8, key=first)
        self.key = eqx.nn.Linear(key_size, 8, key=second)

    def __call__(self, queries: Float[Array, "n q"], keys: Float[Array, "m k"]):
        return jax.vmap(self.query)(queries) @ jax.vmap(self.key)(keys).T


def self_attention(size: int, key):
    return CrossAttention(size, key)
