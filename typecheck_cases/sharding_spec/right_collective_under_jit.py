"""The mended twin of `wrong_collective_under_jit`."""


import jax
import jax.numpy as jnp
from jax import lax


def mean_loss(x):
    return lax.pmean(jnp.mean(x**2), "batch")


evaluate = jax.vmap(mean_loss, axis_name="batch")
loss = evaluate(jnp.ones((4, 3)))
