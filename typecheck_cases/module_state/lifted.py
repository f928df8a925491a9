"""Linen's transforms pass on only the streams that split_rngs names."""

import jax
import jax.numpy as jnp
from flax import linen as nn


class Member(nn.Module):
    rate: float = 0.0

    @nn.compact
    def __call__(self, x):
        return nn.Dropout(self.rate)(x, deterministic=False) if self.rate else x


def wrong_stream_is_not_lifted():
    """Raises InvalidRngError."""
    many = nn.vmap(Member, split_rngs={"params": True})  # finds: module-state
    return many(0.5).apply({}, jnp.ones((2, 2)), rngs={"dropout": jax.random.key(0)})


def right_stream_is_not_lifted():
    many = nn.vmap(Member, split_rngs={"dropout": True})
    return many(0.5).apply({}, jnp.ones((2, 2)), rngs={"dropout": jax.random.key(0)})


def quiet_stream_falls_back():
    many = nn.vmap(Member, split_rngs={"params": True})
    return many(0.5).apply({}, jnp.ones((2, 2)), rngs={"params": jax.random.key(0)})


def wrong_parameters_are_not_lifted():
    """Raises InvalidRngError."""
    many = nn.vmap(nn.Dense, variable_axes={"params": 0})  # finds: module-state
    return many(2).init(jax.random.key(0), jnp.ones((2, 2)))


def right_parameters_are_not_lifted():
    many = nn.vmap(nn.Dense, variable_axes={"params": 0}, split_rngs={"params": True})
    return many(2).init(jax.random.key(0), jnp.ones((2, 2)))
