"""A transformer whose layers are stacked with `vmap` and run with `scan`."""

import jax
import jax.numpy as jnp
import optax
from flax import nnx, struct


class Decoding(struct.PyTreeNode):
    tokens: jax.Array
    key: jax.Array
    length: int = struct.field(pytree_node=False, default=6)


class Block(nnx.Module):
    def __init__(self, width: int, rngs: nnx.Rngs) -> None:
        self.norm = nnx.LayerNorm(width, rngs=rngs)
        self.attention = nnx.MultiHeadAttention(2, width, decode=False, keep_rngs=False, rngs=rngs)
        self.mlp = nnx.Sequential(nnx.Linear(width, 2 * width, rngs=rngs), nnx.gelu, nnx.Linear(2 * width, width, rngs=rngs))

    def __call__(self, x: jax.Array, mask: jax.Array) -> jax.Array:
        x = x + self.attention(self.norm(x), mask=mask)
        hidden: jax.Array = self.mlp(x)
        return x + hidden


class Transformer(nnx.Module):
    def __init__(self, vocabulary: int, width: int, depth: int, rngs: nnx.Rngs) -> None:
        @nnx.split_rngs(splits=depth)
        @nnx.vmap(in_axes=0, out_axes=0)
        def make_block(rngs: nnx.Rngs) -> Block:
            return Block(width, rngs)

        self.embed = nnx.Embed(vocabulary, width, rngs=rngs)
        self.positions = nnx.Param(0.02 * jax.random.normal(rngs.params(), (6, width)))
        self.blocks = make_block(rngs)

    def __call__(self, tokens: jax.Array) -> jax.Array:
        mask = nnx.make_causal_mask(tokens)

        @nnx.scan(in_axes=(nnx.Carry, 0), out_axes=nnx.Carry)
        def forward(x: jax.Array, block: Block) -> jax.Array:
            return block(x, mask)

        return self.embed.attend(forward(self.embed(tokens) + self.positions[...], self.blocks))


def loss_fn(model: Transformer, tokens: jax.Array) -> jax.Array:
    targets = jax.nn.one_hot(jnp.roll(tokens, -1, axis=1), 11)
    return jnp.mean(optax.softmax_cross_entropy(model(tokens), optax.smooth_labels(targets, 0.1)))


@nnx.jit(donate_argnames="tokens")
def train_step(model: Transformer, optimizer: nnx.Optimizer[Transformer], tokens: jax.Array) -> jax.Array:
    grads = nnx.grad(loss_fn)(model, tokens)
    optimizer.update(model, grads)
    return optax.tree.norm(grads)


def generate(model: Transformer, start: Decoding) -> jax.Array:
    graphdef, state = nnx.split(model)

    def step(carry: Decoding, position: jax.Array) -> tuple[Decoding, jax.Array]:
        key, draw = jax.random.split(carry.key)
        logits = nnx.merge(graphdef, state, copy=True)(carry.tokens)[:, position]
        token = jax.random.categorical(draw, logits)
        return carry.replace(tokens=carry.tokens.at[:, position + 1].set(token), key=key), token

    final, drawn = jax.lax.scan(step, start, jnp.arange(start.length - 1))
    assert drawn.shape == (5, 1)
    return final.tokens


def main() -> None:
    model = Transformer(11, 8, 2, nnx.Rngs(0))
    optimizer = nnx.Optimizer(model, optax.adam(optax.linear_schedule(1e-2, 0.0, 10)), wrt=nnx.Param)
    print(train_step(model, optimizer, jnp.arange(12).reshape(2, 6) % 11).item())
    print(generate(model, Decoding(jnp.zeros((1, 6), dtype=jnp.int32), jax.random.key(1))))


if __name__ == "__main__":
    main()
