"""One buffer in two places of a call, and one that a result takes in another shape."""

from functools import partial

import jax
import jax.numpy as jnp


@partial(jax.jit, donate_argnums=(0, 1))
def step(w, average):
    return w + 1, (average + w) / 2


def wrong_donated_twice():
    """Raises ValueError or RuntimeError."""
    w = jnp.ones(2)
    return step(w, w)  # finds: donated-use


def right_donated_twice():
    w = jnp.ones(2)
    return step(w, jnp.copy(w))


def quiet_second_is_never_read():
    w = jnp.ones(2)
    return jax.jit(lambda a, b: a + 1, donate_argnums=0)(w, w)


def wrong_reshaped():
    """Raises RuntimeError."""
    x = jnp.ones((2, 3))
    jax.jit(lambda x: x.reshape(6) + 1, donate_argnums=0)(x)
    return x + 1  # finds: donated-use


def right_reshaped():
    x = jnp.ones((2, 3))
    return jax.jit(lambda x: x.reshape(6) + 1, donate_argnums=0)(x) + 1
