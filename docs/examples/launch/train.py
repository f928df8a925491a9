"""Trains a small transformer: `python train.py heads=16`. Its sizes are in `config.yaml`."""

from pathlib import Path

import jax
import jax.numpy as jnp
import optax
from flax import nnx
from omegaconf import OmegaConf


class Block(nnx.Module):
    def __init__(self, width, heads, rngs):
        self.heads = heads
        self.qkv = nnx.Linear(width, 3 * width, use_bias=False, rngs=rngs)
        self.out = nnx.Linear(width, width, use_bias=False, rngs=rngs)

    def __call__(self, x):
        batch, length, width = x.shape
        qkv = self.qkv(x).reshape(batch, length, 3 * self.heads, width // self.heads)
        q, k, v = jnp.split(qkv, 3, axis=2)
        mixed = jax.nn.dot_product_attention(q, k, v, is_causal=True)
        return x + self.out(mixed.reshape(x.shape))


class Transformer(nnx.Module):
    def __init__(self, config, rngs):
        self.embed = nnx.Embed(config.vocabulary, config.width, rngs=rngs)
        self.blocks = nnx.List(
            [Block(config.width, config.heads, rngs) for _ in range(config.layers)]
        )

    def __call__(self, tokens):
        x = self.embed(tokens)
        for block in self.blocks:
            x = block(x)
        return self.embed.attend(x)


@nnx.jit
def train_step(model, optimizer, tokens):
    def loss(model):
        logits = model(tokens[:, :-1])
        return optax.softmax_cross_entropy_with_integer_labels(logits, tokens[:, 1:]).mean()

    optimizer.update(model, nnx.grad(loss)(model))


def main():
    config = OmegaConf.load(Path(__file__).with_name("config.yaml"))
    config = OmegaConf.merge(config, OmegaConf.from_cli())
    model = Transformer(config, nnx.Rngs(0))
    optimizer = nnx.Optimizer(model, optax.adamw(3e-4), wrt=nnx.Param)
    for step in range(config.steps):
        key = jax.random.fold_in(jax.random.key(0), step)
        tokens = jax.random.randint(key, (config.batch, config.length), 0, config.vocabulary)
        train_step(model, optimizer, tokens)


if __name__ == "__main__":
    main()
