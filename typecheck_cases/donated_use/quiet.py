"""Programs that look wrong and are right."""


import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax import nnx
from flax.training.train_state import TrainState


def quiet_shape_afterwards():
    old = jnp.ones(3)
    new = jax.jit(lambda w: w + 1, donate_argnums=0)(old)
    return new.reshape(old.shape).astype(old.dtype), len(old), old.is_deleted()


def quiet_numpy_argument():
    host = np.ones(3, np.float32)
    return jax.jit(lambda w: w + 1, donate_argnums=0)(host) + host


def quiet_entry_rebound():
    step = jax.jit(lambda w: w + 1, donate_argnums=0)
    state = {"w": jnp.ones(3), "seen": jnp.zeros(())}
    for _ in range(2):
        state["w"] = step(state["w"])
    return state["w"] + state["seen"]


@nnx.jit(donate_argnums=0)
def halve(model):
    model.kernel[...] = model.kernel[...] / 2


def quiet_nnx_model():
    model = nnx.Linear(2, 2, rngs=nnx.Rngs(0))
    for _ in range(2):
        halve(model)
    return model(jnp.ones(2))


def quiet_only_lowered():
    step, w = jax.jit(lambda w: w + 1, donate_argnums=0), jnp.ones(3)
    step.lower(w)
    jax.eval_shape(step, w)
    return step(w)


def quiet_inside_another_jit():
    inner = jax.jit(lambda w: w + 1, donate_argnums=0)
    return jax.jit(lambda w: inner(w) + w)(jnp.ones(3))


def fresh_batches():
    for _ in range(30):
        yield {"x": jnp.ones(3)}


def quiet_each_batch_of_a_generator_is_donated():
    doubled = jax.jit(lambda batch: batch["x"] * 2, donate_argnums=0)
    batches = fresh_batches()
    return doubled(next(batches)), doubled(next(batches)), [doubled(each) for each in batches]


def quiet_nnx_optimizer():
    model = nnx.Linear(3, 1, rngs=nnx.Rngs(0))
    optimizer = nnx.ModelAndOptimizer(model, optax.sgd(0.1))
    score = nnx.jit(lambda optimizer, x: optimizer.model(x).sum(), donate_argnums=0)
    return [score(optimizer, jnp.ones(3)) for _ in range(2)]


def quiet_state_rebound_in_a_long_loop():
    step = jax.jit(lambda state: state.apply_gradients(grads=state.params), donate_argnums=0)
    state = step(TrainState.create(apply_fn=None, params={"w": jnp.ones(3)}, tx=optax.sgd(0.1)))
    for _ in range(15):
        state = step(state)
    return step(state)
