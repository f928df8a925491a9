"""Mistakes, each with what it does when run, and each followed by its mended twin."""

from dataclasses import dataclass
from functools import partial

import jax
import jax.numpy as jnp
from flax import nnx
from jax import lax


@partial(jax.jit, static_argnums=(1, 2))
def pool(x, weights, axis):
    return (x * weights).sum(axis)


def wrong_static_array():
    """Raises ValueError."""
    return pool(jnp.ones((2, 3)), jnp.ones(3), 1)  # finds: transform-call


@partial(jax.jit, static_argnums=2)
def pool_mended(x, weights, axis):
    return (x * weights).sum(axis)


def right_static_array():
    return pool_mended(jnp.ones((2, 3)), jnp.ones(3), 1)


@partial(jax.jit, static_argnames="sizes")
def blocks(x, sizes):
    return [x[:size] for size in sizes]


def wrong_static_list():
    """Raises ValueError."""
    return blocks(jnp.ones(4), sizes=[1, 2])  # finds: transform-call


def right_static_list():
    return blocks(jnp.ones(4), sizes=(1, 2))


@dataclass
class Config:
    scale: float = 2.0


@partial(jax.jit, static_argnames=["config"])
def rescale(x, config):
    return x * config.scale


def wrong_static_config():
    """Raises ValueError."""
    return rescale(jnp.ones(2), Config())  # finds: transform-call


@dataclass(frozen=True)
class ConfigMended:
    scale: float = 2.0


def right_static_config():
    return rescale(jnp.ones(2), ConfigMended())


def tiled(x, copies):
    return jnp.tile(x, 2) * copies


def wrong_static_out_of_range():
    """Raises ValueError."""
    return jax.jit(tiled, static_argnums=2)(jnp.ones(2), 3)  # finds: transform-call


def right_static_out_of_range():
    return jax.jit(tiled, static_argnums=1)(jnp.ones(2), 3)


def predict(x, training=False):
    return x / 2 if training else x


def wrong_static_misnamed():
    """Raises ValueError."""
    return jax.jit(predict, static_argnames=("train",))(jnp.ones(2))  # finds: transform-call


def right_static_misnamed():
    return jax.jit(predict, static_argnames=("training",))(jnp.ones(2))


@jax.jit
def embed(batch):
    return batch["pixels"] / 255


def wrong_string_in_batch():
    """Raises TypeError."""
    batch = {"pixels": jnp.ones((2, 2)), "file": "cat.png"}
    return embed(batch)  # finds: transform-call


def right_string_in_batch():
    batch = {"pixels": jnp.ones((2, 2)), "file": "cat.png"}
    batch.pop("file")
    return embed(batch)


@jax.jit
def euler(field, y, dt):
    return y + dt * field(y)


def wrong_function_argument():
    """Raises TypeError."""
    return euler(lambda y: -y, jnp.ones(2), 0.1)  # finds: transform-call


@partial(jax.jit, static_argnums=0)
def euler_mended(field, y, dt):
    return y + dt * field(y)


def right_function_argument():
    return euler_mended(lambda y: -y, jnp.ones(2), 0.1)


class Scaler:
    def __init__(self, factor):
        self.factor = factor

    @jax.jit
    def apply(self, x):
        return self.factor * x


def wrong_jitted_method():
    """Raises TypeError."""
    return Scaler(2.0).apply(jnp.ones(2))  # finds: transform-call


class ScalerMended:
    def __init__(self, factor):
        self.factor = factor

    @partial(jax.jit, static_argnums=0)
    def apply(self, x):
        return self.factor * x


def right_jitted_method():
    return ScalerMended(2.0).apply(jnp.ones(2))


def loss_and_logits(params, batch):
    logits = batch["x"] @ params["w"]
    return jnp.mean(logits**2), logits


def wrong_aux_not_declared():
    """Raises TypeError."""
    grad_fn = jax.value_and_grad(loss_and_logits)
    (loss, logits), grads = grad_fn({"w": jnp.ones(3)}, {"x": jnp.ones((2, 3))})  # finds: transform-call
    return grads


def right_aux_not_declared():
    grad_fn = jax.value_and_grad(loss_and_logits, has_aux=True)
    (loss, logits), grads = grad_fn({"w": jnp.ones(3)}, {"x": jnp.ones((2, 3))})
    return grads


def wrong_aux_not_returned():
    """Raises TypeError."""
    model = nnx.Linear(3, 1, rngs=nnx.Rngs(0))

    def loss_fn(model):
        return model(jnp.ones(3)).sum()

    return nnx.grad(loss_fn, has_aux=True)(model)  # finds: transform-call


def right_aux_not_returned():
    model = nnx.Linear(3, 1, rngs=nnx.Rngs(0))

    def loss_fn(model):
        return model(jnp.ones(3)).sum()

    return nnx.grad(loss_fn)(model)


def elbo(w):
    return jnp.sum(w**2), {"kl": w.sum()}


def wrong_aux_unpacked_flat():
    """Raises ValueError."""
    loss, parts, grads = jax.value_and_grad(elbo, has_aux=True)(jnp.ones(3))  # finds: transform-call
    return grads


def right_aux_unpacked_flat():
    (loss, parts), grads = jax.value_and_grad(elbo, has_aux=True)(jnp.ones(3))
    return grads


def rosenbrock(point):
    return (1 - point[0]) ** 2 + 100.0 * (point[1] - point[0] ** 2) ** 2


def wrong_integer_start():
    """Raises TypeError."""
    return jax.grad(rosenbrock)(jnp.array([2, 3]))  # finds: transform-call


def right_integer_start():
    return jax.grad(rosenbrock)(jnp.array([2.0, 3.0]))


def wrong_counter_in_params():
    """Raises TypeError."""
    params = {"w": jnp.ones(3), "steps": 0}
    return jax.grad(lambda p: jnp.sum(p["w"] ** 2))(params)  # finds: transform-call


def right_counter_in_params():
    params = {"w": jnp.ones(3), "steps": 0}
    return jax.grad(lambda p: jnp.sum(p["w"] ** 2), allow_int=True)(params)


def example_loss(w, x, y):
    return (x @ w - y) ** 2


def wrong_in_axes_too_few():
    """Raises ValueError."""
    per_example = jax.vmap(jax.grad(example_loss), in_axes=(None, 0))  # finds: transform-call
    return per_example(jnp.ones(3), jnp.ones((4, 3)), jnp.ones(4))


def right_in_axes_too_few():
    per_example = jax.vmap(jax.grad(example_loss), in_axes=(None, 0, 0))
    return per_example(jnp.ones(3), jnp.ones((4, 3)), jnp.ones(4))


def tempered(logits, temperature):
    return jax.nn.softmax(logits / temperature)


def wrong_mapped_scalar():
    """Raises ValueError."""
    return jax.vmap(tempered)(jnp.ones((4, 3)), 0.7)  # finds: transform-call


def right_mapped_scalar():
    return jax.vmap(tempered, in_axes=(0, None))(jnp.ones((4, 3)), 0.7)


@jax.jit
def reward(distance):
    return lax.cond(distance < 1, lambda d: 1 - d, lambda d: 0, distance)  # finds: transform-call


def wrong_cond_dtypes():
    """Raises TypeError."""
    return reward(jnp.array(0.5))


@jax.jit
def reward_mended(distance):
    return lax.cond(distance < 1, lambda d: 1 - d, lambda d: 0.0, distance)


def right_cond_dtypes():
    return reward_mended(jnp.array(0.5))


def accept(state):
    return {"x": state["x"] + 1, "accepted": state["accepted"] + 1}


def reject(state):
    return {"x": state["x"]}


def wrong_cond_structure():
    """Raises TypeError."""
    return lax.cond(jnp.array(True), accept, reject, {"x": jnp.zeros(2), "accepted": 0})  # finds: transform-call


def reject_mended(state):
    return {"x": state["x"], "accepted": state["accepted"]}


def right_cond_structure():
    return lax.cond(jnp.array(True), accept, reject_mended, {"x": jnp.zeros(2), "accepted": 0})


def discounted(rewards):
    def back(future, now):
        value = now + 0.99 * future
        return value, value

    return lax.scan(back, jnp.zeros((), int), rewards, reverse=True)[1]  # finds: transform-call


def wrong_carry_dtype():
    """Raises TypeError."""
    return discounted(jnp.ones(4))


def discounted_mended(rewards):
    def back(future, now):
        value = now + 0.99 * future
        return value, value

    return lax.scan(back, jnp.zeros((), float), rewards, reverse=True)[1]


def right_carry_dtype():
    return discounted_mended(jnp.ones(4))


def momentum_step(i, carry):
    x, velocity = carry[:2]
    return x + velocity, 0.9 * velocity, i


def wrong_carry_grows():
    """Raises TypeError."""
    return lax.fori_loop(0, 3, momentum_step, (jnp.ones(2), jnp.ones(2)))  # finds: transform-call


def momentum_step_mended(i, carry):
    x, velocity = carry[:2]
    return x + velocity, 0.9 * velocity


def right_carry_grows():
    return lax.fori_loop(0, 3, momentum_step_mended, (jnp.ones(2), jnp.ones(2)))


def wrong_average_of_variables():
    """Raises ValueError."""
    variables = {"params": {"w": jnp.ones(2)}}
    average = {"w": jnp.zeros(2)}
    return jax.tree.map(lambda a, p: 0.9 * a + 0.1 * p, average, variables)  # finds: transform-call


def right_average_of_variables():
    variables = {"params": {"w": jnp.ones(2)}}
    average = {"w": jnp.zeros(2)}
    return jax.tree.map(lambda a, p: 0.9 * a + 0.1 * p, average, variables["params"])
