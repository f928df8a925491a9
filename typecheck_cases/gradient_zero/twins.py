"""Mistakes, each with what it does when run, and each followed by its mended twin."""

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax import linen as nn
from flax import nnx

X = jnp.arange(6.0).reshape(3, 2)


def wrong_argmax_of_a_linen_model():
    """Zero: the loss sees only the best class."""
    model = nn.Dense(2)
    def loss(params):
        return jnp.mean((model.apply(params, X).argmax(-1) - 5.0) ** 2)

    return jax.grad(loss)(model.init(jax.random.key(0), X))  # finds: gradient-zero


def right_argmax_of_a_linen_model():
    model = nn.Dense(2)
    def loss(params):
        return jnp.mean((model.apply(params, X).max(-1) - 5.0) ** 2)

    return jax.grad(loss)(model.init(jax.random.key(0), X))


def wrong_outer_parameters_under_jit():
    """Zero: the loss reads the parameters of the step."""
    @jax.jit
    def step(params):
        def loss(trained):
            return jnp.sum(X @ params["w"])

        return jax.grad(loss)(params)  # finds: gradient-zero

    return step({"w": jnp.ones(2)})


def right_outer_parameters_under_jit():
    @jax.jit
    def step(params):
        def loss(trained):
            return jnp.sum(X @ trained["w"])

        return jax.grad(loss)(params)

    return step({"w": jnp.ones(2)})


def wrong_outer_nnx_model():
    """Zero: the loss calls the model that it closes over."""
    model = nnx.Linear(2, 2, rngs=nnx.Rngs(0))
    return nnx.grad(lambda trained: model(X).sum())(model)  # finds: gradient-zero


def right_outer_nnx_model():
    model = nnx.Linear(2, 2, rngs=nnx.Rngs(0))
    return nnx.grad(lambda trained: trained(X).sum())(model)


def wrong_helper_that_ignores_it():
    """Zero: the parameter is handed on, and not used."""
    w = jnp.ones(2)
    def predict(weights):
        return X @ w

    return jax.grad(lambda weights: predict(weights).sum())(w)  # finds: gradient-zero


def right_helper_that_ignores_it():
    w = jnp.ones(2)
    def predict(weights):
        return X @ weights

    return jax.grad(lambda weights: predict(weights).sum())(w)


def wrong_threshold():
    """Zero: a comparison has no derivative."""
    def loss(w, y):
        predicted = jnp.where(X @ w > 0.5, 1.0, 0.0)
        return jnp.mean((predicted - y) ** 2), predicted

    return jax.value_and_grad(loss, has_aux=True)(jnp.ones(2), jnp.zeros(3))[1]  # finds: gradient-zero


def right_threshold():
    def loss(w, y):
        predicted = jax.nn.sigmoid(X @ w)
        return jnp.mean((predicted - y) ** 2), predicted

    return jax.value_and_grad(loss, has_aux=True)(jnp.ones(2), jnp.zeros(3))[1]


def wrong_rounding_in_a_compiled_map():
    """Zero: the weights are quantised with no estimator."""
    def score(w, row):
        return row @ jnp.round(w)

    scores = jax.jit(jax.vmap(score, (None, 0)))
    return jax.grad(lambda w: scores(w, X).sum())(jnp.ones(2))  # finds: gradient-zero


def right_rounding_in_a_compiled_map():
    def score(w, row):
        return row @ (w + jax.lax.stop_gradient(jnp.round(w) - w))

    scores = jax.jit(jax.vmap(score, (None, 0)))
    return jax.grad(lambda w: scores(w, X).sum())(jnp.ones(2))


def wrong_cast_of_an_equinox_model():
    """Zero: integers have no derivative."""
    def loss(model):
        return jnp.sum(jax.vmap(model)(X).astype(jnp.int32) * 0.5)

    return eqx.filter_grad(loss)(eqx.nn.Linear(2, 2, key=jax.random.key(0)))  # finds: gradient-zero


def right_cast_of_an_equinox_model():
    def loss(model):
        return jnp.sum(jax.vmap(model)(X).astype(jnp.float32) * 0.5)

    return eqx.filter_grad(loss)(eqx.nn.Linear(2, 2, key=jax.random.key(0)))


def wrong_stopped_prediction():
    """Zero: the prediction is stopped in place of the target."""
    def loss(w, target):
        return jnp.sum((jax.lax.stop_gradient(X @ w) - target) ** 2)

    return jax.grad(loss)(jnp.ones(2), jnp.zeros(3))  # finds: gradient-zero


def right_stopped_prediction():
    def loss(w, target):
        return jnp.sum((X @ w - jax.lax.stop_gradient(target)) ** 2)

    return jax.grad(loss)(jnp.ones(2), jnp.zeros(3))


def wrong_sampled_action():
    """Zero: a draw of a class has no derivative."""
    def loss(logits):
        return -jnp.mean(X[jax.random.categorical(jax.random.key(0), logits)])

    return jax.grad(loss)(jnp.zeros(3))  # finds: gradient-zero


def right_sampled_action():
    def loss(logits):
        return -jnp.mean(jax.nn.softmax(logits) @ X)

    return jax.grad(loss)(jnp.zeros(3))
