"""Values that change under another name."""

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx


def token_ids(ids: jax.Array, rngs: nnx.Rngs) -> object:
    b, t = ids.shape
    return nnx.Embed(100, 16, rngs=rngs)(ids) + jnp.zeros((8, 16)), nnx.Linear(2, 2, rngs=rngs)(*[])


def histories(index, values):
    by_name, rows, numbered, mapped = {"a": []}, [[], []], [[]], []
    for each in by_name.values():
        each.append(1)
    row = rows[index]
    row.append(1)
    for number, each in enumerate(numbered, 1):
        each.append(number)
    list(map(mapped.append, values))
    return [np.array(each)[0] for each in (by_name["a"], rows[0], numbered[0], mapped)]


def reshaped() -> object:
    first = np.zeros(6)
    second = first
    second.resize(2, 3)
    return first @ np.ones(3)


def not_arrays_of_numbers() -> object:
    pairs = np.array([(1, 2.0), (3, 4.0), (5, 6.0)], dtype=[("id", int), ("x", float)])
    return pairs.reshape(3), np.zeros(4, dtype="3f4")[:, 0], np.array([0.0] * np.ones(2, int).sum())[1]


class Overridden:
    def __init__(self, **options: int) -> None:
        self.size = 3
        self.__dict__.update(options)


def overridden() -> object:
    return np.ones(Overridden(size=4).size) + np.ones(4)
