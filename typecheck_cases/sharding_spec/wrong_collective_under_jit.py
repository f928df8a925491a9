"""Raises NameError."""


import jax
import jax.numpy as jnp
from jax import lax


def mean_loss(x):
    return lax.pmean(jnp.mean(x**2), "batch")  # finds: sharding-spec


evaluate = jax.jit(mean_loss)
loss = evaluate(jnp.ones((4, 3)))
