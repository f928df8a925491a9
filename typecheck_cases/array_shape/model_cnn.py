"""Mistakes in convolutional models."""

from functools import partial

import jax
import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Float


class RightFlatten(nnx.Module):
    def __init__(self, rngs: nnx.Rngs) -> None:
        self.conv1 = nnx.Conv(1, 4, kernel_size=(3, 3), rngs=rngs)
        self.conv2 = nnx.Conv(4, 8, kernel_size=(3, 3), padding="VALID", rngs=rngs)
        self.pool = partial(nnx.avg_pool, window_shape=(2, 2), strides=(2, 2))
        self.head = nnx.Linear(6 * 6 * 8, 10, rngs=rngs)

    def __call__(self, x: Float[Array, "batch 28 28 1"]) -> Float[Array, "batch 10"]:
        x = self.pool(nnx.relu(self.conv1(x)))
        x = self.pool(nnx.relu(self.conv2(x)))
        return self.head(x.reshape(x.shape[0], -1))


def right_flatten() -> object:
    return RightFlatten(nnx.Rngs(0))(jnp.ones((2, 28, 28, 1)))


class WrongFlatten(nnx.Module):
    def __init__(self, rngs: nnx.Rngs) -> None:
        self.conv1 = nnx.Conv(1, 4, kernel_size=(3, 3), rngs=rngs)
        self.conv2 = nnx.Conv(4, 8, kernel_size=(3, 3), padding="VALID", rngs=rngs)
        self.pool = partial(nnx.avg_pool, window_shape=(2, 2), strides=(2, 2))
        self.head = nnx.Linear(7 * 7 * 8, 10, rngs=rngs)

    def __call__(self, x: Float[Array, "batch 28 28 1"]) -> Float[Array, "batch 10"]:
        x = self.pool(nnx.relu(self.conv1(x)))
        x = self.pool(nnx.relu(self.conv2(x)))
        return self.head(x.reshape(x.shape[0], -1))  # finds: array-shape


def wrong_flatten() -> object:
    return WrongFlatten(nnx.Rngs(0))(jnp.ones((2, 28, 28, 1)))


class RightChannels(nnx.Module):
    def __init__(self, rngs: nnx.Rngs) -> None:
        self.conv1 = nnx.Conv(3, 16, (3, 3), rngs=rngs)
        self.conv2 = nnx.Conv(16, 32, (3, 3), rngs=rngs)

    def __call__(self, x: jax.Array) -> jax.Array:
        return self.conv2(nnx.max_pool(self.conv1(x), (2, 2)))


def right_channels() -> object:
    return RightChannels(nnx.Rngs(0))(jnp.ones((1, 8, 8, 3)))


class WrongChannels(nnx.Module):
    def __init__(self, rngs: nnx.Rngs) -> None:
        self.conv1 = nnx.Conv(3, 16, (3, 3), rngs=rngs)
        self.conv2 = nnx.Conv(32, 32, (3, 3), rngs=rngs)

    def __call__(self, x: jax.Array) -> jax.Array:
        return self.conv2(nnx.max_pool(self.conv1(x), (2, 2)))  # finds: array-shape


def wrong_channels() -> object:
    return WrongChannels(nnx.Rngs(0))(jnp.ones((1, 8, 8, 3)))


def right_layout() -> object:
    conv = nnx.Conv(3, 16, (3, 3), rngs=nnx.Rngs(0))
    return conv(jnp.ones((1, 8, 8, 3)))


def wrong_layout() -> object:
    conv = nnx.Conv(3, 16, (3, 3), rngs=nnx.Rngs(0))
    return conv(jnp.ones((1, 3, 8, 8)))  # finds: array-shape


class RightShortcut(nnx.Module):
    def __init__(self, channels: int, stride: int, rngs: nnx.Rngs) -> None:
        self.conv = nnx.Conv(channels, channels, (3, 3), strides=stride, rngs=rngs)

    def __call__(self, x: jax.Array) -> jax.Array:
        return x + self.conv(x)


def right_shortcut() -> object:
    return RightShortcut(4, 1, nnx.Rngs(0))(jnp.ones((1, 8, 8, 4)))


class WrongShortcut(nnx.Module):
    def __init__(self, channels: int, stride: int, rngs: nnx.Rngs) -> None:
        self.conv = nnx.Conv(channels, channels, (3, 3), strides=stride, rngs=rngs)

    def __call__(self, x: jax.Array) -> jax.Array:
        return x + self.conv(x)


def wrong_shortcut() -> object:
    return WrongShortcut(4, 2, nnx.Rngs(0))(jnp.ones((1, 8, 8, 4)))  # finds: array-shape


class RightStages(nnx.Module):
    def __init__(self, rngs: nnx.Rngs) -> None:
        self.stages = nnx.List([])
        channels = 3
        for width in (8, 16):
            self.stages.append(nnx.Conv(channels, width, (3, 3), rngs=rngs))
            channels = width
        self.head = nnx.Linear(channels, 10, rngs=rngs)

    def __call__(self, x: jax.Array) -> jax.Array:
        for stage in self.stages:
            x = nnx.relu(stage(x))
        return self.head(x.mean(axis=(-3, -2)))


def right_stages() -> object:
    return RightStages(nnx.Rngs(0))(jnp.ones((1, 4, 4, 3)))


class WrongStages(nnx.Module):
    def __init__(self, rngs: nnx.Rngs) -> None:
        self.stages = nnx.List([])
        channels = 3
        for width in (8, 16):
            self.stages.append(nnx.Conv(channels, width, (3, 3), rngs=rngs))
            channels = width
        self.head = nnx.Linear(8, 10, rngs=rngs)

    def __call__(self, x: jax.Array) -> jax.Array:
        for stage in self.stages:
            x = nnx.relu(stage(x))
        return self.head(x.mean(axis=(-3, -2)))  # finds: array-shape


def wrong_stages() -> object:
    return WrongStages(nnx.Rngs(0))(jnp.ones((1, 4, 4, 3)))
