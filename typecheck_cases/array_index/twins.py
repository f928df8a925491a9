"""Mistakes, each with what it does when run, and each followed by its mended twin."""

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax import linen as nn
from flax import nnx


def wrong_constant():
    """Equal: the index is clamped to the last."""
    x = jnp.arange(4.0)
    return x[3], x[4]  # finds: array-index


def right_constant():
    x = jnp.arange(5.0)
    return x[3], x[4]


def wrong_before_the_start():
    """Equal: the index is clamped to the first."""
    x = jnp.arange(8.0).reshape(2, 4)
    return x[..., -4], x[..., -5]  # finds: array-index


def right_before_the_start():
    x = jnp.arange(8.0).reshape(2, 4)
    return x[..., -4], x[..., -3]


def wrong_short_table():
    """Equal: the last positions share a row."""
    @jax.jit
    def codes(table, x):
        return table[jnp.arange(x.shape[1])[None]]  # finds: array-index

    found = codes(jnp.arange(4.0), jnp.zeros((2, 6)))
    return found[0, -1], found[0, -2]


def right_short_table():
    @jax.jit
    def codes(table, x):
        return table[jnp.arange(x.shape[1])[None]]

    found = codes(jnp.arange(6.0), jnp.zeros((2, 6)))
    return found[0, -1], found[0, -2]


def wrong_relative_positions():
    """Equal: the two longest offsets share a row."""
    steps = np.arange(4)
    bias = jnp.arange(7.0)[steps[:, None] - steps[None, :] + 4]  # finds: array-index
    return bias[3, 0], bias[2, 0]


def right_relative_positions():
    steps = np.arange(4)
    bias = jnp.arange(7.0)[steps[:, None] - steps[None, :] + 3]
    return bias[3, 0], bias[2, 0]


def wrong_update():
    """Zero: the update is dropped."""
    return jnp.zeros((2, 3)).at[:, 3].set(1.0)  # finds: array-index


def right_update():
    return jnp.zeros((2, 3)).at[:, 2].set(1.0)


def wrong_take():
    """NaN: the element is filled in."""
    return jnp.take(jnp.ones((3, 2)), jnp.array([0, 2]), axis=1)  # finds: array-index


def right_take():
    return jnp.take(jnp.ones((3, 2)), jnp.array([0, 2]), axis=0)


def wrong_take_along_axis():
    """NaN: the element is filled in."""
    return jnp.take_along_axis(jnp.ones((2, 3)), jnp.full((2, 1), 3), axis=-1)  # finds: array-index


def right_take_along_axis():
    return jnp.take_along_axis(jnp.ones((2, 3)), jnp.full((2, 1), 2), axis=-1)


def wrong_nnx_embedding():
    """NaN: the vocabulary is too small."""
    tokens = jax.random.randint(jax.random.key(0), (64,), 0, 8)
    return nnx.Embed(4, 2, rngs=nnx.Rngs(0))(tokens)  # finds: array-index


def right_nnx_embedding():
    tokens = jax.random.randint(jax.random.key(0), (64,), 0, 8)
    return nnx.Embed(8, 2, rngs=nnx.Rngs(0))(tokens)


def wrong_linen_embedding():
    """NaN: there are more positions than rows."""
    class Positions(nn.Module):
        @nn.compact
        def __call__(self, x):
            return nn.Embed(4, 2)(jnp.arange(x.shape[0]))  # finds: array-index

    return Positions().init_with_output(jax.random.key(0), jnp.ones(6))[0]


def right_linen_embedding():
    class Positions(nn.Module):
        @nn.compact
        def __call__(self, x):
            return nn.Embed(6, 2)(jnp.arange(x.shape[0]))

    return Positions().init_with_output(jax.random.key(0), jnp.ones(6))[0]


def wrong_equinox_embedding():
    """Equal: the last positions share a row."""
    table = eqx.nn.Embedding(4, 2, key=jax.random.key(0))
    codes = jax.vmap(table)(jnp.arange(5))  # finds: array-index
    return codes[3], codes[4]


def right_equinox_embedding():
    table = eqx.nn.Embedding(5, 2, key=jax.random.key(0))
    codes = jax.vmap(table)(jnp.arange(5))
    return codes[3], codes[4]


def wrong_one_hot():
    """Zero: the last class has no column."""
    return jax.nn.one_hot(jnp.arange(1, 4), 3)[-1]  # finds: array-index


def right_one_hot():
    return jax.nn.one_hot(jnp.arange(3), 3)[-1]


def wrong_labels_from_one():
    """NaN: the last label has no logit."""
    labels = jnp.arange(3) + 1
    return optax.softmax_cross_entropy_with_integer_labels(jnp.eye(3), labels)  # finds: array-index


def right_labels_from_one():
    labels = jnp.arange(3)
    return optax.softmax_cross_entropy_with_integer_labels(jnp.eye(3), labels)


def wrong_next_in_a_loop():
    """Equal: the last turn reads what the one before it did."""
    x = jnp.arange(4.0)

    def shift(i, shifted):
        return shifted.at[i].set(x[i + 1])  # finds: array-index

    shifted = jax.lax.fori_loop(0, 4, shift, jnp.zeros(4))
    return shifted[2], shifted[3]


def right_next_in_a_loop():
    x = jnp.arange(4.0)

    def shift(i, shifted):
        return shifted.at[i].set(x[i + 1])

    shifted = jax.lax.fori_loop(0, 3, shift, jnp.zeros(4))
    return shifted[2], shifted[3]


def wrong_part_of_a_draw():
    """NaN: a token has no row."""
    tokens = jax.random.randint(jax.random.key(0), (8, 9), 0, 8)
    return jnp.ones(4).take(tokens[:, :-1])  # finds: array-index


def right_part_of_a_draw():
    tokens = jax.random.randint(jax.random.key(0), (8, 9), 0, 4)
    return jnp.ones(4).take(tokens[:, :-1])
