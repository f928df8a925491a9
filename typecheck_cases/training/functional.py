"""A functional loop: split the model, and use only jax's own transforms."""

import functools
import tempfile
from pathlib import Path
from typing import NamedTuple

import jax
import jax.numpy as jnp
import optax
import orbax.checkpoint as ocp
from flax import nnx

from substrax.nnx_typing import DictKey, NnxState, PathEntry


class Count(nnx.Variable[jax.Array]):
    pass


class Regressor(nnx.Module):
    def __init__(self, rngs: nnx.Rngs) -> None:
        self.linear = nnx.Linear(2, 1, rngs=rngs)
        self.calls = Count(jnp.array(0))

    def __call__(self, x: jax.Array) -> jax.Array:
        self.calls[...] += 1
        return self.linear(x).squeeze(-1)


class TrainState(NamedTuple):
    params: NnxState
    counts: NnxState
    opt_state: optax.OptState


def decays(path: tuple[PathEntry, ...], _: jax.Array) -> bool:
    return any(isinstance(entry, DictKey) and entry.key == "kernel" for entry in path)


class Trainer:
    def __init__(self, model: Regressor) -> None:
        self.graphdef, params, counts = nnx.split(model, nnx.Param, Count)
        self.tx = optax.adamw(0.1, mask=jax.tree.map_with_path(decays, params))
        self.start = TrainState(params, counts, self.tx.init(params))

    @functools.partial(jax.jit, static_argnums=0)
    def step(self, state: TrainState, x: jax.Array, y: jax.Array) -> tuple[TrainState, jax.Array]:
        def loss_fn(params: NnxState) -> tuple[jax.Array, NnxState]:
            model = nnx.merge(self.graphdef, params, state.counts, copy=True)
            return optax.huber_loss(model(x), y).mean(), nnx.state(model, Count)

        (loss, counts), grads = jax.value_and_grad(loss_fn, has_aux=True)(state.params)
        clipped = jax.tree.map(lambda g: jnp.clip(g, -1.0, 1.0), grads)
        updates, opt_state = self.tx.update(clipped, state.opt_state, state.params)
        return TrainState(optax.apply_updates(state.params, updates), counts, opt_state), loss


def main(folder: Path) -> None:
    model = Regressor(nnx.Rngs(0))
    trainer = Trainer(model)
    x = jax.random.normal(jax.random.key(0), (16, 2))
    y = x @ jnp.array([1.0, -2.0])

    state = jax.lax.fori_loop(0, 3, lambda _, state: trainer.step(state, x, y)[0], trainer.start)
    state, loss = jax.block_until_ready(trainer.step(state, x, y))
    halvings = jax.lax.while_loop(lambda n: loss / 2**n > 0.01, lambda n: n + 1, jnp.array(0))
    scaled = jax.lax.switch(halvings % 2, [jnp.sin, jnp.cos], loss)
    average = jax.tree.map(lambda old, new: 0.9 * old + 0.1 * new, trainer.start.params, state.params)
    for path, leaf in jax.tree_util.tree_leaves_with_path(average):
        print(jax.tree_util.keystr(path), leaf.shape, scaled.item())

    with ocp.StandardCheckpointer() as checkpointer:
        checkpointer.save(folder / "params", nnx.to_pure_dict(state.params))
        checkpointer.wait_until_finished()
        abstract = nnx.eval_shape(lambda: Regressor(nnx.Rngs(0)))
        graphdef, params, _ = nnx.split(abstract, nnx.Param, ...)
        nnx.replace_by_pure_dict(params, checkpointer.restore(folder / "params"))
    restored = nnx.merge(graphdef, params, state.counts)
    assert int(restored.calls[...]) == 4
    print(jax.grad(lambda x: restored.linear(x).sum())(x[0]), restored.linear.kernel.shape)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
