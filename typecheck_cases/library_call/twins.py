"""Mistakes that take several statements, each followed by its mended twin."""

import contextlib
import tempfile
from functools import partial
from pathlib import Path

import equinox as eqx
import jax
import jax.numpy as jnp
import optax
import orbax.checkpoint as ocp
from flax import linen as nn
from flax import serialization
from flax.training.train_state import TrainState


def wrong_list_of_losses(steps=2):
    """Raises TypeError."""
    losses = []
    for _ in range(steps):
        losses.append(jnp.ones(()))
    return jnp.mean(losses)  # finds: library-call


def right_list_of_losses(steps=2):
    losses = []
    for _ in range(steps):
        losses.append(jnp.ones(()))
    return jnp.mean(jnp.stack(losses))


def wrong_decay_without_parameters():
    """Raises ValueError."""
    tx, w = optax.chain(optax.clip(1.0), optax.adamw(0.1)), jnp.ones(2)
    return tx.update(w, tx.init(w))  # finds: library-call


def right_decay_without_parameters():
    tx, w = optax.chain(optax.clip(1.0), optax.adamw(0.1)), jnp.ones(2)
    return tx.update(w, tx.init(w), w)


def wrong_unfiltered_model():
    """Raises TypeError."""
    model = eqx.nn.MLP(2, 2, 2, 1, key=jax.random.key(0))
    return optax.adam(0.1).init(model)  # finds: library-call


def right_unfiltered_model():
    model = eqx.nn.MLP(2, 2, 2, 1, key=jax.random.key(0))
    return optax.adam(0.1).init(eqx.filter(model, eqx.is_array))


class Appending(nn.Module):
    def setup(self):
        self.layers = []
        self.layers.append(nn.Dense(2))  # finds: library-call

    def __call__(self, x):
        return self.layers[0](x)


class Gathering(nn.Module):
    def setup(self):
        layers = []
        layers.append(nn.Dense(2))
        self.layers = layers
        layers.append(None)

    def __call__(self, x):
        return self.layers[0](x)


def wrong_append_in_setup():
    """Raises AttributeError."""
    return Appending().init(jax.random.key(0), jnp.ones(2))


def right_append_in_setup():
    return Gathering().init(jax.random.key(0), jnp.ones(2))


class Shift(nn.Module):
    @nn.compact
    def __call__(self, x):
        return x + self.param("b", nn.initializers.he_normal(), (2,))  # finds: library-call


class Product(nn.Module):
    @nn.compact
    def __call__(self, x):
        return x @ self.param("w", nn.initializers.he_normal(), (2, 2))


def wrong_fan_in_of_a_vector():
    """Raises ValueError."""
    return Shift().init(jax.random.key(0), jnp.ones(2))


def right_fan_in_of_a_vector():
    return Product().init(jax.random.key(0), jnp.ones(2))


def wrong_keyword_beside_shardings():
    """Raises ValueError."""
    scale = jax.jit(lambda x, by: x * by, in_shardings=(None,), static_argnames="by")
    doubled = partial(scale, by=2)  # finds: library-call
    return doubled(jnp.ones(2))


def right_keyword_beside_shardings():
    scale = jax.jit(lambda x, by: x * by, in_shardings=(None,), static_argnames="by")
    return scale(jnp.ones(2), 2)


def wrong_relative_folder():
    """Raises ValueError."""
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        store = ocp.PyTreeCheckpointer()
        manager = ocp.CheckpointManager(Path("runs"), store)  # finds: library-call
        manager.save(0, {"w": jnp.ones(2)})
        manager.wait_until_finished()


def right_relative_folder():
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        manager = ocp.CheckpointManager(Path("runs").resolve(), ocp.PyTreeCheckpointer())
        manager.save(0, {"w": jnp.ones(2)})
        manager.wait_until_finished()


def wrong_restore_with_no_target():
    """Raises AttributeError."""
    tx, w, store = optax.adam(0.1), jnp.ones(2), ocp.PyTreeCheckpointer()
    with tempfile.TemporaryDirectory() as folder:
        store.save(f"{folder}/last", {"moments": tx.init(w)})
        restored = store.restore(f"{folder}/last")
    return tx.update(w, restored["moments"])  # finds: library-call


def right_restore_with_no_target():
    tx, w, store = optax.adam(0.1), jnp.ones(2), ocp.PyTreeCheckpointer()
    with tempfile.TemporaryDirectory() as folder:
        store.save(f"{folder}/last", {"moments": tx.init(w)})
        restored = store.restore(f"{folder}/last", item={"moments": tx.init(w)})
    return tx.update(w, restored["moments"])


def wrong_state_from_bytes():
    """Raises AttributeError."""
    state = TrainState.create(apply_fn=None, params={"w": jnp.ones(2)}, tx=optax.adam(0.1))
    restored = serialization.msgpack_restore(serialization.to_bytes(state))
    state = state.replace(opt_state=restored["opt_state"])
    return state.apply_gradients(grads=state.params)  # finds: library-call


def right_state_from_bytes():
    state = TrainState.create(apply_fn=None, params={"w": jnp.ones(2)}, tx=optax.adam(0.1))
    restored = serialization.msgpack_restore(serialization.to_bytes(state))
    state = state.replace(params=restored["params"])
    return state.apply_gradients(grads=state.params)
