"""What each family of operations gives."""

import cmath
import math

import jax
import jax.numpy as jnp
import numpy as np


def making():
    zeros = jnp.zeros((2, 3))  # shape: (2, 3) float64 | float32
    counts = jnp.ones(4, jnp.int32)  # shape: (4,) int32
    pixels = np.zeros((8, 8, 3), np.uint8)  # shape: (8, 8, 3) uint8
    identity = np.eye(3)  # shape: (3, 3) float64
    steps = jnp.arange(2, 12, 2)  # shape: (5,)
    noise = jax.random.normal(jax.random.key(0), (6, 2))  # shape: (6, 2)


def elementwise():
    x = jnp.ones((3, 1), jnp.float32)  # shape: (3, 1) float32
    grid = x + jnp.ones(4, jnp.float32)  # shape: (3, 4) float32
    halved = grid.astype(jnp.bfloat16) * 0.5  # shape: (3, 4) bfloat16
    positive = grid > 0  # shape: (3, 4) bool
    return jnp.where(positive, x, 0.0)  # shape: (3, 4) float32


def products():
    x = jnp.ones((2, 5, 8), jnp.float32)
    scores = x @ x.swapaxes(-1, -2)  # shape: (2, 5, 5) float32
    projected = jnp.einsum("btd,dk->bk", x, jnp.ones((8, 3)))  # shape: (2, 3)
    return jnp.dot(x[0, 0], x[0, 1])  # shape: () float32


def reductions():
    x = jnp.ones((2, 3, 4), jnp.float32)
    rows = x.sum(axis=-1)  # shape: (2, 3) float32
    kept = x.mean(axis=(0, 2), keepdims=True)  # shape: (1, 3, 1) float32
    best = x.argmax(1)  # shape: (2, 4)
    return (x > 0).all()  # shape: () bool


def rearranging():
    x = jnp.ones((2, 3, 4))
    flat = x.reshape(2, -1)  # shape: (2, 12)
    turned = x.transpose(2, 0, 1)  # shape: (4, 2, 3)
    joined = jnp.concatenate([x, x], axis=1)  # shape: (2, 6, 4)
    stacked = jnp.stack([x, x, x], axis=-1)  # shape: (2, 3, 4, 3)
    half = jnp.split(x, 2, axis=-1)[0]  # shape: (2, 3, 2)


def indexing():
    x = np.ones((6, 10))
    column = x[:, 0]  # shape: (6,) float64
    strided = x[1:, ::3]  # shape: (5, 4)
    widened = x[..., None]  # shape: (6, 10, 1)
    gathered = x[np.zeros((2, 3), int)]  # shape: (2, 3, 10)
    masked = x[column > 0]  # shape: (?, 10)


def transforms():
    x = jnp.ones((5, 3))
    norms = jax.vmap(lambda row: row @ row)(x)  # shape: (5,)
    slopes = jax.grad(lambda w: (x @ w).sum())(jnp.ones(3))  # shape: (3,)
    scanned = jax.lax.scan(lambda total, row: (total + row, row.sum()), jnp.zeros(3), x)
    carried = scanned[0]  # shape: (3,)
    return scanned[1]  # shape: (5,)


def branches(wide: bool):
    x = jnp.ones((2, 4))  # shape: (2, 4)
    if wide:
        x = jnp.concatenate([x, x], axis=1)  # shape: (2, 8)
    return x  # shape: (2, ?)


def scaled_by_pythons_numbers(steps: int, rate: float, decays: bool):
    x = jnp.ones((3, 2), jnp.float32)
    turned = x * -1j  # shape: (3, 2) Complex
    waves = x * (2j * math.pi / 3)  # shape: (3, 2) Complex
    built = x * complex(1, 2) * cmath.exp(1j)  # shape: (3, 2) Complex
    chosen = x * (rate if decays else 0)  # shape: (3, 2) float32
    bounded = x * max(abs(rate), 1)  # shape: (3, 2) float32
    return x * math.log1p(rate) * math.comb(steps, 2) / math.tau  # shape: (3, 2) float32
