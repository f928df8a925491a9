"""Shapes inside pytrees, whose leaves may have more axes than their fields declare."""

import dataclasses
from typing import NamedTuple

import jax
import jax.numpy as jnp
from flax import struct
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
