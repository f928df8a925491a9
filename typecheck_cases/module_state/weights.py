"""Weights that are cast or replaced, and options that change what a layer needs."""

import equinox as eqx
import jax
import jax.numpy as jnp
from flax import linen as nn
from flax import nnx
from jax import lax


def halved(tree):
    return jax.tree.map(lambda each: each.astype(jnp.bfloat16), tree)


def repeated(layer):
    return lambda x, _: (layer(x), None)


HALVES = jnp.ones((2, 3), jnp.bfloat16)


def wrong_merged():
    """Raises TypeError."""
    graph, state = nnx.split(nnx.Linear(3, 3, rngs=nnx.Rngs(0)))
    return lax.scan(repeated(nnx.merge(graph, state)), HALVES, length=2)  # finds: transform-call


def right_merged():
    graph, state = nnx.split(nnx.Linear(3, 3, rngs=nnx.Rngs(0)))
    return lax.scan(repeated(nnx.merge(graph, halved(state))), HALVES, length=2)


def quiet_updated():
    model = nnx.Linear(3, 3, rngs=nnx.Rngs(0))
    nnx.update(model, halved(nnx.state(model)))
    return lax.scan(repeated(model), HALVES, length=2)


def quiet_widened():
    model = nnx.Linear(3, 3, rngs=nnx.Rngs(0))
    nnx.update(model, {"kernel": jnp.ones((5, 3))})
    return model(jnp.ones(5))


def wrong_applied():
    """Raises TypeError."""
    model = nn.Dense(3)
    variables = model.init(jax.random.key(0), HALVES)
    step = repeated(lambda x: model.apply(variables, x))
    return lax.scan(step, HALVES, length=2)  # finds: transform-call


def right_applied():
    model = nn.Dense(3)
    variables = halved(model.init(jax.random.key(0), HALVES))
    step = repeated(lambda x: model.apply(variables, x))
    return lax.scan(step, HALVES, length=2)


def wrong_norm():
    """Raises TypeError."""
    step = repeated(lambda x: nn.LayerNorm().init_with_output(jax.random.key(0), x)[0])
    return jax.eval_shape(lambda: lax.scan(step, HALVES, length=2))  # finds: transform-call


def right_norm():
    norm = nn.LayerNorm(use_bias=False, use_scale=False)
    step = repeated(lambda x: norm.init_with_output(jax.random.key(0), x)[0])
    return jax.eval_shape(lambda: lax.scan(step, HALVES, length=2))


def count(variable):
    variable[...] += 1


def quiet_refs():
    jax.jit(count)(nnx.Variable(jnp.zeros(()), ref=True))


def wrong_sequence():
    """Raises ValueError."""
    return nnx.Sequential(nnx.Dropout(0.5), nnx.relu)(jnp.ones(3))  # finds: module-state


def right_sequence():
    return nnx.Sequential(nnx.Dropout(0.5), nnx.relu)(jnp.ones(3), rngs=nnx.Rngs(1))


def wrong_deterministic():
    """Raises RuntimeError."""
    return eqx.nn.Dropout(0.5, deterministic=False)(jnp.ones(3))  # finds: module-state


def right_deterministic():
    return eqx.nn.Dropout(0.5, deterministic=True)(jnp.ones(3))


def wrong_carry():
    """Raises TypeError or ValueError."""
    cell = nnx.GRUCell(8, 8, rngs=nnx.Rngs(0))
    return cell(jnp.ones((2, 16)), jnp.ones((2, 8)))  # finds: array-shape


def right_carry():
    carry, x = jnp.ones((2, 16)), jnp.ones((2, 8))
    return jax.eval_shape(nn.GRUCell(8).init, jax.random.key(0), carry, x)


def wrong_heads():
    """Raises AssertionError."""
    layer = nn.MultiHeadAttention(2, None, jnp.float32, 7, 6)
    return layer.init(jax.random.key(0), jnp.ones((5, 8)))  # finds: array-shape


def right_heads():
    layer = nn.MultiHeadAttention(2, None, jnp.float32, 8, 6)
    return jax.eval_shape(layer.init, jax.random.key(0), jnp.ones((5, 7)))
