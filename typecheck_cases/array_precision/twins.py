"""Mistakes, each with what it does when run, and each followed by its mended twin."""

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax import linen as nn
from flax import nnx


def wrong_running_sum():
    """Nonzero: the sum stops at 256."""
    total = 0
    for loss in [jnp.ones((), jnp.bfloat16)] * 300:
        total += loss  # finds: array-precision
    return abs(float(total) - 300)


def right_running_sum():
    total = jnp.zeros((), jnp.float32)
    for loss in [jnp.ones((), jnp.bfloat16)] * 300:
        total += loss
    return abs(float(total) - 300)


def wrong_sum_in_a_dict():
    """Nonzero: the sum stops at 256."""
    totals = {"loss": 0.0}
    for _ in range(300):
        totals["loss"] += jnp.ones((), jnp.bfloat16)  # finds: array-precision
    return abs(float(totals["loss"]) - 300)


def right_sum_in_a_dict():
    totals = {"loss": 0.0}
    for _ in range(300):
        totals["loss"] += jnp.ones((), jnp.float32)
    return abs(float(totals["loss"]) - 300)


def wrong_sum_in_a_scan():
    """Nonzero: the sum stops at 256."""
    def add(total, row):
        return total + row, None  # finds: array-precision

    total, _ = jax.lax.scan(add, jnp.zeros(2, jnp.bfloat16), jnp.ones((300, 2), jnp.bfloat16))
    return abs(float(total[0]) - 300)


def right_sum_in_a_scan():
    def add(total, row):
        return total + row, None

    total, _ = jax.lax.scan(add, jnp.zeros(2, jnp.float32), jnp.ones((300, 2), jnp.bfloat16))
    return abs(float(total[0]) - 300)


def wrong_sum_of_python():
    """Nonzero: the terms are added one by one."""
    return abs(float(sum(jnp.ones(300, jnp.bfloat16))) - 300)  # finds: array-precision


def right_sum_of_python():
    return abs(float(jnp.sum(jnp.ones(300, jnp.bfloat16))) - 300)


def wrong_mean_of_squares():
    """Zero: the squares overflow, and the norm wipes out its input."""
    x = jnp.full(4, 300.0, jnp.float16)
    return x * jax.lax.rsqrt(jnp.mean(x**2) + 1e-6)  # finds: array-precision


def right_mean_of_squares():
    x = jnp.full(4, 300.0, jnp.float16)
    return x * jax.lax.rsqrt(jnp.mean(x.astype(jnp.float32) ** 2) + 1e-6)


def wrong_variance():
    """Nonzero: the variance is lost in the rounding of the means."""
    x = jnp.array([100.0, 102.0], jnp.bfloat16)
    return abs(float(jnp.mean(x * x) - jnp.mean(x) ** 2) - 1)  # finds: array-precision


def right_variance():
    x = jnp.array([100.0, 102.0], jnp.bfloat16)
    return abs(float(jnp.var(x)) - 1)


def wrong_positions():
    """Equal: two positions are one number."""
    positions = jnp.arange(512, dtype=jnp.bfloat16)  # finds: array-precision
    return positions[256], positions[257]


def right_positions():
    positions = jnp.arange(512, dtype=jnp.float32)
    return positions[256], positions[257]


def wrong_promoted_positions():
    """Equal: two positions have the same angles."""
    angles = jnp.outer(jnp.arange(512), jnp.ones(2, jnp.bfloat16))  # finds: array-precision
    return angles[256], angles[257]


def right_promoted_positions():
    angles = jnp.outer(jnp.arange(512), jnp.ones(2, jnp.float32))
    return angles[256], angles[257]


def wrong_counter():
    """Nonzero: the count is negative."""
    def step(_, tokens):
        return tokens + 2**20  # finds: array-precision

    return -jax.lax.fori_loop(0, 3000, step, jnp.zeros((), jnp.int32))


def right_counter():
    def step(_, tokens):
        return tokens + 2**20

    return -jax.lax.fori_loop(0, 2000, step, jnp.zeros((), jnp.int32))


def wrong_counter_in_python():
    """Nonzero: the count is negative."""
    @jax.jit
    def step(state):
        return {"tokens": state["tokens"] + 2**23}  # finds: array-precision

    state = {"tokens": jnp.int32(0)}
    for _ in range(300):
        state = step(state)
    return -state["tokens"]


def right_counter_in_python():
    @jax.jit
    def step(state):
        return {"tokens": state["tokens"] + 1}

    state = {"tokens": jnp.int32(0)}
    for _ in range(300):
        state = step(state)
    return -state["tokens"]


def wrong_power():
    """Zero: the last power wraps to zero."""
    return jnp.power(4, jnp.arange(20, dtype=jnp.int32))[-1]  # finds: array-precision


def right_power():
    return jnp.power(4.0, jnp.arange(20, dtype=jnp.int32))[-1]


def wrong_narrow_cast():
    """Equal: two tokens have one id."""
    ids = jnp.arange(300).astype(jnp.uint8)  # finds: array-precision
    return ids[0], ids[256]


def right_narrow_cast():
    ids = jnp.arange(300).astype(jnp.uint16)
    return ids[0], ids[256]
