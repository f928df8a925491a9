"""Mistakes, each with what it does when run, and each followed by its mended twin."""

import random
import time
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax


def wrong_loss_history():
    """Raises TracerArrayConversionError."""
    history = []

    @jax.jit
    def step(w):
        loss, grads = jax.value_and_grad(lambda w: jnp.sum(w**2))(w)
        history.append(loss)  # finds: traced-effect
        return w - 0.1 * grads, loss

    w, loss = step(jnp.ones(3))
    return np.asarray(history[0])


def right_loss_history():
    history = []

    @jax.jit
    def step(w):
        loss, grads = jax.value_and_grad(lambda w: jnp.sum(w**2))(w)
        return w - 0.1 * grads, loss

    w, loss = step(jnp.ones(3))
    history.append(loss)
    return np.asarray(history[0])


class Cell:
    def __init__(self):
        self.hidden = jnp.zeros(3)

    @partial(jax.jit, static_argnums=0)
    def advance(self, hidden, x):
        self.hidden = jnp.tanh(hidden + x)  # finds: traced-effect
        return self.hidden


def wrong_hidden_on_self():
    """Raises UnexpectedTracerError."""
    cell = Cell()
    cell.advance(cell.hidden, jnp.ones(3))
    return cell.hidden + 1


class CellMended:
    def __init__(self):
        self.hidden = jnp.zeros(3)

    @partial(jax.jit, static_argnums=0)
    def advance(self, hidden, x):
        return jnp.tanh(hidden + x)


def right_hidden_on_self():
    cell = CellMended()
    cell.hidden = cell.advance(cell.hidden, jnp.ones(3))
    return cell.hidden + 1


def wrong_activations():
    """Raises UnexpectedTracerError."""
    activations = {}

    def network(x):
        hidden = jnp.tanh(x)
        activations["hidden"] = hidden  # finds: traced-effect
        return hidden.sum(), hidden

    _, _ = jax.jit(network)(jnp.ones(3))
    return activations["hidden"] * 2


def right_activations():
    activations = {}

    def network(x):
        hidden = jnp.tanh(x)
        return hidden.sum(), hidden

    _, activations["hidden"] = jax.jit(network)(jnp.ones(3))
    return activations["hidden"] * 2


def wrong_trajectory_in_scan():
    """Raises UnexpectedTracerError."""
    path = []

    def integrate(x, force):
        x = x + 0.1 * force
        path.append(x)  # finds: traced-effect
        return x, x

    _, _ = lax.scan(integrate, jnp.zeros(2), jnp.ones((3, 2)))
    return jnp.stack(path) + 1


def right_trajectory_in_scan():
    path = []

    def integrate(x, force):
        x = x + 0.1 * force
        return x, x

    _, path = lax.scan(integrate, jnp.zeros(2), jnp.ones((3, 2)))
    return jnp.stack(path) + 1


running_mean = 0.0


@jax.jit
def centre(x):
    global running_mean
    running_mean = 0.9 * running_mean + 0.1 * x.mean()  # finds: traced-effect
    return x - running_mean


def wrong_global_average():
    """Raises UnexpectedTracerError."""
    return centre(jnp.ones(3)) + running_mean


@jax.jit
def centre_mended(x):
    mean = 0.9 * running_mean + 0.1 * x.mean()
    return x - mean


def right_global_average():
    return centre_mended(jnp.ones(3)) + running_mean


def drop(x, key):
    keep = np.random.rand(*x.shape) > 0.5  # finds: traced-effect
    return x * keep


@jax.jit
def hidden_units(x, key):
    return drop(jnp.tanh(x), key)


def wrong_numpy_dropout():
    """Equal: the mask is drawn once."""
    return [hidden_units(jnp.ones(64), key) for key in jax.random.split(jax.random.key(0))]


def drop_mended(x, key):
    keep = jax.random.bernoulli(key, 0.5, x.shape)
    return x * keep


@jax.jit
def hidden_units_mended(x, key):
    return drop_mended(jnp.tanh(x), key)


def right_numpy_dropout():
    return [hidden_units_mended(jnp.ones(64), key) for key in jax.random.split(jax.random.key(0))]


def wrong_numpy_generator():
    """Equal: every step of the scan gets the same noise."""
    rng = np.random.default_rng(0)

    def diffuse(x, drawn):
        noise = rng.normal(size=4)  # finds: traced-effect
        return x + noise, noise

    return lax.scan(diffuse, jnp.zeros(4), rng.normal(size=(2, 4)))[1]


def right_numpy_generator():
    rng = np.random.default_rng(0)

    def diffuse(x, drawn):
        noise = drawn
        return x + noise, noise

    return lax.scan(diffuse, jnp.zeros(4), rng.normal(size=(2, 4)))[1]


@jax.jit
def crop(signal, key):
    start = random.randint(0, 900)  # finds: traced-effect
    return lax.dynamic_slice_in_dim(signal, start, 8)


def wrong_python_crop():
    """Equal: the crop never moves."""
    return [crop(jnp.arange(1000), key) for key in jax.random.split(jax.random.key(0))]


@jax.jit
def crop_mended(signal, key):
    start = jax.random.randint(key, (), 0, 900)
    return lax.dynamic_slice_in_dim(signal, start, 8)


def right_python_crop():
    return [crop_mended(jnp.arange(1000), key) for key in jax.random.split(jax.random.key(0))]


@jax.jit
def perturb(x, seed):
    key = jax.random.key(int(time.time()))  # finds: traced-effect
    return x + jax.random.normal(key, x.shape)


def wrong_seed_from_clock():
    """Equal: the clock is read once."""
    return [perturb(jnp.zeros(4), seed) for seed in range(2)]


@jax.jit
def perturb_mended(x, seed):
    key = jax.random.key(seed)
    return x + jax.random.normal(key, x.shape)


def right_seed_from_clock():
    return [perturb_mended(jnp.zeros(4), seed) for seed in range(2)]
