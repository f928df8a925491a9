"""Retraces: outside jit, scan compiles each new body."""

import jax
import jax.numpy as jnp

traces = []


def roll_out(w):
    def body(total, x):
        traces.append("body")
        return total + w * x, None

    return jax.lax.scan(body, jnp.zeros(()), jnp.ones(2))[0]  # finds: compile-repeat


w = jnp.ones(())
for _ in range(3):
    w = roll_out(w)
