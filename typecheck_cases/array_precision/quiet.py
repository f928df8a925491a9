"""Programs that look wrong and are right."""

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax import linen as nn
from flax import nnx


def quiet_reductions_that_add_in_float32():
    x = jnp.ones(1000, jnp.bfloat16)
    return x.mean(), x.sum(), x * jax.lax.rsqrt(jnp.mean(x**2) + 1e-6)


def quiet_few_terms():
    total = jnp.zeros(2, jnp.bfloat16)
    for _ in range(16):
        total += jnp.ones(2, jnp.bfloat16)
    return total


def quiet_residual_stream():
    x = jax.random.normal(jax.random.key(0), (2,), jnp.bfloat16)
    return jax.lax.fori_loop(0, 200, lambda _, x: x + jnp.tanh(x), x)


def quiet_positions_that_fit():
    return jnp.arange(257, dtype=jnp.bfloat16), jnp.arange(0, 512, 2).astype(jnp.bfloat16)


def quiet_scaled_before_the_cast():
    return (jnp.arange(1024) / 1024).astype(jnp.bfloat16)


def quiet_unsigned_hash():
    return jnp.arange(8, dtype=jnp.uint32) * jnp.uint32(2654435761) + jnp.uint32(4000000000)


def quiet_signed_hash():
    return jnp.arange(8, dtype=jnp.int32) * 1103515245 + 12345


def quiet_counter_that_is_reset():
    return jax.lax.fori_loop(0, 3000, lambda _, n: (n + 2**20) % 2**30, jnp.int32(0))


def quiet_float64_outside_a_launch():
    return np.zeros(2, np.float64), jnp.zeros(2, float)


def quiet_sum_that_starts_anew():
    total = 0
    for step in range(300):
        total += jnp.ones((), jnp.bfloat16)
        if step % 4 == 3:
            total = 0
    return total
