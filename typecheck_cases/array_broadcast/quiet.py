"""Programs that look wrong and are right."""


import jax
import jax.numpy as jnp


def quiet_kernel_mean():
    x = jnp.arange(4.0)
    return jnp.exp(-((x.reshape(-1, 1) - x) ** 2)).mean()


def quiet_ranking_loss():
    scores = jnp.arange(4.0)
    return jax.nn.relu(1 - jnp.expand_dims(scores, 1) + scores).sum()


def quiet_centred_square():
    x = jnp.ones((4, 4))
    return (x.sum(axis=1, keepdims=True) * x.sum(axis=0)).sum()


def quiet_column_against_transpose():
    scores = jnp.ones((4, 3)) @ jnp.ones((3, 1))
    return jnp.abs(scores - scores.T).mean()


def quiet_features_from_a_column():
    t, frequencies = jnp.ones((8, 1)), jnp.arange(4.0)
    return jnp.sin(t * frequencies).mean()
