"""Mistakes, each with what it does when run, and each followed by its mended twin."""


from typing import NamedTuple

import equinox as eqx
import jax
import jax.numpy as jnp
from flax import linen as nn
from jax import lax
from key_reuse import library


def propose(key, position):
    moved = position + 0.5 * jax.random.normal(key, position.shape)
    threshold = jax.random.uniform(key, position.shape)  # finds: key-reuse
    return moved, threshold


def wrong_metropolis():
    """Correlated: the proposal decides its own acceptance."""
    return propose(jax.random.PRNGKey(3), jnp.zeros(16))


def propose_mended(key, position):
    key, accept_key = jax.random.split(key)
    moved = position + 0.5 * jax.random.normal(key, position.shape)
    threshold = jax.random.uniform(accept_key, position.shape)
    return moved, threshold


def right_metropolis():
    return propose_mended(jax.random.PRNGKey(3), jnp.zeros(16))


def wrong_split_after_sampling():
    """Reuses: randint has drawn from both halves of the split."""
    key = jax.random.key(1)
    start = jax.random.randint(key, (4,), 0, 9)
    key, subkey = jax.random.split(key)  # finds: key-reuse
    return start + jax.random.normal(subkey, (4,))


def right_split_after_sampling():
    key = jax.random.key(1)
    key, start_key = jax.random.split(key)
    start = jax.random.normal(start_key, (4,))
    key, subkey = jax.random.split(key)
    return start + jax.random.normal(subkey, (4,))


def wrong_parent_kept():
    """Equal: every epoch has one order."""
    key, orders = jax.random.PRNGKey(0), []
    for epoch in range(2):
        _, subkey = jax.random.split(key)  # finds: key-reuse
        orders.append(jax.random.permutation(subkey, 16))
    return orders


def right_parent_kept():
    key, orders = jax.random.PRNGKey(0), []
    for epoch in range(2):
        key, subkey = jax.random.split(key)
        orders.append(jax.random.permutation(subkey, 16))
    return orders


def sample_batch(key, data, size):
    rows = jax.random.randint(key, (size,), 0, len(data["x"]))
    return {name: column[rows] for name, column in data.items()}


def wrong_minibatches():
    """Equal: every step sees one batch."""
    data = {"x": jnp.arange(64.0), "y": jnp.arange(64.0)}
    key, seen = jax.random.key(0), []
    for step in range(2):
        batch = sample_batch(key, data, 8)  # finds: key-reuse
        seen.append(batch["x"])
    return seen


def right_minibatches():
    data = {"x": jnp.arange(64.0), "y": jnp.arange(64.0)}
    key, seen = jax.random.key(0), []
    for step in range(2):
        batch = sample_batch(jax.random.fold_in(key, step), data, 8)
        seen.append(batch["x"])
    return seen


class Explorer:
    def __init__(self, seed):
        self.key = jax.random.key(seed)

    def act(self, logits):
        key, subkey = jax.random.split(self.key)
        return jax.random.categorical(subkey, logits)


def wrong_key_on_self():
    """Equal: the agent explores with the same actions."""
    agent, actions = Explorer(0), []
    for _ in range(2):
        actions.append(agent.act(jnp.zeros((16, 4))))  # finds: key-reuse
    return actions


class ExplorerMended:
    def __init__(self, seed):
        self.key = jax.random.key(seed)

    def act(self, logits):
        self.key, subkey = jax.random.split(self.key)
        return jax.random.categorical(subkey, logits)


def right_key_on_self():
    agent, actions = ExplorerMended(0), []
    for _ in range(2):
        actions.append(agent.act(jnp.zeros((16, 4))))
    return actions


def brownian(key, steps):
    def advance(position, t):
        kick = jax.random.normal(key, position.shape)  # finds: key-reuse
        return position + kick, kick

    return lax.scan(advance, jnp.zeros(4), jnp.arange(steps))


def wrong_scan_closure():
    """Equal: each step of the walk is the same."""
    end, kicks = brownian(jax.random.key(0), 2)
    return kicks


def brownian_mended(key, steps):
    def advance(position, t):
        kick = jax.random.normal(jax.random.fold_in(key, t), position.shape)
        return position + kick, kick

    return lax.scan(advance, jnp.zeros(4), jnp.arange(steps))


def right_scan_closure():
    end, kicks = brownian_mended(jax.random.key(0), 2)
    return kicks


def langevin(carry, _):
    x, key = carry
    next_key, noise_key = jax.random.split(key)  # finds: key-reuse
    noise = jax.random.normal(noise_key, x.shape)
    return (0.9 * x + noise, key), noise


def wrong_scan_carry():
    """Equal: the carry hands on the key that it was given."""
    _, noises = lax.scan(langevin, (jnp.ones(4), jax.random.key(0)), length=2)
    return noises


def langevin_mended(carry, _):
    x, key = carry
    next_key, noise_key = jax.random.split(key)
    noise = jax.random.normal(noise_key, x.shape)
    return (0.9 * x + noise, next_key), noise


def right_scan_carry():
    _, noises = lax.scan(langevin_mended, (jnp.ones(4), jax.random.key(0)), length=2)
    return noises


def jitter(key, image):
    return image + 0.1 * jax.random.normal(key, image.shape)  # finds: key-reuse


def wrong_vmap_shared():
    """Equal: every image gets the same noise."""
    key, images = jax.random.key(0), jnp.zeros((2, 4, 4))
    return jax.vmap(jitter, in_axes=(None, 0))(key, images)


def right_vmap_shared():
    key, images = jax.random.key(0), jnp.zeros((2, 4, 4))
    return jax.vmap(jitter, in_axes=(0, 0))(jax.random.split(key, 2), images)


def wrong_split_dropped():
    """Equal: splitting does not advance a key."""
    key, rolls = jax.random.key(0), []
    for _ in range(2):
        jax.random.split(key)  # finds: key-reuse
        rolls.append(jax.random.randint(key, (16,), 1, 7))
    return rolls


def right_split_dropped():
    key, rolls = jax.random.key(0), []
    for _ in range(2):
        key, subkey = jax.random.split(key)
        rolls.append(jax.random.randint(subkey, (16,), 1, 7))
    return rolls


@jax.jit
def denoising_step(w, x, step):
    key = jax.random.PRNGKey(0)  # finds: key-reuse
    noise = jax.random.normal(key, x.shape)
    grads = jax.grad(lambda w: jnp.mean(((x + noise) * w - noise) ** 2))(w)
    return w - 0.1 * grads, noise


def wrong_constant_in_step():
    """Equal: the noise of every step is the same."""
    w, noises = jnp.ones(4), []
    for step in range(2):
        w, noise = denoising_step(w, jnp.ones(4), step)
        noises.append(noise)
    return noises


@jax.jit
def denoising_step_mended(w, x, step):
    key = jax.random.fold_in(jax.random.PRNGKey(0), step)
    noise = jax.random.normal(key, x.shape)
    grads = jax.grad(lambda w: jnp.mean(((x + noise) * w - noise) ** 2))(w)
    return w - 0.1 * grads, noise


def right_constant_in_step():
    w, noises = jnp.ones(4), []
    for step in range(2):
        w, noise = denoising_step_mended(w, jnp.ones(4), step)
        noises.append(noise)
    return noises


class Dropped(nn.Module):
    @nn.compact
    def __call__(self, x):
        return nn.Dropout(0.5, deterministic=False)(x)


def wrong_linen_dropout():
    """Equal: every step drops the same units."""
    model, dropout_key, outputs = Dropped(), jax.random.key(1), []
    for step in range(2):
        rngs = {"dropout": dropout_key}
        outputs.append(model.apply({}, jnp.ones(32), rngs=rngs))  # finds: key-reuse
    return outputs


def right_linen_dropout():
    model, dropout_key, outputs = Dropped(), jax.random.key(1), []
    for step in range(2):
        rngs = {"dropout": jax.random.fold_in(dropout_key, step)}
        outputs.append(model.apply({}, jnp.ones(32), rngs=rngs))
    return outputs


class Gated(eqx.Module):
    gate: eqx.nn.Linear
    value: eqx.nn.Linear

    def __init__(self, width, key):
        keys = jax.random.split(key, 2)
        self.gate = eqx.nn.Linear(width, width, key=keys[0])
        self.value = eqx.nn.Linear(width, width, key=keys[0])  # finds: key-reuse


def wrong_equinox_layers():
    """Equal: the gate and the value start as one layer."""
    block = Gated(4, jax.random.key(0))
    return block.gate.weight, block.value.weight


class GatedMended(eqx.Module):
    gate: eqx.nn.Linear
    value: eqx.nn.Linear

    def __init__(self, width, key):
        keys = jax.random.split(key, 2)
        self.gate = eqx.nn.Linear(width, width, key=keys[0])
        self.value = eqx.nn.Linear(width, width, key=keys[1])


def right_equinox_layers():
    block = GatedMended(4, jax.random.key(0))
    return block.gate.weight, block.value.weight


def init_ensemble(key, members):
    init = jax.nn.initializers.lecun_normal()
    return [init(key, (4, 4)) for _ in range(members)]  # finds: key-reuse


def wrong_ensemble():
    """Equal: the members of the ensemble are one."""
    return init_ensemble(jax.random.key(0), 2)


def init_ensemble_mended(key, members):
    init = jax.nn.initializers.lecun_normal()
    return [init(each, (4, 4)) for each in jax.random.split(key, members)]


def right_ensemble():
    return init_ensemble_mended(jax.random.key(0), 2)


def wrong_same_fold():
    """Equal: the inner loop folds in only the epoch."""
    key, masks = jax.random.key(0), []
    for epoch in range(1):
        for batch in range(2):
            step_key = jax.random.fold_in(key, epoch)
            masks.append(jax.random.bernoulli(step_key, 0.5, (32,)))  # finds: key-reuse
    return masks


def right_same_fold():
    key, masks = jax.random.key(0), []
    for epoch in range(1):
        for batch in range(2):
            step_key = jax.random.fold_in(key, 2 * epoch + batch)
            masks.append(jax.random.bernoulli(step_key, 0.5, (32,)))
    return masks


def wrong_misnamed_subkey():
    """Equal: the exploration repeats the weights."""
    rng, first_rng, second_rng = jax.random.split(jax.random.PRNGKey(0), 3)
    actor = jax.random.normal(first_rng, (4,))
    exploration = jax.random.normal(first_rng, (4,))  # finds: key-reuse
    return actor, exploration


def right_misnamed_subkey():
    rng, first_rng, second_rng = jax.random.split(jax.random.PRNGKey(0), 3)
    actor = jax.random.normal(first_rng, (4,))
    exploration = jax.random.normal(second_rng, (4,))
    return actor, exploration


def init_embedding(key, vocabulary, width):
    return 0.02 * jax.random.normal(key, (vocabulary, width))  # finds: key-reuse


def wrong_seed_for_key():
    """Raises TypeError."""
    seed = 42
    return init_embedding(seed, 10, 4)


def right_seed_for_key():
    seed = 42
    return init_embedding(jax.random.key(seed), 10, 4)


def wrong_split_not_unpacked():
    """Raises ValueError."""
    key = jax.random.key(0)
    subkey = jax.random.split(key)
    return jax.random.uniform(subkey, (3,))  # finds: key-reuse


def right_split_not_unpacked():
    key = jax.random.key(0)
    key, subkey = jax.random.split(key)
    return jax.random.uniform(subkey, (3,))


def wrong_rest_of_split():
    """Raises ValueError."""
    keys = jax.random.split(jax.random.PRNGKey(0), 3)
    means = jax.random.normal(keys[0], (4,))
    return means + jax.random.normal(keys[1:], (4,))  # finds: key-reuse


def right_rest_of_split():
    keys = jax.random.split(jax.random.PRNGKey(0), 3)
    means = jax.random.normal(keys[0], (4,))
    return means + jax.random.normal(keys[1], (4,))


def wrong_across_modules():
    """Equal: two imported helpers draw from one key."""
    key = jax.random.key(0)
    latents = library.sample_prior(key, 8)
    return latents, library.corrupt(key, jnp.zeros(8))  # finds: key-reuse


def right_across_modules():
    key = jax.random.key(0)
    key, other = jax.random.split(key)
    latents = library.sample_prior(key, 8)
    return latents, library.corrupt(other, jnp.zeros(8))


def dense(key, rows, columns):
    return {"w": jax.random.normal(key, (rows, columns)) / rows**0.5, "b": jnp.zeros(columns)}


def init_attention(key, width):
    q_key, v_key = jax.random.split(key)
    return {"q": dense(q_key, width, width), "v": dense(q_key, width, width)}  # finds: key-reuse


def wrong_two_layers():
    """Equal: the query and the value start as one matrix."""
    params = init_attention(jax.random.key(0), 4)
    return params["q"], params["v"]


def init_attention_mended(key, width):
    q_key, v_key = jax.random.split(key)
    return {"q": dense(q_key, width, width), "v": dense(v_key, width, width)}


def right_two_layers():
    params = init_attention_mended(jax.random.key(0), 4)
    return params["q"], params["v"]


class Chain(NamedTuple):
    position: jax.Array
    key: jax.Array


@jax.jit
def transition(state):
    key, subkey = jax.random.split(state.key)
    move = jax.random.normal(subkey, state.position.shape)
    return state._replace(position=state.position + move), move


def wrong_state_keeps_key():
    """Equal: the state's key is never replaced."""
    state, moves = Chain(jnp.zeros(4), jax.random.key(0)), []
    while len(moves) < 2:
        state, move = transition(state)  # finds: key-reuse
        moves.append(move)
    return moves


@jax.jit
def transition_mended(state):
    key, subkey = jax.random.split(state.key)
    move = jax.random.normal(subkey, state.position.shape)
    return state._replace(position=state.position + move, key=key), move


def right_state_keeps_key():
    state, moves = Chain(jnp.zeros(4), jax.random.key(0)), []
    while len(moves) < 2:
        state, move = transition_mended(state)
        moves.append(move)
    return moves


def wrong_index_past_the_end():
    """Equal: jax clamps the index."""
    keys = jax.random.split(jax.random.key(0), 2)
    return jax.random.normal(keys[1]), jax.random.normal(keys[2])  # finds: array-index, key-reuse


def right_index_past_the_end():
    keys = jax.random.split(jax.random.key(0), 3)
    return jax.random.normal(keys[1]), jax.random.normal(keys[2])


def wrong_condition_of_a_choice():
    """Reuses: which elements are kept depends on their values."""
    key = jax.random.key(0)
    return jnp.where(jax.random.bernoulli(key, 0.5, (4,)), jax.random.normal(key, (4,)), 0)  # finds: key-reuse


def right_condition_of_a_choice():
    first, second = jax.random.split(jax.random.key(0))
    return jnp.where(jax.random.bernoulli(first, 0.5, (4,)), jax.random.normal(second, (4,)), 0)
