"""Mistakes in dense models."""

from itertools import pairwise

import jax
import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Float


class RightWidths(nnx.Module):
    def __init__(self, rngs: nnx.Rngs) -> None:
        self.first = nnx.Linear(12, 32, rngs=rngs)
        self.dropout = nnx.Dropout(0.1, rngs=rngs)
        self.second = nnx.Linear(32, 10, rngs=rngs)

    def __call__(self, x: jax.Array) -> jax.Array:
        x = self.dropout(nnx.relu(self.first(x)))
        return self.second(x)


def right_widths() -> object:
    return RightWidths(nnx.Rngs(0))(jnp.ones((2, 12)))


class WrongWidths(nnx.Module):
    def __init__(self, rngs: nnx.Rngs) -> None:
        self.first = nnx.Linear(12, 32, rngs=rngs)
        self.dropout = nnx.Dropout(0.1, rngs=rngs)
        self.second = nnx.Linear(64, 10, rngs=rngs)

    def __call__(self, x: jax.Array) -> jax.Array:
        x = self.dropout(nnx.relu(self.first(x)))
        return self.second(x)  # finds: array-shape


def wrong_widths() -> object:
    return WrongWidths(nnx.Rngs(0))(jnp.ones((2, 12)))


class RightSettings(nnx.Module):
    def __init__(self, din, dmid, dout, rngs):
        self.first = nnx.Linear(din, dmid, rngs=rngs)
        self.norm = nnx.BatchNorm(dmid, rngs=rngs)
        self.second = nnx.Linear(dmid, dout, rngs=rngs)

    def __call__(self, x):
        return self.second(self.norm(self.first(x)))


def right_settings() -> object:
    return RightSettings(3, 4, 5, nnx.Rngs(0))(jnp.ones((2, 3)))


class WrongSettings(nnx.Module):
    def __init__(self, din, dmid, dout, rngs):
        self.first = nnx.Linear(din, dmid, rngs=rngs)
        self.norm = nnx.BatchNorm(din, rngs=rngs)
        self.second = nnx.Linear(dmid, dout, rngs=rngs)

    def __call__(self, x):
        return self.second(self.norm(self.first(x)))


def wrong_settings() -> object:
    return WrongSettings(3, 4, 5, nnx.Rngs(0))(jnp.ones((2, 3)))  # finds: array-shape


class RightSequence(nnx.Module):
    def __init__(self, sizes: list[int], rngs: nnx.Rngs) -> None:
        pairs = pairwise(sizes)
        self.layers = nnx.List([nnx.Linear(a, b, rngs=rngs) for a, b in pairs])
        self.head = nnx.Sequential(nnx.LayerNorm(sizes[-1], rngs=rngs), nnx.relu)

    def __call__(self, x: jax.Array) -> jax.Array:
        for layer in self.layers:
            x = layer(x)
        return self.head(x)


def right_sequence() -> object:
    model = RightSequence([4, 8, 2], nnx.Rngs(0))
    return model(jnp.ones((3, 4)))


class WrongSequence(nnx.Module):
    def __init__(self, sizes: list[int], rngs: nnx.Rngs) -> None:
        pairs = pairwise(sizes)
        self.layers = nnx.List([nnx.Linear(a, b, rngs=rngs) for a, b in pairs])
        self.head = nnx.Sequential(nnx.LayerNorm(sizes[-1], rngs=rngs), nnx.relu)

    def __call__(self, x: jax.Array) -> jax.Array:
        for layer in self.layers:
            x = layer(x)
        return self.head(x)


def wrong_sequence() -> object:
    model = WrongSequence([4, 8, 2], nnx.Rngs(0))
    return model(jnp.ones((3, 8)))  # finds: array-shape


class RightParameter(nnx.Module):
    def __init__(self, rngs: nnx.Rngs) -> None:
        self.w = nnx.Param(jax.random.normal(rngs.params(), (6, 4)))
        self.b = nnx.Param(jnp.zeros(4))

    def __call__(self, x: Float[Array, "batch features"]) -> Float[Array, "batch classes"]:
        return x @ self.w[...] + self.b


def right_parameter() -> object:
    return RightParameter(nnx.Rngs(0))(jnp.ones((2, 6)))


class WrongParameter(nnx.Module):
    def __init__(self, rngs: nnx.Rngs) -> None:
        self.w = nnx.Param(jax.random.normal(rngs.params(), (6, 4)))
        self.b = nnx.Param(jnp.zeros(6))

    def __call__(self, x: Float[Array, "batch features"]) -> Float[Array, "batch classes"]:
        return x @ self.w[...] + self.b  # finds: array-shape


def wrong_parameter() -> object:
    return WrongParameter(nnx.Rngs(0))(jnp.ones((2, 6)))


class RightConcatenation(nnx.Module):
    def __init__(self, dim: int, rngs: nnx.Rngs) -> None:
        self.encode = nnx.Linear(3, dim, rngs=rngs)
        self.merge = nnx.Linear(2 * dim, 1, rngs=rngs)

    def __call__(self, a: jax.Array, b: jax.Array) -> jax.Array:
        return self.merge(jnp.concatenate([self.encode(a), self.encode(b)], axis=-1))


def right_concatenation() -> object:
    return RightConcatenation(4, nnx.Rngs(0))(jnp.ones((2, 3)), jnp.ones((2, 3)))


class WrongConcatenation(nnx.Module):
    def __init__(self, dim: int, rngs: nnx.Rngs) -> None:
        self.encode = nnx.Linear(3, dim, rngs=rngs)
        self.merge = nnx.Linear(dim, 1, rngs=rngs)

    def __call__(self, a: jax.Array, b: jax.Array) -> jax.Array:
        return self.merge(jnp.concatenate([self.encode(a), self.encode(b)], axis=-1))  # finds: array-shape


def wrong_concatenation() -> object:
    return WrongConcatenation(4, nnx.Rngs(0))(jnp.ones((2, 3)), jnp.ones((2, 3)))
