"""A static field is part of the structure of a carry."""

import jax
import jax.numpy as jnp
from flax import struct


class Ring(struct.PyTreeNode):
    total: jax.Array
    turns: int = struct.field(pytree_node=False)


def count(_, ring):
    return ring.replace(turns=ring.turns + 1)


def wrong_static_field_in_a_carry():
    """Raises TypeError."""
    start = Ring(jnp.zeros(()), 0)
    return jax.lax.fori_loop(0, 2, count, start)  # finds: transform-call


def right_static_field_in_a_carry():
    start = Ring(jnp.zeros(()), 0)
    return jax.lax.fori_loop(0, 2, lambda _, e: e.replace(total=e.total + e.turns), start)
