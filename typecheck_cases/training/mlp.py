"""An MLP on a Grain dataset, checkpointed with Orbax."""

import itertools
import tempfile
from collections.abc import Sequence
from pathlib import Path

import grain
import jax
import jax.numpy as jnp
import numpy as np
import numpy.typing as npt
import optax
import orbax.checkpoint as ocp
from flax import nnx

type Example = dict[str, npt.NDArray[np.float32]]


class Mlp(nnx.Module):
    def __init__(self, sizes: Sequence[int], *, rngs: nnx.Rngs) -> None:
        self.layers = nnx.List([nnx.Linear(a, b, rngs=rngs) for a, b in itertools.pairwise(sizes)])
        self.dropout = nnx.Dropout(rate=0.1, rngs=rngs)

    def __call__(self, x: jax.Array) -> jax.Array:
        for layer in self.layers[:-1]:
            x = self.dropout(nnx.gelu(layer(x)))
        return self.layers[-1](x)


def make_example(index: int) -> Example:
    x = np.random.default_rng(index).normal(size=4).astype(np.float32)
    return {"x": x, "y": x[:2] * x[2:]}


@nnx.jit
def train_step(model: Mlp, optimizer: nnx.Optimizer[Mlp], x: jax.Array, y: jax.Array) -> jax.Array:
    def loss_fn(model: Mlp) -> jax.Array:
        return optax.squared_error(model(x), y).mean()

    loss, grads = nnx.value_and_grad(loss_fn)(model)
    optimizer.update(model, grads)
    return loss


def main(folder: Path) -> None:
    model = Mlp([4, 16, 2], rngs=nnx.Rngs(0))
    schedule = optax.warmup_cosine_decay_schedule(0.0, 1e-2, warmup_steps=2, decay_steps=10)
    transform = optax.chain(optax.clip_by_global_norm(1.0), optax.adamw(schedule, weight_decay=1e-4))
    optimizer = nnx.Optimizer(model, transform, wrt=nnx.Param)
    dataset = grain.MapDataset.range(32).shuffle(seed=0).map(make_example).batch(8)
    batches = iter(dataset.to_iter_dataset())

    model.train()
    options = ocp.CheckpointManagerOptions(max_to_keep=2)
    with ocp.CheckpointManager(folder, options=options) as manager:
        for step, batch in enumerate(batches):
            loss = train_step(model, optimizer, jnp.asarray(batch["x"]), jnp.asarray(batch["y"]))
            print(f"{step}: {float(loss):.3f} at rate {float(schedule(step)):.4f}")
            items = ocp.args.Composite(
                model=ocp.args.StandardSave(nnx.state(model, nnx.Param)),
                data=ocp.args.JsonSave(batches.get_state()),
            )
            manager.save(step, args=items)
        manager.wait_until_finished()
        wanted = ocp.args.Composite(
            model=ocp.args.StandardRestore(nnx.state(model, nnx.Param)), data=ocp.args.JsonRestore()
        )
        restored = manager.restore(manager.latest_step(), args=wanted)
    nnx.update(model, restored.model)
    batches.set_state(restored["data"])
    model.eval()
    assert model(jnp.zeros((1, 4))).shape == (1, 2)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
