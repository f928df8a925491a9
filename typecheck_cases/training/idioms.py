"""Correct uses of each corrected function, with the types that they must have. This file runs."""

import functools
from collections.abc import Callable
from typing import Any, assert_type

import flax
import grain
import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax import nnx, struct
from jax import Array, config, lax

from substrax import nnx_typing
from substrax.arrays import JaxArray, Shape
from substrax.nnx_typing import NnxState, PathEntry
from substrax.typing import PyTree

x = jnp.ones((3, 2))
key = jax.random.key(0)


def scale(x: Array, factor: int = 2) -> Array:
    return x * factor


def total(x: Array, factor: int = 2) -> Array:
    return scale(x, factor).sum()


def with_aux(x: Array) -> tuple[Array, dict[str, Array]]:
    return x.sum(), {"mean": x.mean()}


def of_tree(tree: PyTree, x: Array) -> Array:
    return jnp.sum(tree["w"] * x)


def apply(function: Callable[[Array], Array]) -> Array:
    return function(x)


def lowered(function: jax.stages.Wrapped) -> str:
    return function.lower(jax.ShapeDtypeStruct((3,), jnp.float32)).as_text()


class Scaler:
    step = staticmethod(jax.jit(scale))

    def __init__(self) -> None:
        self.scale = jax.jit(scale)

    @functools.partial(jax.jit, static_argnums=0)
    def method(self, x: Array) -> Array:
        return x

    @staticmethod
    @jax.jit
    def static(x: Array) -> Array:
        return x


class Net(nnx.Module):
    def __init__(self, rngs: nnx.Rngs) -> None:
        self.linear = nnx.Linear(2, 2, rngs=rngs)
        self.gain = nnx.Param(jnp.ones(2))

    @nnx.jit
    def __call__(self, x: Array) -> Array:
        return self.linear(x) * self.gain[...]

    @functools.partial(nnx.jit, static_argnames="factor")
    def scaled(self, x: Array, factor: int) -> Array:
        return self.linear(x) * factor


@struct.dataclass
class Carry:
    total: Array
    name: str = struct.field(pytree_node=False, default="")


def jit() -> None:
    assert_type(jax.jit(scale)(x), Array)
    assert_type(jax.jit(scale, static_argnames="factor")(x, factor=3), Array)
    assert_type(jax.jit(static_argnums=1)(scale)(x, 3), Array)
    assert_type(functools.partial(jax.jit, static_argnums=1)(scale)(x, 3), Array)
    assert_type(functools.partial(jax.jit(scale), factor=2)(x), Array)
    assert_type(jax.jit(lambda a, b: jnp.add(a, b).sum())(x, x).item(), Any)
    assert_type(Scaler().method(x), Array)
    assert_type(Scaler().scale(x), Array)
    assert_type(Scaler().static(x), Array)
    assert_type(Scaler.static(x), Array)
    assert_type(Scaler().step(x), Array)
    print(apply(jax.jit(scale)), lowered(jax.jit(scale)), jax.jit(scale).__name__)
    print(jax.jit(lambda a: a * 2)(x), jax.vmap(lambda a, b: a + b)(x, x))
    print(jax.checkpoint(lambda a: a * 2)(x), jax.jit(jax.vmap(jax.grad(total)))(x))


def grad() -> None:
    assert_type(jax.grad(total)(x, 3), Array)
    assert_type(jax.grad(total)(1.0 * np.ones(2)), Array)
    assert_type(jax.value_and_grad(total)(x), tuple[Array, Array])
    assert_type(jax.grad(with_aux, has_aux=True)(x), tuple[Array, dict[str, Array]])
    (loss, aux), gradient = jax.value_and_grad(with_aux, has_aux=True)(x)
    assert_type(loss + aux["mean"] + gradient, Array)
    assert_type(jax.grad(of_tree)({"w": x}, x), Any)
    first, second = jax.grad(of_tree, argnums=(0, 1))({"w": x}, x)
    value, slope = jax.value_and_grad(lambda a: jnp.sum(scale(a)))(x)
    print(first, second, value, slope, jax.grad(lambda a, b: total(a * b), argnums=1)(x, x))


def control_flow() -> None:
    def step(carry: Carry, row: Array) -> tuple[Carry, Array]:
        return Carry(carry.total + row.sum()), row

    assert_type(lax.scan(step, Carry(jnp.zeros(())), x), tuple[Carry, Array])
    carry, rows = lax.scan(lambda carry, row: (carry + row.sum(), row), 0.0, x)
    assert_type(lax.cond(x.sum() > 0, scale, scale, x), Array)
    assert_type(lax.cond(True, lambda: x, lambda: -x), Array)
    assert_type(lax.fori_loop(0, 2, lambda _, a: scale(a), x), Array)
    assert_type(lax.while_loop(lambda a: a.sum() < 9, scale, x), Array)
    number = lax.cond(True, lambda _: 1.0, lambda _: 2.0, None)
    print(carry, rows, number.shape, lax.switch(0, [scale, scale], x))
    print(lax.fori_loop(0, 2, lambda i, total: total + i, 0), lax.map(scale, x))


def arrays() -> None:
    assert_type(jnp.pad(x, 1, constant_values=2), Array)
    assert_type(jax.image.resize(x, (6, 4), "nearest"), Array)
    assert_type(jax.device_put(np.ones(2), jax.devices()[0]), Array)
    assert_type(jax.block_until_ready(x), Array)
    assert_type(jax.random.normal(key, (2,), jnp.bfloat16), Array)
    first, second = jax.random.fold_in(key, 1), jax.random.fold_in(key, 2)
    assert_type(jax.random.choice(first, 5, (2,)) + jax.random.permutation(second, 2), Array)
    assert_type(jax.nn.relu(x) + jax.nn.softmax(x) + jnp.linalg.norm(x), Array)
    values, counts = jnp.unique(x, return_counts=True)
    print(values, counts, x.device, x.devices(), x.dtype, jax.eval_shape(scale, x).shape)
    print(jnp.finfo(x.dtype).eps, x.at[0].set(1.0), lax.stop_gradient(x), lax.top_k(x, 1))


def trees() -> None:
    tree = {"a": [x, x]}
    for path, leaf in jax.tree.leaves_with_path(tree):
        assert_type(path, tuple[PathEntry, ...])
        print(leaf)
    entry: nnx_typing.DictKey = jax.tree_util.DictKey("a")
    assert_type(jax.tree.structure(tree).num_leaves, int)
    print(entry, jax.tree.map(lambda a: a.shape, tree), jax.tree.reduce(lambda a, b: a + b, tree))
    print(jax.tree.map_with_path(lambda path, _: len(path), tree, is_leaf=lambda a: a is None))


def modules() -> None:
    def loss(model: Net, x: Array) -> Array:
        return model(x).sum()

    model = Net(nnx.Rngs(0))
    assert_type(model(x), Array)
    assert_type(model.scaled(x, factor=2), Array)
    assert_type(nnx.jit(loss)(model, x), Array)
    assert_type(nnx.grad(loss)(model, x), NnxState)
    assert_type(jax.grad(loss)(model, x), Net)
    graphdef, state = nnx.split(model)
    assert_type(nnx.merge(graphdef, state), Net)
    assert_type(optax.apply_updates(state, state), NnxState)
    value, gradients = nnx.value_and_grad(lambda m: m(x).sum())(model)
    nnx.Optimizer(model, optax.sgd(0.1), wrt=nnx.Param).update(model, gradients)
    print(value, state["linear"]["kernel"], nnx.jit(lambda m, a: m(a))(model, x))


def dtypes() -> None:
    def halve(x: JaxArray[Shape["n", 2], jnp.float32 | jnp.float16]) -> JaxArray[Shape["n", 2], jnp.bfloat16]:
        return x.astype(jnp.bfloat16)

    assert_type(jnp.float32(1), Array)
    print(halve(x), np.zeros(2, jnp.int32), jnp.finfo(jnp.float32).eps, x.dtype == jnp.float32)


def data() -> None:
    dataset = grain.MapDataset.source(["a", "bb"]).map(len)
    assert_type(next(iter(dataset.to_iter_dataset())), int)
    assert_type(optax.l2_loss(x, x), Array)


def settings() -> None:
    @jax.default_matmul_precision("float32")
    def exact(x: Array) -> Array:
        return x @ x.T

    jax.config.update("jax_enable_x64", False)
    config.update("jax_debug_nans", val=config.jax_debug_nans)
    flax.config.update("flax_filter_frames", flax.config.flax_filter_frames)
    assert_type(jax.config.values, dict[str, Any])
    assert_type(jax.debug_nans.name, str)
    assert_type(exact(x), Array)
    print(config.read("jax_platform_name"), jax.config.jax_enable_x64, config.x64_enabled)
    print(len(config.meta), config.use_absl, jax.enable_x64.value, jax.default_device.value)
    with jax.debug_nans(False), jax.numpy_rank_promotion("raise"), jax.checking_leaks():
        print(jax.make_user_context(1).value)
    with jax.default_device(jax.devices()[0]), jax.transfer_guard("allow"), jax.disable_jit():
        print(exact(x))


def flags() -> None:
    """Not run, as it would take over the command line of its caller."""
    jax.config.config_with_absl()
    config.parse_flags_with_absl()


if __name__ == "__main__":
    for each in (jit, grad, control_flow, arrays, trees, modules, dtypes, data, settings):
        each()
