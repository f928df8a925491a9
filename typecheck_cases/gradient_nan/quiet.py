"""Programs that look wrong and are right."""

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax import linen as nn
from flax import nnx

X = jnp.arange(6.0).reshape(3, 2)


def finite(gradient):
    assert jnp.isfinite(gradient).all()


def quiet_distances_of_the_data():
    def loss(z):
        return jnp.sum(jnp.linalg.norm(X[:, None] - X[None], axis=-1) @ z)

    return finite(jax.grad(loss)(X))


def quiet_stopped_distances():
    def loss(z):
        return jnp.sum(jax.lax.stop_gradient(jnp.linalg.norm(z[:, None] - z, axis=-1)) @ z)

    return finite(jax.grad(loss)(X))


def quiet_norm_of_the_whole():
    def loss(z):
        return jnp.linalg.norm(z[:, None] - z[None])

    return finite(jax.grad(loss)(X))


def quiet_norm_over_the_points():
    def loss(z):
        return jnp.linalg.norm(z[:, None] - z[None], axis=1).sum()

    return finite(jax.grad(loss)(X))


def quiet_manhattan_distance():
    def loss(z):
        return jnp.linalg.norm(z[:, None] - z[None], ord=1, axis=-1).sum()

    return finite(jax.grad(loss)(X))


def quiet_squared_distance():
    def loss(z):
        return jnp.sum((z[:, None] - z[None]) ** 2, axis=-1).mean()

    return finite(jax.grad(loss)(X))


def quiet_points_of_one_feature():
    def loss(z):
        return jnp.linalg.norm(z[:, None] - z[None], axis=-1).sum()

    return finite(jax.grad(loss)(jnp.arange(3.0)))


def quiet_guard_on_the_data():
    def loss(z):
        return jnp.sum(z * jnp.where(X > 0, jnp.log(X), 0.0))

    return finite(jax.grad(loss)(X))


def quiet_pieces_of_a_function():
    def loss(z):
        return jnp.where(z + 1 > 2, jnp.log(z + 1), z).sum()

    return finite(jax.grad(loss)(X))


def quiet_forward_mode():
    return finite(jax.jacfwd(lambda z: jnp.where(z > 0, jnp.sqrt(z), 0.0).sum())(X))


def quiet_only_reported():
    def loss(z):
        return z.sum(), jnp.linalg.norm(z[:, None] - z[None], axis=-1).mean()

    return finite(jax.grad(loss, has_aux=True)(X)[0])


def quiet_custom_derivative():
    @jax.custom_jvp
    def root(v):
        return jnp.where(v > 0, jnp.sqrt(v), 0.0)

    root.defjvp(lambda primals, tangents: (root(*primals), tangents[0]))
    return finite(jax.grad(lambda z: root(z).sum())(X))
