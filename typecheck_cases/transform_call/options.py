"""An option that no call fits is reported once, on its own line."""

from functools import partial

import jax
import jax.numpy as jnp


def wrong_axes():
    """Raises ValueError."""
    batched = jax.vmap(jnp.dot, in_axes=(0, 0))  # finds: array-shape
    first = batched(jnp.ones((4, 3)), jnp.ones(3))
    return first, batched(jnp.ones((5, 3)), jnp.ones(3))


def right_axes():
    batched = jax.vmap(jnp.dot, in_axes=(0, None))
    first = batched(jnp.ones((4, 3)), jnp.ones(3))
    return first, batched(jnp.ones((5, 3)), jnp.ones(3))


def wrong_one_call():
    """Raises ValueError."""
    batched = jax.vmap(jnp.dot, in_axes=(0, 0))
    first = batched(jnp.ones((4, 3)), jnp.ones((4, 3)))
    return first, batched(jnp.ones((5, 3)), jnp.ones((4, 3)))  # finds: array-shape


def right_one_call():
    batched = jax.vmap(jnp.dot, in_axes=(0, 0))
    first = batched(jnp.ones((4, 3)), jnp.ones((4, 3)))
    return first, batched(jnp.ones((5, 3)), jnp.ones((5, 3)))


def wrong_static():
    """Raises TypeError."""

    @partial(jax.jit, static_argnums=())  # finds: transform-call
    def scaled(x, mode):
        return x

    first = scaled(1.0, "train")
    return first, scaled(1.0, "test")


def right_static():
    @partial(jax.jit, static_argnums=1)
    def scaled(x, mode):
        return x

    first = scaled(1.0, "train")
    return first, scaled(1.0, "test")


def quiet_iterators_are_leaves():
    function = jax.tree.map(lambda _, f: f, iter([1]), jnp.sin)
    return jax.vmap(jax.tree.map(lambda _, f: f, zip([1], [2]), function))(jnp.ones(3))
