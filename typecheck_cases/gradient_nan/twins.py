"""Mistakes, each with what it does when run, and each followed by its mended twin."""

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax import linen as nn
from flax import nnx

X = jnp.arange(6.0).reshape(3, 2)


def wrong_norm_of_all_pairs():
    """NaN: the diagonal is the norm of zero."""
    def loss(z):
        return jnp.linalg.norm(z[:, None] - z[None], axis=-1).sum()  # finds: gradient-nan

    return jax.grad(loss)(X)


def right_norm_of_all_pairs():
    def loss(z):
        return jnp.linalg.norm(z[:, None] - z[None] + 1e-6, axis=-1).sum()

    return jax.grad(loss)(X)


def wrong_masked_diagonal():
    """NaN: the root is differentiated before the mask."""
    def loss(params):
        z = nn.Dense(2).apply(params, X)
        squares = jnp.sum((z[:, None, :] - z[None, :, :]) ** 2, axis=-1)
        return jnp.triu(jnp.sqrt(squares), 1).sum()  # finds: gradient-nan

    return jax.grad(loss)(nn.Dense(2).init(jax.random.key(0), X))


def right_masked_diagonal():
    def loss(params):
        z = nn.Dense(2).apply(params, X)
        squares = jnp.sum((z[:, None, :] - z[None, :, :]) ** 2, axis=-1)
        return jnp.triu(jnp.sqrt(squares + jnp.eye(3)), 1).sum()

    return jax.grad(loss)(nn.Dense(2).init(jax.random.key(0), X))


def wrong_coordinates():
    """NaN: both differences are zero on the diagonal."""
    def loss(x, y):
        dx, dy = jnp.expand_dims(x, 1) - x, jnp.expand_dims(y, 1) - y
        return jnp.mean((dx * dx + jnp.square(dy)) ** 0.5)  # finds: gradient-nan

    return jax.grad(loss)(X[:, 0], X[:, 1])


def right_coordinates():
    def loss(x, y):
        dx, dy = jnp.expand_dims(x, 1) - x, jnp.expand_dims(y, 1) - y
        return jnp.mean((dx * dx + jnp.square(dy) + 1e-9) ** 0.5)

    return jax.grad(loss)(X[:, 0], X[:, 1])


def wrong_pairs_by_vmap():
    """NaN: the two maps run over the same points."""
    def distance(a, b):
        return jnp.linalg.norm(a - b)  # finds: gradient-nan

    pairs = jax.vmap(jax.vmap(distance, (None, 0)), (0, None))
    return jax.grad(lambda z: pairs(z, z).sum())(X)


def right_pairs_by_vmap():
    def distance(a, b):
        return jnp.linalg.norm(a - b)

    pairs = jax.vmap(jax.vmap(distance, (None, 0)), (0, None))
    return jax.grad(lambda z: pairs(z, X + 0.5).sum())(X)


def wrong_guarded_root():
    """NaN: the root of zero is differentiated."""
    def loss(z):
        return jnp.where(z > 0, jnp.sqrt(z), 0.0).sum()  # finds: gradient-nan

    return jax.grad(loss)(X)


def right_guarded_root():
    def loss(z):
        return jnp.where(z > 0, jnp.sqrt(jnp.where(z > 0, z, 1.0)), 0.0).sum()

    return jax.grad(loss)(X)


def wrong_guarded_entropy():
    """NaN: the logarithm of zero is differentiated."""
    def loss(z):
        return jnp.where(z == 0, 0.0, -z * jnp.log(z)).sum()  # finds: gradient-nan

    return jax.grad(loss)(X)


def right_guarded_entropy():
    def loss(z):
        return jnp.where(z == 0, 0.0, -z * jnp.log(z + 1e-9)).sum()

    return jax.grad(loss)(X)


def wrong_mean_over_an_empty_mask():
    """NaN: the gradient is divided by zero too."""
    def loss(w, mask):
        total = jnp.sum(w * mask)
        return jnp.where(mask.sum() > 0, total / mask.sum(), 0.0)  # finds: gradient-nan

    return jax.grad(loss)(jnp.ones(3), jnp.zeros(3))


def right_mean_over_an_empty_mask():
    def loss(w, mask):
        total = jnp.sum(w * mask)
        return jnp.where(mask.sum() > 0, total / jnp.maximum(mask.sum(), 1), 0.0)

    return jax.grad(loss)(jnp.ones(3), jnp.zeros(3))


def wrong_in_the_carry_of_a_scan():
    """NaN: the logarithm of zero is differentiated."""

    def loss(w):
        def add(total, x):
            z = w * x
            logs = jnp.where(jnp.less(0, z), jnp.log(z), 0.0)  # finds: gradient-nan
            return total + logs.sum(), None

        return jax.lax.scan(add, 0.0, X)[0]

    return jax.grad(loss)(1.0)


def right_in_the_carry_of_a_scan():
    def loss(w):
        def add(total, x):
            z = w * x
            return total + jnp.log(jnp.where(z > 0, z, 1.0)).sum(), None

        return jax.lax.scan(add, 0.0, X)[0]

    return jax.grad(loss)(1.0)
