"""Mistakes in Linen's modules."""

import flax.linen as nn
import jax
import jax.numpy as jnp
import optax
from flax import struct
from flax.training import train_state


def started(module, *shape):
    return module.init(jax.random.key(0), jnp.ones(shape))


class RightResidual(nn.Module):
    width: int

    @nn.compact
    def __call__(self, x):
        x = nn.Dense(self.width)(x)
        return x + nn.Dense(self.width)(nn.gelu(nn.Dense(4 * self.width)(x)))


def right_residual():
    return started(RightResidual(8), 2, 3)


class WrongResidual(nn.Module):
    width: int

    @nn.compact
    def __call__(self, x):
        x = nn.Dense(self.width)(x)
        return x + nn.Dense(4 * self.width)(nn.gelu(nn.Dense(self.width)(x)))  # finds: array-shape


def wrong_residual():
    return started(WrongResidual(8), 2, 3)


class Positions(nn.Module):
    length: int
    width: int

    def setup(self):
        self.table = self.param("table", nn.initializers.normal(), (self.length, self.width))
        self.steps = [nn.Dense(self.width) for _ in range(2)]

    def __call__(self, x):
        for step in self.steps:
            x = step(x) + self.table
        return x


def right_positions():
    return started(Positions(length=5, width=8), 2, 5, 3)


def wrong_positions():
    return started(Positions(length=8, width=5), 2, 5, 3)  # finds: array-shape


def squared_error(state, params, batch):
    return ((state.apply_fn({"params": params}, batch["x"]) - batch["y"]) ** 2).mean()


@jax.jit
def step(state, batch):
    grads = jax.grad(squared_error, argnums=1)(state, state.params, batch)
    return state.apply_gradients(grads=grads)


def new_state():
    model = RightResidual(8)
    params = started(model, 1, 3)["params"]
    return train_state.TrainState.create(apply_fn=model.apply, params=params, tx=optax.sgd(0.1))


def right_batch():
    batch = {"x": jnp.ones((4, 3)), "y": jnp.ones((4, 8))}
    return step(step(new_state(), batch), batch)


def wrong_features():
    return step(new_state(), {"x": jnp.ones((4, 5)), "y": jnp.ones((4, 8))})  # finds: array-shape


def wrong_targets():
    state = step(new_state(), {"x": jnp.ones((4, 3)), "y": jnp.ones((4, 8))})
    return step(state, {"x": jnp.ones((4, 3)), "y": jnp.ones((4, 6))})  # finds: array-shape


class Cached(nn.Module):
    @nn.compact
    def __call__(self, x):
        is_ready = self.has_variable("cache", "seen")
        seen = self.variable("cache", "seen", jnp.zeros, x.shape)
        if is_ready:
            seen.value = jax.lax.dynamic_update_slice(seen.value, x, (0, 0))
        return seen.value


def right_cache_is_longer_than_a_step():
    variables = started(Cached(), 7, 3)
    whole, _ = Cached().apply(variables, jnp.ones((1, 3)), mutable=["cache"])
    return whole.reshape(21)


@struct.dataclass
class Sizes:
    width: int = 24
    heads: int = 5


class WrongDefaults(nn.Module):
    sizes: Sizes

    @nn.compact
    def __call__(self, x):
        x = nn.Dense(self.sizes.width)(x)
        return nn.MultiHeadAttention(self.sizes.heads)(x)  # finds: array-shape


def wrong_defaults():
    return started(WrongDefaults(Sizes()), 2, 3, 4)
