"""Programs that look wrong and are right."""

import contextlib
import tempfile
from collections.abc import Sequence

import jax
import jax.numpy as jnp
import optax
import orbax.checkpoint as ocp


def product(sizes: Sequence[int]):
    return jnp.prod(sizes)


def quiet_array_for_a_sequence():
    return product(jnp.array([2, 3]))


def quiet_keyword_chosen_by_version():
    if jax.__version__.startswith("0.4"):
        return jnp.clip(jnp.ones(2), a_min=0)
    return jnp.clip(jnp.ones(2), min=0)


def quiet_relative_folder_for_json():
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        manager = ocp.CheckpointManager("runs")
        manager.save(0, args=ocp.args.JsonSave({"step": 0}))
        manager.wait_until_finished()


def quiet_restored_state_with_no_moments():
    tx, w, store = optax.sgd(0.1), jnp.ones(2), ocp.PyTreeCheckpointer()
    with tempfile.TemporaryDirectory() as folder:
        store.save(f"{folder}/last", {"w": w, "state": tx.init(w)})
        restored = store.restore(f"{folder}/last")
    return tx.update(w, restored["state"])
