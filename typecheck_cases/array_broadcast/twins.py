"""Mistakes, each with what it does when run, and each followed by its mended twin."""


import equinox as eqx
import jax
import jax.numpy as jnp
import optax
from flax import linen as nn


def wrong_column_of_targets():
    """Nonzero: a perfect fit has a loss."""
    table = jnp.arange(12.0).reshape(6, 2)
    x, y = table[:, 0], table[:, 1:]
    return jnp.abs(x + 1 - y).mean()  # finds: array-broadcast


def right_column_of_targets():
    table = jnp.arange(12.0).reshape(6, 2)
    x, y = table[:, 0], table[:, 1]
    return jnp.abs(x + 1 - y).mean()


def wrong_optax_loss():
    """Nonzero: a perfect classifier has a loss."""
    features, w = 100 * jnp.eye(2), jnp.array([[1.0], [-1.0]])
    labels = jnp.array([1.0, 0.0])
    logits = features @ w
    return optax.sigmoid_binary_cross_entropy(logits, labels).mean()  # finds: array-broadcast


def right_optax_loss():
    features, w = 100 * jnp.eye(2), jnp.array([[1.0], [-1.0]])
    labels = jnp.array([1.0, 0.0])
    logits = (features @ w).ravel()
    return optax.sigmoid_binary_cross_entropy(logits, labels).mean()


def regression_loss(model, x, y):
    return jnp.mean(jnp.square(y - jax.vmap(model)(x)))  # finds: array-broadcast


def wrong_equinox_head():
    """Nonzero: a perfect fit has a loss."""
    key = jax.random.key(0)
    model, x = eqx.nn.Linear(3, 1, use_bias=False, key=key), jnp.eye(3)
    return regression_loss(model, x, x @ model.weight[0])


def right_equinox_head():
    key = jax.random.key(0)
    model, x = eqx.nn.Linear(3, "scalar", use_bias=False, key=key), jnp.eye(3)
    return regression_loss(model, x, x @ model.weight[0])


def wrong_error_rate():
    """Nonzero: a perfect classifier makes errors."""
    scores = jnp.eye(4) @ jnp.array([[1.0], [-1.0], [1.0], [-1.0]])
    labels = jnp.array([True, False, True, False])
    return jnp.mean((scores > 0) != labels)  # finds: array-broadcast


def right_error_rate():
    scores = jnp.eye(4) @ jnp.array([[1.0], [-1.0], [1.0], [-1.0]])
    labels = jnp.array([True, False, True, False])
    return jnp.mean((scores.flatten() > 0) != labels)


def squared_loss(params, model, batch):
    predictions = model.apply(params, batch["x"])
    return jnp.mean((predictions - batch["y"]) ** 2)  # finds: array-broadcast


def wrong_linen_regression():
    """Nonzero: a perfect fit has a loss."""
    params = {"params": {"kernel": jnp.ones((1, 1)), "bias": jnp.zeros(1)}}
    batch = {"x": jnp.arange(4.0).reshape(4, 1), "y": jnp.arange(4.0)}
    return squared_loss(params, nn.Dense(1), batch)


def squared_loss_mended(params, model, batch):
    predictions = model.apply(params, batch["x"]).squeeze(-1)
    return jnp.mean((predictions - batch["y"]) ** 2)


def right_linen_regression():
    params = {"params": {"kernel": jnp.ones((1, 1)), "bias": jnp.zeros(1)}}
    batch = {"x": jnp.arange(4.0).reshape(4, 1), "y": jnp.arange(4.0)}
    return squared_loss_mended(params, nn.Dense(1), batch)


def td_error(q, actions, targets):
    chosen = jnp.take_along_axis(q, actions, axis=1)
    error = chosen - targets  # finds: array-broadcast
    return jnp.sum(error**2)


def wrong_temporal_difference():
    """Nonzero: exact values have an error."""
    return td_error(jnp.arange(8.0).reshape(4, 2), jnp.zeros((4, 1), int), 2 * jnp.arange(4.0))


def td_error_mended(q, actions, targets):
    chosen = jnp.take_along_axis(q, actions, axis=1)
    error = chosen[:, 0] - targets
    return jnp.sum(error**2)


def right_temporal_difference():
    return td_error_mended(jnp.arange(8.0).reshape(4, 2), jnp.zeros((4, 1), int), 2 * jnp.arange(4.0))
