"""Mistakes, each with what it does when run, and each followed by its mended twin."""

from functools import partial

import jax
import jax.numpy as jnp
import optax
from flax.training import train_state


@partial(jax.jit, donate_argnums=(0, 1))
def momentum(params, velocity, grads):
    velocity = 0.9 * velocity + grads
    return params - 0.1 * velocity, velocity


def wrong_never_rebound():
    """Raises RuntimeError or ValueError."""
    params, velocity = jnp.ones(3), jnp.zeros(3)
    for _ in range(2):
        params, _ = momentum(params, velocity, jnp.ones(3))  # finds: donated-use
    return params


def right_never_rebound():
    params, velocity = jnp.ones(3), jnp.zeros(3)
    for _ in range(2):
        params, velocity = momentum(params, velocity, jnp.ones(3))
    return params


@partial(jax.jit, donate_argnames="params")
def decay(params):
    return jax.tree.map(lambda p: 0.9 * p, params)


def wrong_best_so_far():
    """Raises RuntimeError or ValueError."""
    params = {"w": jnp.ones(3)}
    best = params
    params = decay(params)
    return best["w"].sum()  # finds: donated-use


def right_best_so_far():
    params = {"w": jnp.ones(3)}
    best = jax.tree.map(jnp.copy, params)
    params = decay(params)
    return best["w"].sum()


def wrong_convergence():
    """Raises RuntimeError or ValueError."""
    relax = jax.jit(lambda u: 0.5 * (u + jnp.roll(u, 1)), donate_argnums=0)
    u = jnp.arange(4.0)
    for _ in range(3):
        new = relax(u)
        if jnp.abs(new - u).max() < 1e-3:  # finds: donated-use
            break
        u = new
    return u


def right_convergence():
    relax = jax.jit(lambda u: 0.5 * (u + jnp.roll(u, 1)))
    u = jnp.arange(4.0)
    for _ in range(3):
        new = relax(u)
        if jnp.abs(new - u).max() < 1e-3:
            break
        u = new
    return u


class Decoder:
    def __init__(self):
        self.cache = jnp.zeros(4)
        self.write = jax.jit(lambda cache, i: cache.at[i].set(1.0), donate_argnums=0)

    def feed(self, position):
        cache = self.write(self.cache, position)
        return cache.sum()


def wrong_cache_on_self():
    """Raises RuntimeError or ValueError."""
    decoder = Decoder()
    return decoder.feed(0) + decoder.feed(1)  # finds: donated-use


class DecoderMended:
    def __init__(self):
        self.cache = jnp.zeros(4)
        self.write = jax.jit(lambda cache, i: cache.at[i].set(1.0), donate_argnums=0)

    def feed(self, position):
        self.cache = self.write(self.cache, position)
        return self.cache.sum()


def right_cache_on_self():
    decoder = DecoderMended()
    return decoder.feed(0) + decoder.feed(1)


@partial(jax.jit, donate_argnums=0)
def learn(state, x):
    return state.apply_gradients(grads={"w": x})


def q_values(params, x):
    return params["w"] @ x


def wrong_target_network():
    """Raises RuntimeError or ValueError."""
    state = train_state.TrainState.create(apply_fn=q_values, params={"w": jnp.ones(3)}, tx=optax.sgd(0.1))
    target = state.params
    state = learn(state, jnp.ones(3))
    return q_values(target, jnp.ones(3))  # finds: donated-use


def right_target_network():
    state = train_state.TrainState.create(apply_fn=q_values, params={"w": jnp.ones(3)}, tx=optax.sgd(0.1))
    target = jax.tree.map(jnp.copy, state.params)
    state = learn(state, jnp.ones(3))
    return q_values(target, jnp.ones(3))


@partial(jax.jit, donate_argnums=(0, 1))
def fit(w, x):
    return w - 0.1 * x.mean(0), x * w


def wrong_batch_each_epoch():
    """Raises RuntimeError or ValueError."""
    w, x = jnp.ones(3), jnp.ones((4, 3))
    for epoch in range(2):
        w, outputs = fit(w, x)  # finds: donated-use
    return w


@partial(jax.jit, donate_argnums=0)
def fit_mended(w, x):
    return w - 0.1 * x.mean(0), x * w


def right_batch_each_epoch():
    w, x = jnp.ones(3), jnp.ones((4, 3))
    for epoch in range(2):
        w, outputs = fit_mended(w, x)
    return w


shrink = jax.jit(lambda w, rate: w - rate * w, donate_argnums=0)


def train(w, rate):
    for _ in range(2):
        w = shrink(w, rate)
    return w


def wrong_sweep():
    """Raises RuntimeError or ValueError."""
    start = jnp.ones(3)
    slow = train(start, 0.1)
    return slow, train(start, 0.5)  # finds: donated-use


def right_sweep():
    start = jnp.ones(3)
    slow = train(start.copy(), 0.1)
    return slow, train(start, 0.5)


def wrong_kept_before_a_long_loop():
    """Raises RuntimeError."""
    decay = jax.jit(lambda params: {"w": 0.5 * params["w"]}, donate_argnums=0)
    params = first = {"w": jnp.ones(())}
    for _ in range(300):
        params = decay(params)
    return float(first["w"])  # finds: donated-use


def right_kept_before_a_long_loop():
    decay = jax.jit(lambda params: {"w": 0.5 * params["w"]}, donate_argnums=0)
    params = {"w": jnp.ones(())}
    first = jax.tree.map(jnp.copy, params)
    for _ in range(300):
        params = decay(params)
    return float(first["w"])
