"""A whole model, with the shape of every array."""

import jax
import jax.numpy as jnp
import optax
from flax import nnx
from jaxtyping import Array, Float, Int


class Attention(nnx.Module):
    def __init__(self, rngs: nnx.Rngs) -> None:
        self.qkv = nnx.Linear(32, 3 * 32, rngs=rngs)
        self.out = nnx.Linear(32, 32, rngs=rngs)

    def __call__(self, x: Float[Array, "batch time 32"]) -> Float[Array, "batch time 32"]:
        batch, time, width = x.shape
        packed = self.qkv(x)  # shape: (batch, time, 96)
        heads = packed.reshape(batch, time, 3, 4, width // 4)  # shape: (batch, time, 3, 4, 8)
        query = heads[:, :, 0]  # shape: (batch, time, 4, 8)
        key = heads[:, :, 1]  # shape: (batch, time, 4, 8)
        value = heads[:, :, 2]  # shape: (batch, time, 4, 8)
        scores = jnp.einsum("bqhd,bkhd->bhqk", query, key)  # shape: (batch, 4, time, time)
        causal = jnp.tril(jnp.ones((time, time), bool))  # shape: (time, time) bool
        weights = jax.nn.softmax(jnp.where(causal, scores, -1e9))  # shape: (batch, 4, time, time)
        mixed = jnp.einsum("bhqk,bkhd->bqhd", weights, value)  # shape: (batch, time, 4, 8)
        return self.out(mixed.reshape(batch, time, width))  # shape: (batch, time, 32)


class Classifier(nnx.Module):
    def __init__(self, rngs: nnx.Rngs) -> None:
        self.embed = nnx.Embed(1000, 32, rngs=rngs)
        self.norm = nnx.LayerNorm(32, rngs=rngs)
        self.attention = Attention(rngs)
        self.up = nnx.Linear(32, 128, rngs=rngs)
        self.down = nnx.Linear(128, 32, rngs=rngs)
        self.head = nnx.Linear(32, 10, rngs=rngs)

    def __call__(self, tokens: Int[Array, "batch time"]) -> Float[Array, "batch 10"]:
        x = self.embed(tokens)  # shape: (batch, time, 32)
        x = x + self.attention(self.norm(x))  # shape: (batch, time, 32)
        hidden = nnx.gelu(self.up(x))  # shape: (batch, time, 128)
        x = x + self.down(hidden)  # shape: (batch, time, 32)
        pooled = x.mean(axis=1)  # shape: (batch, 32)
        return self.head(pooled)  # shape: (batch, 10)


def loss():
    tokens = jnp.zeros((2, 16), jnp.int32)  # shape: (2, 16) int32
    labels = jnp.zeros(2, jnp.int32)  # shape: (2,) int32
    logits = Classifier(nnx.Rngs(0))(tokens)  # shape: (2, 10)
    losses = optax.softmax_cross_entropy_with_integer_labels(logits, labels)  # shape: (2,)
    return losses.mean()  # shape: ()
