"""Functions that another module gives keys to."""

import jax


def sample_prior(key, size):
    return jax.random.normal(key, (size,))


def corrupt(key, x):
    return x + jax.random.normal(key, x.shape)
