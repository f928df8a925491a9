"""Sizes that come from annotations keep their names."""

from dataclasses import dataclass

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Float32

from substrax.arrays import JaxArray, NDArray, Shape


def jaxtyped(x: Float32[Array, "batch 784"], w: Float32[Array, "784 10"]):
    y = x @ w  # shape: (batch, 10) float32
    return y.mean(axis=0)  # shape: (10,) float32


def named(x: Float[Array, "batch time width"]):
    batch, time, width = x.shape
    scores = x @ x.mT  # shape: (batch, time, time)
    mask = jnp.ones((time, time), bool)  # shape: (time, time) bool
    return x[:, 0]  # shape: (batch, width)


def any_rank(points: Float[Array, "... 3"]):
    doubled = points * 2  # shape: (..., 3)
    return points @ jnp.ones((3, 2))  # shape: (..., 2)


def ours(image: NDArray[Shape["height", "*", 3], np.uint8]):
    scaled = image / 255  # shape: (height, ?, 3) float64
    return image[..., 0]  # shape: (height, ?) uint8


@dataclass(frozen=True)
class Batch:
    features: JaxArray[Shape["batch", 4], jnp.float32]


def field(batch: Batch):
    return batch.features.T  # shape: (4, batch) float32


def pooled(x: Float[Array, "rows columns"]) -> Float[Array, "columns"]:
    return x.max(axis=0)  # shape: (columns,)


def caller():
    return pooled(jnp.ones((7, 2)))  # shape: (2,)
