"""Data-parallel training over every device, with plain dictionaries for parameters."""

import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax import nnx
from jax.experimental import mesh_utils
from jax.sharding import Mesh, NamedSharding
from jax.sharding import PartitionSpec as P

type Params = dict[str, jax.Array]

mesh = Mesh(mesh_utils.create_device_mesh((jax.device_count(),)), axis_names=("data",))
by_batch = NamedSharding(mesh, P("data"))
replicated = NamedSharding(mesh, P())
tx = optax.MultiSteps(optax.rmsprop(optax.exponential_decay(0.01, 10, 0.5)), every_k_schedule=2)


def init(key: jax.Array) -> Params:
    return {"w": jax.nn.initializers.glorot_uniform()(key, (3, 1)), "b": jnp.zeros(1)}


def predict(params: Params, example: jax.Array) -> jax.Array:
    return jnp.einsum("i,io->o", example, params["w"]) + params["b"]


def loss_fn(params: Params, x: jax.Array, y: jax.Array) -> jax.Array:
    logits = jax.vmap(predict, in_axes=(None, 0))(params, jax.lax.with_sharding_constraint(x, by_batch))
    return optax.sigmoid_binary_cross_entropy(logits, y).mean()


@jax.jit(donate_argnums=1)
def train_step(
    params: Params, opt_state: optax.MultiStepsState, x: jax.Array, y: jax.Array
) -> tuple[Params, optax.MultiStepsState]:
    updates, opt_state = tx.update(jax.grad(loss_fn)(params, x, y), opt_state, params)
    return optax.apply_updates(params, updates), opt_state


def main() -> None:
    device = jax.devices()[0]
    print(device.platform, device.id, jax.process_index())
    shapes = jax.eval_shape(init, jax.random.key(0))
    assert shapes["w"].shape == (3, 1)
    params = jax.jit(init, out_shardings=replicated)(jax.random.key(0))
    opt_state = tx.init(params)
    x = jax.device_put(np.ones((4 * jax.device_count(), 3), np.float32), by_batch)
    y = jax.device_put(jnp.ones((x.shape[0], 1)), by_batch)
    print(train_step.lower(params, opt_state, x, y).compile().cost_analysis() is not None)
    for _ in range(2):
        params, opt_state = train_step(params, opt_state, x, y)
    leaves, treedef = jax.tree.flatten(params)
    assert treedef.num_leaves == len(leaves) == 2
    print([shard.device.id for shard in x.addressable_shards], x.sharding.is_fully_replicated)

    head = nnx.Linear(3, 1, rngs=nnx.Rngs(0))
    nnx.update(head, jax.device_put(nnx.state(head), replicated))
    print(jax.device_get(head(x)).mean())


if __name__ == "__main__":
    main()
