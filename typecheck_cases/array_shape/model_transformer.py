"""Mistakes in transformer blocks."""

import jax
import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Float, Int

HEADS, DIM = 2, 8


class RightBlock(nnx.Module):
    def __init__(self, dim: int, hidden: int, rngs: nnx.Rngs) -> None:
        self.norm = nnx.LayerNorm(dim, rngs=rngs)
        self.attention = nnx.MultiHeadAttention(HEADS, dim, decode=False, rngs=rngs)
        self.up = nnx.Linear(dim, hidden, rngs=rngs)
        self.down = nnx.Linear(hidden, dim, rngs=rngs)

    def __call__(self, x: Float[Array, "b t d"]) -> Float[Array, "b t d"]:
        x = x + self.attention(self.norm(x))
        return x + self.down(nnx.gelu(self.up(x)))


def right_block() -> object:
    return RightBlock(DIM, 16, nnx.Rngs(0))(jnp.ones((1, 3, DIM)))


class WrongBlock(nnx.Module):
    def __init__(self, dim: int, hidden: int, rngs: nnx.Rngs) -> None:
        self.norm = nnx.LayerNorm(dim, rngs=rngs)
        self.attention = nnx.MultiHeadAttention(HEADS, dim, decode=False, rngs=rngs)
        self.up = nnx.Linear(dim, hidden, rngs=rngs)
        self.down = nnx.Linear(hidden, hidden, rngs=rngs)

    def __call__(self, x: Float[Array, "b t d"]) -> Float[Array, "b t d"]:
        x = x + self.attention(self.norm(x))
        return x + self.down(nnx.gelu(self.up(x)))


def wrong_block() -> object:
    return WrongBlock(DIM, 16, nnx.Rngs(0))(jnp.ones((1, 3, DIM)))  # finds: array-shape


class RightHeads(nnx.Module):
    def __init__(self, rngs: nnx.Rngs) -> None:
        self.qkv = nnx.Linear(DIM, 3 * DIM, rngs=rngs)
        self.out = nnx.Linear(DIM, DIM, rngs=rngs)

    def __call__(self, x: jax.Array) -> jax.Array:
        b, t, _ = x.shape
        parts = jnp.split(self.qkv(x), 3, axis=-1)
        q, k, v = (part.reshape(b, t, HEADS, -1).transpose(0, 2, 1, 3) for part in parts)
        mixed = jax.nn.softmax(q @ k.swapaxes(-1, -2)) @ v
        return self.out(mixed.transpose(0, 2, 1, 3).reshape(b, t, DIM))


def right_heads() -> object:
    return RightHeads(nnx.Rngs(0))(jnp.ones((1, 3, DIM)))


class WrongHeads(nnx.Module):
    def __init__(self, rngs: nnx.Rngs) -> None:
        self.qkv = nnx.Linear(DIM, 3 * DIM, rngs=rngs)
        self.out = nnx.Linear(DIM, DIM, rngs=rngs)

    def __call__(self, x: jax.Array) -> jax.Array:
        b, t, _ = x.shape
        parts = jnp.split(self.qkv(x), 3, axis=-1)
        q, k, v = (part.reshape(b, t, HEADS, -1).transpose(0, 2, 1, 3) for part in parts)
        mixed = jax.nn.softmax(q @ k.swapaxes(-1, -2)) @ v
        return self.out(mixed.transpose(0, 2, 1, 3))  # finds: array-shape


def wrong_heads() -> object:
    return WrongHeads(nnx.Rngs(0))(jnp.ones((1, 3, DIM)))


def right_head_count() -> object:
    return nnx.MultiHeadAttention(4, DIM, rngs=nnx.Rngs(0))


def wrong_head_count() -> object:
    return nnx.MultiHeadAttention(3, DIM, rngs=nnx.Rngs(0))  # finds: array-shape


class RightTokens(nnx.Module):
    def __init__(self, rngs: nnx.Rngs) -> None:
        self.embed = nnx.Embed(100, DIM, rngs=rngs)
        self.position = nnx.Embed(16, DIM, rngs=rngs)

    def __call__(self, ids: Int[Array, "b t"]) -> Float[Array, "b t vocabulary"]:
        x = self.embed(ids) + self.position(jnp.arange(ids.shape[1]))
        return self.embed.attend(x)


def right_tokens() -> object:
    return RightTokens(nnx.Rngs(0))(jnp.zeros((1, 3), int))


class WrongTokens(nnx.Module):
    def __init__(self, rngs: nnx.Rngs) -> None:
        self.embed = nnx.Embed(100, DIM, rngs=rngs)
        self.position = nnx.Embed(16, 16, rngs=rngs)

    def __call__(self, ids: Int[Array, "b t"]) -> Float[Array, "b t vocabulary"]:
        x = self.embed(ids) + self.position(jnp.arange(ids.shape[1]))  # finds: array-shape
        return self.embed.attend(x)


def wrong_tokens() -> object:
    return WrongTokens(nnx.Rngs(0))(jnp.zeros((1, 3), int))


def right_mask(x: Float[Array, "b t d"] = jnp.ones((2, 3, DIM))) -> object:
    scores = x @ x.swapaxes(1, 2)
    causal = jnp.tril(jnp.ones((x.shape[1],) * 2, bool))
    return jnp.where(causal, scores, -jnp.inf)


def wrong_mask(x: Float[Array, "b t d"] = jnp.ones((2, 3, DIM))) -> object:  # finds: array-annotation
    scores = x @ x.swapaxes(1, 2)
    causal = jnp.tril(jnp.ones((x.shape[0],) * 2, bool))
    return jnp.where(causal, scores, -jnp.inf)
