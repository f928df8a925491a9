"""Functions that only another module traces."""

import jax.numpy as jnp


def divide_unless_zero(x, scale):
    return x / scale if scale else x


def divide_where_nonzero(x, scale):
    return x / jnp.where(scale == 0, 1, scale)
