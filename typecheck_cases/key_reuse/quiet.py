"""Programs that look wrong and are right."""


import unittest
from typing import NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx
from jax import lax


def draw(key, kind):
    if kind == "normal":
        return jax.random.normal(key, (4,))
    if kind == "uniform":
        return jax.random.uniform(key, (4,))
    return jax.random.laplace(key, (4,))


def quiet_exclusive_branches():
    return [draw(key, kind) for key, kind in zip(jax.random.split(jax.random.key(0)), ["normal", "other"])]


def quiet_cond_branches():
    key = jax.random.key(0)
    return lax.cond(jnp.ones(()) > 0, lambda: jax.random.normal(key), lambda: jax.random.uniform(key))


def quiet_folded_per_layer():
    key = jax.random.key(0)
    return {name: jax.random.normal(jax.random.fold_in(key, i), (2,)) for i, name in enumerate("abc")}


def quiet_reproducible():
    key = jax.random.key(0)
    np.testing.assert_array_equal(jax.random.normal(key, (4,)), jax.random.normal(key, (4,)))


def key_stream(seed):
    key = jax.random.key(seed)
    while True:
        key, subkey = jax.random.split(key)
        yield subkey


def quiet_generator():
    keys = key_stream(0)
    return [jax.random.normal(next(keys), (4,)) for _ in range(2)]


def quiet_popped():
    keys = list(jax.random.split(jax.random.key(0), 2))
    return jax.random.normal(keys.pop(), (4,)) + jax.random.uniform(keys.pop(), (4,))


def quiet_nonlocal_key():
    key = jax.random.key(0)

    def fresh():
        nonlocal key
        key, subkey = jax.random.split(key)
        return subkey

    return jax.random.normal(fresh(), (4,)) + jax.random.uniform(fresh(), (4,))


def quiet_nnx_stream():
    rngs = nnx.Rngs(0)
    return [jax.random.normal(rngs.noise(), (4,)) + jax.random.uniform(rngs(), (4,)) for _ in range(2)]


def quiet_leaves_at_first_use():
    key = jax.random.key(0)
    for size in (0, 4, 8):
        if size:
            return jax.random.normal(key, (size,))
    return None


def quiet_key_per_leaf():
    params = {"w": jnp.ones(4), "b": jnp.ones(4)}
    leaves, structure = jax.tree.flatten(params)
    keys = jax.tree.unflatten(structure, list(jax.random.split(jax.random.key(0), len(leaves))))
    return jax.tree.map(lambda p, k: p + jax.random.normal(k, p.shape), params, keys)


def quiet_folded_axis_index():
    key = jax.random.key(0)

    def member(x):
        return x + jax.random.normal(jax.random.fold_in(key, lax.axis_index("members")), x.shape)

    return jax.vmap(member, axis_name="members")(jnp.zeros((2, 4)))


def expected_cost(theta, key):
    return jnp.mean((theta + jax.random.normal(key, (4,))) ** 2)


def quiet_finite_difference():
    key = jax.random.key(0)
    return (expected_cost(1.01, key) - expected_cost(0.99, key)) / 0.02


class ExampleData(unittest.TestCase):
    def shapes_agree(self, key):
        self.assertEqual(jax.random.normal(key, (3,)).shape, jax.random.uniform(key, (3,)).shape)


def redrawn(layer, key):
    weight = 0.02 * jax.random.truncated_normal(key, -2, 2, layer.weight.shape)
    return eqx.tree_at(lambda each: each.weight, layer, weight)


def quiet_weights_drawn_again(key=None):
    key = jax.random.key(0) if key is None else key
    return redrawn(eqx.nn.Linear(3, 2, use_bias=False, key=key), key)


def sample_noise(key: int):
    return jax.random.normal(key)


def quiet_a_key_declared_an_integer():
    return sample_noise(jax.random.key(0))


def quiet_an_index_past_the_end_is_not_the_first():
    keys = jax.random.split(jax.random.key(0), 3)
    return jax.random.normal(keys[0]), jax.random.uniform(keys[3])  # finds: array-index


def quiet_cases_of_a_choice():
    key, is_wide = jax.random.key(0), jnp.arange(4) > 1
    return jnp.where(is_wide, 3 * jax.random.normal(key, (4,)), jax.random.uniform(key, (4,)))


class Walker:
    def __init__(self, key):
        self.key = key


jax.tree_util.register_pytree_node(Walker, lambda e: ([e.key], None), lambda _, e: Walker(*e))


def quiet_keys_in_a_stack_of_objects():
    walkers = jax.vmap(lambda key: Walker(jax.random.split(key)[0]))(jax.random.split(jax.random.key(0), 3))
    return jax.vmap(lambda walker: jax.random.normal(walker.key))(walkers)


def endless_keys(key):
    while True:
        key, subkey = jax.random.split(key)
        yield subkey


def quiet_keys_of_a_generator():
    keys = endless_keys(jax.random.key(0))
    draws = [jax.random.normal(next(keys)), jax.random.uniform(next(keys))]
    return draws + [jax.random.normal(next(keys)) for _ in range(20)]


def labelled_keys(key):
    for index in range(3):
        yield {"key": jax.random.fold_in(key, index)}


def quiet_keys_in_the_items_of_a_generator():
    items = labelled_keys(jax.random.key(0))
    draws = [jax.random.normal(next(items)["key"]), jax.random.uniform(next(items)["key"])]
    return draws + [jax.random.normal(each["key"]) for each in items]


def quiet_keys_of_an_iterator():
    keys = iter(jax.random.split(jax.random.key(0), 2))
    return jax.random.normal(next(keys)), jax.random.uniform(next(keys))


def quiet_a_carried_key_that_is_only_ever_split():
    key, batches = jax.random.key(0), []
    for _ in range(3):
        key, _ = jax.random.split(key)
        batches.append(jax.random.choice(key, 1000, (8,)))
    return batches
