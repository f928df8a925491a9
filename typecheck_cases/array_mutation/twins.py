"""Mistakes, each with what it does when run, and each followed by its mended twin."""


import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax import linen as nn
from flax import nnx, struct
from flax.training import train_state
from jax import lax


def confusion(labels, guesses, classes):
    matrix = jnp.zeros((classes, classes))
    for label, guess in zip(labels, guesses):
        matrix[label, guess] += 1  # finds: array-mutation
    return matrix


def wrong_confusion_matrix():
    """Raises TypeError."""
    return confusion([0, 1], [1, 1], 2)


def confusion_mended(labels, guesses, classes):
    matrix = jnp.zeros((classes, classes))
    for label, guess in zip(labels, guesses):
        matrix = matrix.at[label, guess].add(1)
    return matrix


def right_confusion_matrix():
    return confusion_mended([0, 1], [1, 1], 2)


@jax.jit
def heat_step(u):
    u = u + 0.1 * (jnp.roll(u, 1) - 2 * u + jnp.roll(u, -1))
    u[0] = 0.0  # finds: array-mutation
    return u


def wrong_boundary():
    """Raises TypeError."""
    return heat_step(np.ones(5))


@jax.jit
def heat_step_mended(u):
    u = u + 0.1 * (jnp.roll(u, 1) - 2 * u + jnp.roll(u, -1))
    u = u.at[0].set(0.0)
    return u


def right_boundary():
    return heat_step_mended(np.ones(5))


def wrong_frozen_row():
    """Raises TypeError."""
    params = {"embedding": jnp.ones((4, 2))}
    grads = jax.grad(lambda p: p["embedding"].sum())(params)
    grads["embedding"][0] = 0  # finds: array-mutation
    return grads


def right_frozen_row():
    params = {"embedding": jnp.ones((4, 2))}
    grads = jax.grad(lambda p: p["embedding"].sum())(params)
    grads["embedding"] = grads["embedding"].at[0].set(0)
    return grads


class Replay:
    def __init__(self, capacity):
        self.observations = jnp.zeros((capacity, 3))
        self.cursor = 0

    def push(self, observation):
        self.observations[self.cursor] = observation  # finds: array-mutation
        self.cursor += 1


def wrong_replay_buffer():
    """Raises TypeError."""
    Replay(4).push(np.ones(3))


class ReplayMended:
    def __init__(self, capacity):
        self.observations = np.zeros((capacity, 3))
        self.cursor = 0

    def push(self, observation):
        self.observations[self.cursor] = observation
        self.cursor += 1


def right_replay_buffer():
    ReplayMended(4).push(np.ones(3))


def remember(cache, position, keys):
    cache["k"].at[position].set(keys)  # finds: array-mutation
    return cache


def wrong_cache_update():
    """Equal: the cache stays empty."""
    return jnp.zeros((4, 2)), remember({"k": jnp.zeros((4, 2))}, 1, jnp.ones(2))["k"]


def remember_mended(cache, position, keys):
    cache["k"] = cache["k"].at[position].set(keys)
    return cache


def right_cache_update():
    return jnp.zeros((4, 2)), remember_mended({"k": jnp.zeros((4, 2))}, 1, jnp.ones(2))["k"]


def wrong_fori_histogram():
    """Equal: nothing is counted."""
    bins, empty = jnp.array([0, 2, 2]), jnp.zeros(3)

    def count(i, histogram):
        histogram.at[bins[i]].add(1)  # finds: array-mutation
        return histogram

    return empty, lax.fori_loop(0, 3, count, empty)


def right_fori_histogram():
    bins, empty = jnp.array([0, 2, 2]), jnp.zeros(3)

    def count(i, histogram):
        histogram = histogram.at[bins[i]].add(1)
        return histogram

    return empty, lax.fori_loop(0, 3, count, empty)


def wrong_apply_updates():
    """Equal: the parameters never move."""
    optimizer = optax.sgd(0.1)
    start = params = {"w": jnp.ones(3)}
    opt_state = optimizer.init(params)
    for _ in range(2):
        grads = jax.grad(lambda p: jnp.sum(p["w"] ** 2))(params)
        updates, opt_state = optimizer.update(grads, opt_state)
        optax.apply_updates(params, updates)  # finds: array-mutation
    return start, params


def right_apply_updates():
    optimizer = optax.sgd(0.1)
    start = params = {"w": jnp.ones(3)}
    opt_state = optimizer.init(params)
    for _ in range(2):
        grads = jax.grad(lambda p: jnp.sum(p["w"] ** 2))(params)
        updates, opt_state = optimizer.update(grads, opt_state)
        params = optax.apply_updates(params, updates)
    return start, params


@jax.jit
def train_step(state, x):
    grads = jax.grad(lambda p: state.apply_fn(p, x).sum())(state.params)
    state.apply_gradients(grads=grads)  # finds: array-mutation
    return state


def wrong_apply_gradients():
    """Equal: the train state never moves."""
    model, x = nn.Dense(1), jnp.ones((2, 3))
    params = model.init(jax.random.key(0), x)
    state = train_state.TrainState.create(apply_fn=model.apply, params=params, tx=optax.sgd(0.1))
    return params, train_step(state, x).params


@jax.jit
def train_step_mended(state, x):
    grads = jax.grad(lambda p: state.apply_fn(p, x).sum())(state.params)
    state = state.apply_gradients(grads=grads)
    return state


def right_apply_gradients():
    model, x = nn.Dense(1), jnp.ones((2, 3))
    params = model.init(jax.random.key(0), x)
    state = train_state.TrainState.create(apply_fn=model.apply, params=params, tx=optax.sgd(0.1))
    return params, train_step_mended(state, x).params


@struct.dataclass
class World:
    position: jax.Array
    time: int


def tick(world):
    world.replace(time=world.time + 1)  # finds: array-mutation
    return world


def wrong_replace():
    """Equal: the environment's clock stands still."""
    world = World(jnp.zeros(2), 0)
    return world.time, tick(world).time


def tick_mended(world):
    world = world.replace(time=world.time + 1)
    return world


def right_replace():
    world = World(jnp.zeros(2), 0)
    return world.time, tick_mended(world).time


def wrong_tree_at():
    """Equal: the bias is not reset."""
    layer = eqx.nn.Linear(3, 2, key=jax.random.key(0))
    before = layer.bias
    eqx.tree_at(lambda each: each.bias, layer, jnp.zeros(2))  # finds: array-mutation
    return before, layer.bias


def right_tree_at():
    layer = eqx.nn.Linear(3, 2, key=jax.random.key(0))
    before = layer.bias
    layer = eqx.tree_at(lambda each: each.bias, layer, jnp.zeros(2))
    return before, layer.bias


@eqx.filter_jit
def make_step(model, x):
    grads = eqx.filter_grad(lambda m: m(x).sum())(model)
    eqx.apply_updates(model, jax.tree.map(lambda g: -0.1 * g, grads))  # finds: array-mutation
    return model


def wrong_equinox_updates():
    """Equal: the model never learns."""
    model = eqx.nn.Linear(3, 2, key=jax.random.key(0))
    return model.weight, make_step(model, jnp.ones(3)).weight


@eqx.filter_jit
def make_step_mended(model, x):
    grads = eqx.filter_grad(lambda m: m(x).sum())(model)
    model = eqx.apply_updates(model, jax.tree.map(lambda g: -0.1 * g, grads))
    return model


def right_equinox_updates():
    model = eqx.nn.Linear(3, 2, key=jax.random.key(0))
    return model.weight, make_step_mended(model, jnp.ones(3)).weight


def wrong_overwritten_layer():
    """Equal: dropout changes nothing."""
    weights = jnp.ones((8, 8))
    x = nnx.Dropout(0.5, rngs=nnx.Rngs(0))(weights)  # finds: array-mutation
    x = weights @ jnp.eye(8)
    return x, weights


def right_overwritten_layer():
    weights = jnp.ones((8, 8))
    x = nnx.Dropout(0.5, rngs=nnx.Rngs(0))(weights)
    x = x @ jnp.eye(8)
    return x, weights
