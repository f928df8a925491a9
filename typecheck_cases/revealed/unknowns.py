"""An unknown says what lost it."""

import pickle

import jax.numpy as jnp


def from_a_call_that_is_not_followed(data: bytes):
    weights = pickle.loads(data)  # shape: unknown pickle.loads
    doubled = weights * 2  # shape: unknown pickle.loads
    return jnp.zeros(3)  # shape: (3,)


def from_a_parameter(anything):
    return anything  # shape: unknown
