"""Shapes inside pytrees, whose leaves may have more axes than their fields declare."""

import dataclasses
from typing import NamedTuple

import jax
import jax.numpy as jnp
from flax import struct
from jax.flatten_util import ravel_pytree
from jaxtyping import Array, Float


@jax.tree_util.register_dataclass
@dataclasses.dataclass
class Ray:
    origin: Float[Array, "2"]
    length: Float[Array, ""]


def tips(rays: Ray):
    return rays.origin * rays.length[:, None]


def right_batched_by_vmap():
    return tips(jax.vmap(Ray)(jnp.ones((7, 2)), jnp.ones(7)))


def wrong_batched_by_vmap():
    rays = jax.vmap(Ray)(jnp.ones((7, 2)), jnp.ones(7))
    return rays.origin * rays.length  # finds: array-shape


@struct.dataclass
class Reading:
    level: Float[Array, "3"]


def right_stacked_for_scan():
    history = Reading(jnp.ones((9, 3)))
    return jax.lax.scan(lambda total, each: (total + each.level, None), jnp.zeros(3), history)


def wrong_stacked_for_scan():
    history = Reading(jnp.ones((9, 3)))
    return jax.lax.scan(lambda total, each: (total + each.level, None), jnp.zeros(9), history)  # finds: array-shape


class Moments(NamedTuple):
    first: jax.Array
    second: jax.Array


def right_mapped():
    moments = jax.tree.map(lambda leaf: leaf.mean(0), Moments(jnp.ones((4, 2)), jnp.ones((4, 5))))
    return moments.first[:, None] * moments.second


def wrong_mapped():
    moments = jax.tree.map(lambda leaf: leaf.mean(0), Moments(jnp.ones((4, 2)), jnp.ones((4, 5))))
    return moments.first * moments.second  # finds: array-shape


def scored(queries: Float[Array, "q d"], keys: Float[Array, "k d"], is_causal: bool):
    scores = queries @ keys.T
    if is_causal:
        scores = scores * jnp.tri(queries.shape[0])
    return scores


def right_names_that_are_equal_behind_a_flag():
    return scored(jnp.ones((4, 3)), jnp.ones((6, 3)), False), scored(jnp.ones((4, 3)), jnp.ones((4, 3)), True)


def wrong_with_the_flag_set():
    return scored(jnp.ones((4, 3)), jnp.ones((6, 3)), True)  # finds: array-shape


def product(weights, x):
    return x @ weights


def right_cotangents():
    y, backward = jax.vjp(product, jnp.ones((4, 3)), jnp.ones((5, 4)))
    for_weights, for_x = backward(y)
    return for_x @ for_weights


def wrong_cotangents():
    y, backward = jax.vjp(product, jnp.ones((4, 3)), jnp.ones((5, 4)))
    for_weights, for_x = backward(y)
    return for_weights @ for_x  # finds: array-shape


def wrong_cotangent_given():
    _, backward = jax.vjp(jnp.sum, jnp.ones((4, 3)))
    return backward(jnp.ones((4, 3)))  # finds: array-shape


def right_vjp_by_an_integer_with_aux():
    y, backward, aux = jax.vjp(lambda x, i: (x[i], i), jnp.ones((4, 3)), 1, has_aux=True)
    return backward(y)[0] @ y + aux


def right_tangents():
    y, tangent = jax.jvp(lambda x: x.sum(0), [jnp.ones((4, 3))], [jnp.ones((4, 3))])
    _, forward = jax.linearize(lambda x: x.sum(0), jnp.ones((4, 3)))
    return y + tangent + forward(jnp.ones((4, 3)))


def wrong_tangent_given():
    return jax.jvp(jnp.sin, (jnp.ones((4, 3)),), (jnp.ones(3),))  # finds: array-shape


def wrong_linearized():
    _, forward = jax.linearize(lambda x: x.sum(0), jnp.ones((4, 3)))
    return forward(jnp.ones((4, 3))) + jnp.ones(4)  # finds: array-shape


def right_ravelled():
    flat, unravel = ravel_pytree({"weights": jnp.ones((2, 3)), "bias": jnp.ones(3), "scale": 1.0})
    tree = unravel(flat + jnp.ones(10))
    return tree["weights"] @ tree["bias"]


def wrong_ravelled():
    flat, unravel = ravel_pytree({"weights": jnp.ones((2, 3)), "bias": jnp.ones(3)})
    return unravel(flat[1:])  # finds: array-shape


def batches(count, size=8):
    for _ in range(count):
        batch = {"labels": jnp.zeros(size, int)}
        batch["images"] = jnp.ones((size, 4, 4))
        yield batch


def right_batches_of_a_generator():
    for batch in batches(2):
        batch["images"] = batch["images"].reshape(8, 16)
        batch["images"] @ jnp.ones(16)


def wrong_batches_of_a_generator():
    for batch in batches(2):
        batch["images"] @ jnp.ones(16)  # finds: array-shape


def repeated():
    while True:
        yield from batches(3)


def wrong_next_batch():
    return next(iter(repeated()))["images"] @ jnp.ones(16)  # finds: array-shape


def weights_and_then_bias():
    yield jnp.ones((2, 3))
    yield jnp.ones(3)


def right_items_that_differ():
    parts = weights_and_then_bias()
    weights, bias = next(parts), next(parts)
    return jnp.ones(2) @ weights + bias
