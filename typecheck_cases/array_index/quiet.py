"""Programs that look wrong and are right."""

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax import linen as nn
from flax import nnx


def quiet_modes():
    x, far = jnp.ones(3), jnp.arange(5)
    return x.at[far].get(mode="clip"), x.at[far].set(0, mode="drop"), x.take(far, fill_value=0)


def quiet_negative_indices():
    return jnp.ones(3)[-3], jnp.ones(3)[jnp.arange(3) - 1], jax.nn.one_hot(jnp.array([-9, 1]), 3)


def quiet_brought_into_range():
    x, far = jnp.ones(3), jnp.arange(5)
    return x[far % 3], x[far // 2], x[jnp.minimum(far, 2)], x[jnp.clip(far, 0, 2)], x[far[:3]]


def quiet_slice_past_the_end():
    return jnp.ones(3)[1:9]


def quiet_bound_that_is_left_out():
    return jnp.ones(3)[jax.random.randint(jax.random.key(0), (8,), 0, 3)], jnp.ones(3)[jnp.arange(0, 4, 2)]


def quiet_ends_that_do_not_meet():
    return jnp.ones(4)[jnp.arange(4) + jnp.flip(jnp.arange(4))]


def quiet_axes_after_a_mask_or_a_new_one():
    x = jnp.ones((2, 2, 5))
    return x[np.eye(2, dtype=bool), 4], x[None, :, :, 4], x[..., 4]


def quiet_changed_in_place():
    first, second = np.arange(4) + 1, np.arange(4) + 1
    first[-1] = 0
    second -= 1
    return jnp.ones(4)[first], jnp.ones(4)[second]


def quiet_case_that_is_not_taken():
    x = jnp.ones(3)
    return [jnp.where(i < 2, x[i + 1], 0.0) for i in range(3)]


def quiet_branch_that_is_not_taken():
    x = jnp.ones(3)
    return [jax.lax.cond(i < 2, lambda i=i: x[i + 1], lambda: 0.0) for i in range(3)]
