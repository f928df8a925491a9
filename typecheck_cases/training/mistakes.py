"""Planted mistakes. Each marked line is reported by both strict checkers, and no other line."""

from functools import partial
from pathlib import Path

import grain
import jax
import jax.numpy as jnp
import optax
import orbax.checkpoint as ocp
from flax import nnx, struct
from jax import Array, lax


class Net(nnx.Module):
    def __init__(self, rngs: nnx.Rngs) -> None:
        self.linear = nnx.Linear(2, 2, rngs=rngs)

    @nnx.jit
    def __call__(self, x: Array) -> Array:
        return self.linear(x)


@struct.dataclass
class Carry:
    total: Array


def loss(x: Array, weight: float) -> Array:
    return weight * x.sum()


def loss_and_name(x: Array) -> tuple[Array, str]:
    return x.sum(), "sum"


def model_loss(model: Net, x: Array) -> Array:
    return model(x).sum()


@partial(jax.jit, static_argnames="weight")
def step(x: Array, weight: float) -> Array:
    return weight * x


@partial(nnx.jit, static_argnums=1)
def model_step(model: Net, size: int) -> Array:
    return model(jnp.ones((size, 2)))


def transforms(x: Array, model: Net) -> None:
    jax.jit(loss)("nonsense", 2)  # finds: transform-call  # mistake
    print(jax.jit(loss)(x, 2.0).nope)  # mistake
    jax.jit(loss)(x)  # finds: runtime-error  # mistake
    jax.jit(loss, static_argname="weight")  # mistake
    jax.jit(static_argnums=1)(loss)(x, "heavy")  # mistake
    step(x, wieght=2.0)  # finds: runtime-error  # mistake
    step(x, 2.0).upper()  # mistake
    jax.grad(loss)(x)  # finds: runtime-error  # mistake
    jax.grad(loss_and_name)  # mistake
    jax.grad(loss, has_aux=True)(x)  # finds: runtime-error, transform-call  # mistake
    jax.grad(loss, argnums=1)(x, "heavy")  # mistake
    jax.value_and_grad(loss)(x, 2.0).mean()  # mistake
    jax.value_and_grad(loss_and_name, has_aux=True)(x)[0].mean()  # mistake
    model("text")  # finds: transform-call  # mistake
    model_step(model, "four")  # mistake
    nnx.jit(model_loss)(x, model)  # mistake
    nnx.grad(model_loss)(model)  # finds: runtime-error  # mistake
    nnx.value_and_grad(model_loss)(model, x).item()  # mistake


def control_flow(x: Array, carry: Carry) -> None:
    def only_carry(carry: Carry, row: Array) -> Carry:
        return carry

    def advance(carry: Carry, row: Array) -> tuple[Carry, Array]:
        return carry, row

    def double(x: Array) -> Array:
        return 2 * x

    lax.scan(only_carry, carry, x)  # mistake
    lax.scan(advance, x, x)  # mistake
    print(lax.scan(advance, carry, x)[0].totl)  # mistake
    lax.cond(True, double, double)  # finds: runtime-error  # mistake
    lax.fori_loop(0, 3, double, x)  # finds: runtime-error  # mistake
    lax.while_loop(double, double, carry)  # mistake
    lax.switch(0, double, x)  # mistake


def arrays_and_trees(x: Array, key: Array, carry: Carry) -> None:
    jax.random.normal(key, shap=(2,))  # finds: library-call  # mistake
    jax.random.split(key, "2")  # finds: key-reuse  # mistake
    jax.image.resize(x, (2, 2))  # mistake
    jax.device_put(x).nope()  # mistake
    jax.block_until_ready(carry).nope()  # mistake
    print(jax.devices()[0].platfrom)  # mistake
    print(jax.tree.structure(x).leaves)  # mistake
    jax.tree.map(loss, x)  # finds: runtime-error  # mistake
    print(jax.tree.leaves_with_path(x)[0][0][0].key)  # mistake
    carry.total = x  # mistake
    Carry(totl=x)  # finds: runtime-error  # mistake


def modules(x: Array, model: Net, optimizer: nnx.Optimizer[Net]) -> None:
    graphdef, params, rest = nnx.split(model)  # finds: runtime-error  # mistake
    nnx.merge(nnx.graphdef(model), nnx.state(model)).lineer(x)  # mistake
    optimizer.update(nnx.grad(model_loss)(model, x))  # mistake
    optimizer.update(model, model_loss(model, x))  # mistake
    nnx.to_pure_dict(nnx.split(model))  # mistake


def other_libraries(x: Array, folder: Path) -> None:
    optax.adam(lr=0.1)  # finds: library-call  # mistake
    optax.adamw("0.1")  # mistake
    optax.chain(optax.adam)  # finds: library-call  # mistake
    optax.cosine_decay_schedule(0.1)  # mistake
    optax.softmax_cross_entropy(x)  # finds: library-call  # mistake
    optax.adam(0.1).update(x, x).mean()  # mistake
    ocp.CheckpointManagerOptions(max_keep=2)  # mistake
    ocp.args.StandardSave()  # mistake
    with ocp.CheckpointManager(folder) as manager:
        manager.save("latest")  # mistake
        print(manager.latest_step() + 1)  # mistake
    grain.MapDataset.range(4).batch("two")  # mistake
    next(iter(grain.MapDataset.range(4).to_iter_dataset())).upper()  # mistake


def settings() -> None:
    jax.config.update("jax_enable_x64")  # mistake
    jax.config.update(jax_enable_x64=True)  # mistake
    jax.config.update(True, "jax_enable_x64")  # mistake
    jax.config.read(0)  # mistake
    jax.debug_nans(True)(loss)("x", 1.0)  # mistake
