"""A key is a path from a root, and only two draws from one path do harm."""

import importlib
import time
import types

import equinox as eqx
import jax
import jax.numpy as jnp
from flax import nnx
from jax import lax, random

# It stands for a distribution of distrax or TensorFlow Probability.
POLICY = types.SimpleNamespace(sample=lambda seed: importlib.import_module("jax.random").normal(seed, (8,)))


def wrong_two_splits():
    """Equal: a longer split starts with the keys of a shorter one."""
    key = random.key(0)
    _, first = random.split(key)
    keys = random.split(key, 5)  # finds: key-reuse
    return random.normal(first), random.normal(keys[1])


def right_two_splits():
    key = random.key(0)
    _, first = random.split(key)
    keys = random.split(key, 5)
    return random.normal(first), random.normal(keys[2])


def wrong_fold_of_a_split():
    """Equal: folding in 1 gives the second key of a split."""
    key = random.key(0)
    drawn = random.normal(random.split(key)[1])
    return drawn, random.normal(random.fold_in(key, 1))  # finds: key-reuse


def right_fold_of_a_split():
    key = random.key(0)
    drawn = random.normal(random.split(key)[1])
    return drawn, random.normal(random.fold_in(key, 2))


def wrong_mapped_split():
    """Equal: the second example has the key that the next split gives."""
    key = random.key(0)
    batch = jax.vmap(random.normal)(random.split(key, 8))
    key, subkey = random.split(key)  # finds: key-reuse
    return batch[1], random.normal(subkey)


def right_mapped_split():
    key, batch_key = random.split(random.key(0))
    batch = jax.vmap(random.normal)(random.split(batch_key, 8))
    key, subkey = random.split(key)
    return batch[1], random.normal(subkey)


def wrong_layer_beside_a_split():
    """Correlated: the layer draws its weight from the first half."""
    key = random.key(0)
    layer = eqx.nn.Linear(16, 1, key=key)
    key, _ = random.split(key)  # finds: key-reuse
    return layer.weight[0], random.normal(key, (16,))


def right_layer_beside_a_split():
    key = random.key(0)
    return eqx.nn.Linear(16, 1, key=key).weight[0], random.normal(key, (16,))


def wrong_streams_beside_a_split():
    """Correlated: the streams start at fold_in(key, 0)."""
    key = random.key(0)
    layer = nnx.Linear(16, 1, rngs=nnx.Rngs(key))
    key, _ = random.split(key)  # finds: key-reuse
    return layer.kernel[:, 0], random.normal(key, (16,))


def right_streams_beside_a_split():
    key = random.key(0)
    return nnx.Linear(16, 1, rngs=nnx.Rngs(key)).kernel[:, 0], random.normal(key, (16,))


def walk(state, _):
    place, key = state
    move = POLICY.sample(seed=key)  # finds: key-reuse
    return (place + move, key), move


def roll_out(state):
    return lax.scan(walk, state, length=2)[1]


def wrong_whole_carry():
    """Equal: the key is handed on as it came."""
    return roll_out((jnp.zeros(8), random.key(0)))


def walk_mended(state, _):
    place, key = state
    key, subkey = random.split(key)
    move = POLICY.sample(seed=subkey)
    return (place + move, key), move


def right_whole_carry():
    return lax.scan(walk_mended, (jnp.zeros(8), random.key(0)), length=2)[1]


def lap(state, _):
    state, _ = lax.scan(walk_mended, state, length=2)
    place, key = state
    key, subkey = random.split(key)
    return (place * random.uniform(subkey), key), place


def quiet_key_from_the_final_carry():
    return lax.scan(lap, (jnp.zeros(8), random.key(0)), length=2)


def wrong_outer_key_for_the_carried():
    """Equal: the body splits the key that it closes over."""
    key = random.key(0)

    def step(carried, _):
        carried, subkey = random.split(key)  # finds: key-reuse
        return carried, random.normal(subkey, (8,))

    return lax.scan(step, key, length=2)[1]


def right_outer_key_for_the_carried():
    def step(carried, _):
        carried, subkey = random.split(carried)
        return carried, random.normal(subkey, (8,))

    return lax.scan(step, random.key(0), length=2)[1]


def noise(key):
    return random.normal(key, (8,))  # finds: key-reuse


def wrong_repeated():
    """Equal: each example has a copy of one key."""
    return jax.vmap(noise)(jnp.repeat(random.PRNGKey(0)[None], 2, axis=0))


def right_repeated():
    return jax.vmap(noise)(random.split(random.PRNGKey(0)))


def wrong_tiled():
    """Equal: each example has a copy of one key."""
    keys = jnp.tile(random.PRNGKey(0), (2, 1))
    return jax.vmap(lambda key: random.normal(key, (8,)))(keys)  # finds: key-reuse


def right_tiled():
    keys = jnp.tile(random.PRNGKey(0), (2, 1))
    return jax.vmap(lambda key, i: random.normal(random.fold_in(key, i), (8,)))(keys, jnp.arange(2))


def wrong_stacked():
    """Equal: each example has a copy of one key."""
    keys = jnp.stack([random.key(0)] * 2)
    return jax.vmap(lambda key: random.normal(key, (8,)))(keys)  # finds: key-reuse


def right_stacked():
    keys = jnp.stack([random.key(0), random.key(1)])
    return jax.vmap(lambda key: random.normal(key, (8,)))(keys)


def generate(key, temperature, steps):
    tokens = []
    for _ in range(steps):
        if temperature > 0:
            tokens.append(random.categorical(key, jnp.zeros((8, 99))))  # finds: key-reuse
    return tokens


def wrong_under_a_lasting_condition():
    """Equal: what holds in one turn holds in the next."""
    return generate(random.key(0), float("1"), 2)


def first_and_rest(key, steps):
    drawn = []
    for step in range(steps):
        if step == 0:
            drawn.append(random.normal(key, (8,)))
    return drawn


def right_under_a_lasting_condition():
    return *first_and_rest(random.key(0), 2), jnp.zeros(8)


def either_way(key, is_training):
    mask = random.bernoulli(key) if is_training else True
    if not is_training:
        return random.normal(key)
    return mask


def quiet_conditions_that_exclude_each_other():
    return either_way(random.key(0), True)


class Splits:
    def __init__(self, key):
        self.key = key

    def train(self):
        return random.normal(random.fold_in(self.key, 7), (8,))

    def held_out(self):
        return random.normal(random.fold_in(self.key, 7), (8,))  # finds: key-reuse


def wrong_two_methods():
    """Equal: the held-out data is the training data."""
    splits = Splits(random.key(0))
    return jax.tree.map(lambda make: make(), (splits.train, splits.held_out))


class SplitsMended(Splits):
    def held_out(self):
        return random.normal(random.fold_in(self.key, 8), (8,))


def right_two_methods():
    splits = SplitsMended(random.key(0))
    return splits.train(), splits.held_out()


def wrong_beside_a_clock_and_a_renewed_key():
    """Equal: nothing else in the function excuses it."""
    key, dropout_key, masks = random.key(0), random.key(1), []
    for _ in range(2):
        key, subkey = random.split(key)
        assert not jnp.isclose(random.uniform(subkey), time.time())
        masks.append(random.bernoulli(dropout_key, 0.5, (32,)))  # finds: key-reuse
    return masks


def right_beside_a_clock_and_a_renewed_key():
    key = random.key(0)
    return [random.bernoulli(random.fold_in(key, step), 0.5, (32,)) for step in range(2)]


def loss(w, key):
    when, added = random.split(key)
    return (w * random.uniform(when) - random.normal(added)) ** 2


def quiet_advanced_after_its_use():
    w, key = 1.0, random.key(0)
    for _ in range(3):
        w = w - 0.1 * jax.grad(loss)(w, key)
        key = random.fold_in(key, 2)
    return w


def quiet_a_draw_beside_a_split():
    key = random.key(0)
    start = random.normal(key, (4,))
    key, subkey = random.split(key)
    return start + random.normal(subkey, (4,))


def quiet_a_layer_that_ignores_its_key():
    key = random.key(0)
    return eqx.nn.Identity(key=key), eqx.nn.Linear(3, 3, key=key)


def quiet_keys_of_another_generator():
    with jax.default_prng_impl("rbg"):
        return random.split(random.PRNGKey(0), 6).reshape(2, 3, 4)


def wrong_under_a_condition_in_a_loop():
    """Equal: each turn that draws has the one key."""
    key, found = random.key(0), []
    for x in jnp.arange(3.0):
        if x > 0:
            found.append(random.normal(key, (8,)))  # finds: key-reuse
    return found


def right_under_a_condition_in_a_loop():
    key, found = random.key(0), []
    for x in jnp.arange(3.0):
        if x > 0:
            key, subkey = random.split(key)
            found.append(random.normal(subkey, (8,)))
    return found


def wrong_tiled_parameter():
    """Equal: each row is the one key."""
    return each_from_a_copy(random.PRNGKey(0))


def each_from_a_copy(key):
    return tuple(jax.vmap(random.normal)(jnp.tile(key, (2, 1))))  # finds: key-reuse


def right_tiled_parameter():
    return tuple(jax.vmap(random.normal)(jnp.tile(random.split(random.PRNGKey(0)), (1, 1))))


def started_once(key, batches):
    total = None
    for batch in batches:
        if total is None:
            total = random.normal(key, batch.shape)
        total = total + batch
    return total


def quiet_a_condition_that_holds_once():
    return started_once(random.key(0), jnp.ones((3, 2)))


@jax.jit
def advance_in_place(_, carry):
    key, subkey = random.split(carry["key"])
    carry.update(key=key, total=carry["total"] + random.normal(subkey))
    return carry


def advanced(carry):
    return lax.fori_loop(0, 3, advance_in_place, carry)


def quiet_a_carry_that_is_changed_in_place():
    return advanced({"key": random.key(0), "total": 0.0})


def projections(key):
    query = random.normal(key, (4, 4))
    value = random.normal(key, (4, 4))  # finds: key-reuse
    output = random.normal(key, (4, 4))
    return query, value, output


def wrong_one_finding_for_a_key():
    """Equal: three matrices start as one."""
    return projections(random.key(0))[1:]


def right_one_finding_for_a_key():
    return [random.normal(each, (4, 4)) for each in random.split(random.key(0))]
