"""Programs that look wrong and are right."""

import argparse

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax import linen as nn
from flax import nnx

X = jnp.arange(6.0).reshape(3, 2)


def quiet_one_of_several():
    return jax.grad(lambda w, unused: jnp.sum(X @ w), (0, 1))(jnp.ones(2), 1.0)


def quiet_one_leaf_of_several():
    return jax.grad(lambda p: jnp.sum(p["w"] * jnp.sign(p["s"])))({"w": X, "s": X})


def quiet_constant_function():
    return jax.grad(lambda x: 0.0)(1.0), jax.grad(lambda x: jnp.zeros(()))(1.0)


def quiet_jacobian_of_what_does_not_move():
    return jax.jacrev(lambda x: 2 * X)(1.0)


def quiet_custom_derivative():
    @jax.custom_jvp
    def rounded(x):
        return jnp.round(x)

    rounded.defjvp(lambda primals, tangents: (rounded(*primals), tangents[0]))
    return jax.grad(lambda w: rounded(w).sum())(X), jax.grad(rounded)(1.0)


def quiet_custom_derivative_of_an_ignored_argument():
    @jax.custom_vjp
    def surrogate(w):
        return X.sum()

    surrogate.defvjp(lambda w: (X.sum(), None), lambda _, g: (g,))
    return jax.grad(surrogate)(1.0)


def quiet_picked_by_argmax():
    return jax.grad(lambda w: w[jnp.argmax(w)])(jnp.ones(3))


def quiet_filled_with_it():
    return jax.grad(lambda w: jnp.full_like(X, w).sum())(1.0)


def quiet_carried_through_a_scan():
    def loss(w):
        return jax.lax.scan(lambda h, x: (h + w * x, h), jnp.zeros(2), X)[1].sum()

    return jax.grad(loss)(1.0)


def quiet_from_an_earlier_turn():
    def loss(w):
        h = jnp.zeros(2)
        for _ in range(13):
            earlier = 2 * h
            h = h + w
        return jnp.sum(earlier * X)

    return jax.grad(loss)(1.0)


def quiet_merged_model():
    graph, state = nnx.split(nnx.Linear(2, 2, rngs=nnx.Rngs(0)))
    return jax.grad(lambda state: nnx.merge(graph, state)(X).sum())(state)


def quiet_stored_in_an_object():
    holder = argparse.Namespace()

    def loss(w):
        holder.w = w
        return jnp.sum(holder.w * X)

    return jax.grad(loss)(1.0)


def quiet_parameter_of_a_linen_module():
    class Scale(nn.Module):
        @nn.compact
        def __call__(self, x):
            return jnp.sum(x * self.param("scale", nn.initializers.ones, (2,)))

    return jax.grad(Scale().apply)(Scale().init(jax.random.key(0), X), X)


def quiet_codebook_from_setup():
    class Quantiser(nn.Module):
        def setup(self):
            self.encode = nn.Dense(2)
            self.codes = 2 * self.param("codes", nn.initializers.ones, (4, 2))

        def __call__(self, x):
            return self.codes[jnp.argmax(self.encode(x), -1)].sum()

    model = Quantiser()
    return jax.grad(lambda params: model.apply(params, X))(model.init(jax.random.key(0), X))
