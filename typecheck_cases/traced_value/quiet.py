"""Programs that look wrong and are right."""

import math
from functools import partial

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax import nnx


@jax.jit
def attend(scores, mask=None):
    if mask is not None and mask.ndim == 1:
        scores = jnp.where(mask, scores, -1e9)
    return jax.nn.softmax(scores)


def quiet_optional_mask():
    return attend(jnp.ones(3)), attend(jnp.ones(3), jnp.ones(3, bool))


@jax.jit
def flatten(x):
    size = int(np.prod(x.shape[1:]))
    return x.reshape(len(x), size) / math.sqrt(x.shape[-1]) * np.sqrt(x.size)


def quiet_numpy_on_shapes():
    return flatten(jnp.ones((2, 3, 4)))


@jax.jit
def prepare(batch):
    x = batch["x"]
    if jnp.issubdtype(x.dtype, jnp.integer):
        x = x / 255
    if "weight" in batch and batch:
        x = x * batch["weight"]
    return x if isinstance(x, jax.Array) else None


def quiet_dtype_and_keys():
    return prepare({"x": jnp.ones(3, int), "weight": jnp.ones(3)})


def repeat(x, times, squash):
    for _ in range(times):
        x = jnp.tanh(x) if squash else 2 * x
    return x


def quiet_partial_config():
    return jax.jit(partial(repeat, times=2, squash=True))(jnp.ones(3))


def scaled(x, double):
    return 2 * x if double else x


def quiet_unmapped_flag():
    return jax.vmap(scaled, in_axes=(0, None))(jnp.ones(3), True)


@eqx.filter_jit
def power(x, exponent, negate):
    for _ in range(exponent):
        x = x * x
    return -x if negate else x


def quiet_filtered_flag():
    return power(jnp.ones(3), 2, True)


class Tower(nnx.Module):
    def __init__(self, depth, rngs):
        self.depth, self.skip = depth, True
        self.layer = nnx.Linear(3, 3, rngs=rngs)

    def __call__(self, x):
        for _ in range(self.depth):
            x = x + self.layer(x) if self.skip else self.layer(x)
        return x


def quiet_module_attributes():
    return nnx.jit(lambda model, x: model(x))(Tower(2, nnx.Rngs(0)), jnp.ones(3))


def quiet_numpy_mask():
    keep = np.array([True, False, True])
    return jax.jit(lambda x: x[keep].sum() + x[np.arange(3) > 0].sum())(jnp.ones(3))


@jax.jit
def run_layers(layers, x):
    if not layers:
        return x
    for i in range(len(layers)):
        x = x @ layers[i]
    return sum(row for row in x)


def quiet_rows_and_lists():
    return run_layers([jnp.eye(2), jnp.eye(2)], jnp.ones((2, 2)))


@jax.jit
def padded(x):
    with jax.ensure_compile_time_eval():
        width = int(jnp.ceil(jnp.log2(x.shape[0])))
    return jnp.zeros(width) + x.sum()


def quiet_compile_time():
    return padded(jnp.ones(8))


def on_host(x):
    return np.sort(x) if x[0] > 0 else np.asarray(x)


def quiet_host_callback():
    return jax.jit(lambda x: jax.pure_callback(on_host, jax.ShapeDtypeStruct(x.shape, x.dtype), x))(
        jnp.ones(3)
    )


def checked_log(x):
    if not isinstance(x, jax.core.Tracer) and (x <= 0).any():
        raise ValueError("not positive")
    return jnp.log(x)


def quiet_guarded_by_tracer_test():
    return jax.jit(checked_log)(jnp.ones(3))


def quiet_early_stopping():
    step = jax.jit(jax.value_and_grad(lambda w: jnp.sum(w**2)))
    w = jnp.ones(3)
    for _ in range(3):
        loss, grads = step(w)
        if loss < 1e-3 or math.isnan(loss.item()):
            break
        w = w - 0.1 * grads
    return w


def quiet_indices_from_shape():
    @jax.jit
    def triangles(x):
        return x[np.triu_indices_from(x, 1)], x[np.tril_indices_from(x)], x[np.diag_indices_from(x)]

    return triangles(jnp.eye(3))


def binned(x, edges=None):
    if edges is None:
        edges = np.unique(x)
    return jnp.searchsorted(edges, x)


binned_by_given_edges = jax.jit(binned)


def quiet_a_default_that_only_the_plain_function_gets():
    return binned(jnp.ones(3)), binned_by_given_edges(jnp.ones(3), jnp.arange(2.0))


def quiet_all_of_a_closed_over_array():
    table = jnp.ones((1, 1))

    @jax.jit
    def scaled(x):
        return x * table[:].item() * table[...].item() * table[0:, :1].item()

    return scaled(jnp.ones(3))
