"""Programs that look wrong and are right."""


import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax import nnx


def quiet_copied_to_numpy():
    image = np.array(jnp.ones((2, 2)))
    image[0, 0] = 0
    return image


def quiet_augmented():
    total, parts = jnp.zeros(3), [jnp.ones(3), jnp.ones(3)]
    total += 1
    parts[0] += total
    parts[1] = total
    return parts


def quiet_nnx_variable():
    layer = nnx.Linear(2, 2, rngs=nnx.Rngs(0))
    layer.bias[...] = jnp.ones(2)
    layer.kernel[0] = jnp.zeros(2)
    return layer


def quiet_nnx_optimizer():
    model = nnx.Linear(2, 2, rngs=nnx.Rngs(0))
    optimizer = nnx.Optimizer(model, optax.sgd(0.1), wrt=nnx.Param)
    optimizer.update(model, nnx.grad(lambda m: m(jnp.ones(2)).sum())(model))
    return model


class Slot:
    def replace(self, value):
        self.value = value


def quiet_own_replace():
    slot = Slot()
    slot.replace(jnp.ones(2))
    return slot.value


def quiet_warmed_up():
    jnp.zeros(4).at[0].set(1.0).block_until_ready()


@jax.jit
def shift(x):
    matrix = np.zeros((len(x), len(x)))
    matrix[0, -1] = 1
    return matrix @ x


def quiet_numpy_in_jit():
    return shift(jnp.ones(3))


def quiet_results_that_are_read_or_dropped_on_purpose():
    norm, x = nnx.BatchNorm(2, rngs=nnx.Rngs(0)), jnp.ones((4, 2))
    _ = norm(x)
    _ = x.sum()
    y = norm(x)
    y = norm(2 * x)
    for _ in range(2):
        z = nnx.relu(y)
        if y.ndim:
            break
        z = x
    return z
