"""A float stays one, whatever unknown values it meets, and indexes nothing."""

import jax.numpy as jnp


def neighbour(table, index, side):
    return table[index + jnp.copysign(1, side)]  # finds: array-dtype


def cut_off(scores, count, ratio):
    kept = jnp.maximum(1, jnp.floor(count * jnp.clip(ratio, 1e-6, 1.0)))
    return jnp.take_along_axis(scores, kept, axis=-1)  # finds: array-dtype


def may_be_integers(table, index, side):
    return table[jnp.floor(index)], table[index + jnp.copysign(1, side).astype(int)]
