"""Programs that look wrong and are right."""

import time

import jax
import jax.numpy as jnp
import numpy as np


@jax.jit
def pyramid(x):
    levels = []

    def keep(level):
        levels.append(level.mean())

    for _ in range(2):
        x = x[::2]
        keep(x)
    return jnp.stack(levels)


def quiet_local_list():
    return pyramid(jnp.ones(8))


def quiet_counts_traces():
    traces = []

    @jax.jit
    def double(x):
        traces.append(x.shape)
        return 2 * x

    return double(jnp.ones(2)), traces


def quiet_logged_by_callback():
    losses = []

    @jax.jit
    def step(w):
        jax.debug.callback(lambda value: losses.append((time.time(), float(value))), w.sum())
        return 0.9 * w

    return step(jnp.ones(2))


@jax.jit
def project(x):
    return x @ np.random.default_rng(0).normal(size=(x.shape[-1], 2))


def quiet_seeded_projection():
    return project(jnp.ones(4))


def noisy_loss(w):
    return jnp.sum((w - np.random.normal(size=3)) ** 2)


def quiet_numpy_noise_under_grad():
    return [jax.grad(noisy_loss)(jnp.ones(3)) for _ in range(2)]


class Tally:
    def __init__(self):
        self.total = 0.0

    def add(self, value):
        self.total = self.total + value


@jax.jit
def total_of(x):
    tally = Tally()
    tally.add(x.sum())
    return tally.total


def quiet_object_made_inside():
    return total_of(jnp.ones(3))


@jax.jit
def normalise(batch):
    batch["x"] = batch["x"] / 255
    return batch


def quiet_argument_changed():
    return normalise({"x": jnp.ones(3)})


def quiet_scratch_index():
    place = [slice(None), 0]

    def clear(column, table):
        place[1] = column
        return table.at[tuple(place)].set(0.0)

    return jax.lax.fori_loop(0, 2, clear, jnp.ones((3, 3)))
