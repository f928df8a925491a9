"""Mistakes, each with what it does when run, and each followed by its mended twin."""

import math
from functools import partial

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
import optax
from flax import linen as nn
from flax import nnx, struct
from jax import lax
from traced_value import library


def huber(error, delta=1.0):
    if abs(error) < delta:  # finds: traced-value
        return 0.5 * error**2
    return delta * (abs(error) - 0.5 * delta)


def wrong_huber():
    """Raises TracerBoolConversionError."""
    return jax.vmap(huber)(jnp.linspace(-2, 2, 5))


def huber_mended(error, delta=1.0):
    return jnp.where(abs(error) < delta, 0.5 * error**2, delta * (abs(error) - 0.5 * delta))


def right_huber():
    return jax.vmap(huber_mended)(jnp.linspace(-2, 2, 5))


@jax.jit
def square_root(a):
    x = a
    while jnp.abs(x * x - a) > 1e-4:  # finds: traced-value
        x = 0.5 * (x + a / x)
    return x


def wrong_newton():
    """Raises TracerBoolConversionError."""
    return square_root(2.0)


@jax.jit
def square_root_mended(a):
    return lax.while_loop(lambda x: jnp.abs(x * x - a) > 1e-4, lambda x: 0.5 * (x + a / x), a)


def right_newton():
    return square_root_mended(2.0)


def keep_going(state):
    count, residual = state
    return (count < 10) and (residual > 1e-3)  # finds: traced-value


def wrong_loop_condition():
    """Raises TracerBoolConversionError."""
    return lax.while_loop(keep_going, lambda s: (s[0] + 1, s[1] / 2), (0, 1.0))


def keep_going_mended(state):
    count, residual = state
    return (count < 10) & (residual > 1e-3)


def right_loop_condition():
    return lax.while_loop(keep_going_mended, lambda s: (s[0] + 1, s[1] / 2), (0, 1.0))


@jax.jit
def log_likelihood(batch):
    assert jnp.all(batch["p"] > 0), "bad probabilities"  # finds: traced-value
    return jnp.log(batch["p"]).sum()


def wrong_assert_finite():
    """Raises TracerBoolConversionError."""
    return log_likelihood({"p": jnp.ones(3)})


@jax.jit
def log_likelihood_mended(batch):
    assert batch["p"].ndim == 1, "bad probabilities"
    return jnp.log(batch["p"]).sum()


def right_assert_finite():
    return log_likelihood_mended({"p": jnp.ones(3)})


def accuracy(logits, labels):
    return (logits.argmax(-1) == labels).mean().item()  # finds: traced-value


@nnx.jit
def eval_step(model, batch):
    return {"accuracy": accuracy(model(batch["image"]), batch["label"])}


def wrong_metrics_item():
    """Raises ConcretizationTypeError."""
    model = nnx.Linear(4, 3, rngs=nnx.Rngs(0))
    return eval_step(model, {"image": jnp.ones((2, 4)), "label": jnp.zeros(2, int)})


def accuracy_mended(logits, labels):
    return (logits.argmax(-1) == labels).mean()


@nnx.jit
def eval_step_mended(model, batch):
    return {"accuracy": accuracy_mended(model(batch["image"]), batch["label"])}


def right_metrics_item():
    model = nnx.Linear(4, 3, rngs=nnx.Rngs(0))
    return eval_step_mended(model, {"image": jnp.ones((2, 4)), "label": jnp.zeros(2, int)})


def penalised(w):
    penalty = float(jnp.sum(w**2))  # finds: traced-value
    return w.sum() + 0.1 * penalty


def wrong_float_under_grad():
    """Raises ConcretizationTypeError."""
    return jax.grad(penalised)(jnp.ones(3))


def penalised_mended(w):
    penalty = jnp.sum(w**2)
    return w.sum() + 0.1 * penalty


def right_float_under_grad():
    return jax.grad(penalised_mended)(jnp.ones(3))


def top_fraction(scores, fraction):
    return jnp.sort(scores)[-int(fraction * len(scores)) :]  # finds: traced-value


def wrong_int_of_fraction():
    """Raises ConcretizationTypeError."""
    return jax.jit(top_fraction)(jnp.arange(8.0), 0.25)


def right_int_of_fraction():
    return jax.jit(top_fraction, static_argnames="fraction")(jnp.arange(8.0), 0.25)


class Simulator:
    def __init__(self, dt):
        self.dt = dt

    @partial(jax.jit, static_argnums=0)
    def rollout(self, x, horizon):
        for _ in range(horizon):  # finds: traced-value
            x = x - self.dt * x
        return x


def wrong_horizon():
    """Raises TracerIntegerConversionError."""
    return Simulator(0.1).rollout(jnp.ones(2), 3)


class SimulatorMended:
    def __init__(self, dt):
        self.dt = dt

    @partial(jax.jit, static_argnums=(0, 2))
    def rollout(self, x, horizon):
        for _ in range(horizon):
            x = x - self.dt * x
        return x


def right_horizon():
    return SimulatorMended(0.1).rollout(jnp.ones(2), 3)


def cosine_rate(step):
    return 0.05 * (1 + math.cos(math.pi * step / 100))  # finds: traced-value


@jax.jit
def descend(w, step):
    return w - cosine_rate(step) * w


def wrong_math_schedule():
    """Raises ConcretizationTypeError."""
    return descend(jnp.ones(3), 5)


def cosine_rate_mended(step):
    return 0.05 * (1 + jnp.cos(math.pi * step / 100))


@jax.jit
def descend_mended(w, step):
    return w - cosine_rate_mended(step) * w


def right_math_schedule():
    return descend_mended(jnp.ones(3), 5)


class GaussianHead(nn.Module):
    @nn.compact
    def __call__(self, x):
        return nn.Dense(2)(x), np.exp(nn.Dense(2)(x))  # finds: traced-value


def wrong_numpy_in_linen():
    """Raises TracerArrayConversionError."""
    return jax.jit(GaussianHead().init)(jax.random.key(0), jnp.ones((1, 3)))


class GaussianHeadMended(nn.Module):
    @nn.compact
    def __call__(self, x):
        return nn.Dense(2)(x), jnp.exp(nn.Dense(2)(x))


def right_numpy_in_linen():
    return jax.jit(GaussianHeadMended().init)(jax.random.key(0), jnp.ones((1, 3)))


def wrong_numpy_table():
    """Raises TracerArrayConversionError."""
    betas = np.linspace(1e-4, 0.02, 10)

    def reverse(t, x):
        return x * (1 - betas[t])  # finds: traced-value

    return lax.fori_loop(0, 10, reverse, jnp.ones(3))


def right_numpy_table():
    betas = jnp.linspace(1e-4, 0.02, 10)

    def reverse(t, x):
        return x * (1 - betas[t])

    return lax.fori_loop(0, 10, reverse, jnp.ones(3))


@jax.jit
def route(x, gate):
    experts = [jnp.tanh, jnp.sin, jnp.cos]
    return experts[jnp.argmax(gate)](x)  # finds: traced-value


def wrong_list_of_experts():
    """Raises TracerIntegerConversionError."""
    return route(jnp.ones(3), jnp.arange(3.0))


@jax.jit
def route_mended(x, gate):
    experts = [jnp.tanh, jnp.sin, jnp.cos]
    return lax.switch(jnp.argmax(gate), experts, x)


def right_list_of_experts():
    return route_mended(jnp.ones(3), jnp.arange(3.0))


@jax.jit
def cross_entropy(logits, labels):
    targets = jax.nn.one_hot(labels, labels.max() + 1)  # finds: traced-value
    return -jnp.sum(targets * jax.nn.log_softmax(logits))


def wrong_classes_from_labels():
    """Raises ConcretizationTypeError."""
    return cross_entropy(jnp.ones((3, 3)), jnp.arange(3))


@jax.jit
def cross_entropy_mended(logits, labels):
    targets = jax.nn.one_hot(labels, logits.shape[-1])
    return -jnp.sum(targets * jax.nn.log_softmax(logits))


def right_classes_from_labels():
    return cross_entropy_mended(jnp.ones((3, 3)), jnp.arange(3))


@jax.jit
def sample_latents(key, count):
    return jax.random.normal(key, (count, 2))  # finds: traced-value


def wrong_size_from_argument():
    """Raises TypeError."""
    return sample_latents(jax.random.key(0), 4)


@partial(jax.jit, static_argnames="count")
def sample_latents_mended(key, count):
    return jax.random.normal(key, (count, 2))


def right_size_from_argument():
    return sample_latents_mended(jax.random.key(0), 4)


def wrong_window_in_scan():
    """Raises IndexError."""
    series = jnp.arange(12.0)

    def window_mean(total, start):
        window = series[start : start + 4]  # finds: traced-value
        return total + window.mean(), None

    return lax.scan(window_mean, 0.0, jnp.arange(8))


def right_window_in_scan():
    series = jnp.arange(12.0)

    def window_mean(total, start):
        window = lax.dynamic_slice_in_dim(series, start, 4)
        return total + window.mean(), None

    return lax.scan(window_mean, 0.0, jnp.arange(8))


def token_loss(w, batch):
    losses = (batch["tokens"] * w) ** 2
    real = batch["tokens"] != 0
    return losses[real].mean()  # finds: traced-value


def wrong_padding_mask():
    """Raises NonConcreteBooleanIndexError."""
    return jax.jit(jax.value_and_grad(token_loss))(1.0, {"tokens": jnp.array([3, 1, 0])})


def token_loss_mended(w, batch):
    losses = (batch["tokens"] * w) ** 2
    real = batch["tokens"] != 0
    return jnp.mean(losses, where=real)


def right_padding_mask():
    return jax.jit(jax.value_and_grad(token_loss_mended))(1.0, {"tokens": jnp.array([3, 1, 0])})


@jax.jit
def first_stop(tokens):
    return jnp.where(tokens == 2)[0][0]  # finds: traced-value


def wrong_where_for_indices():
    """Raises ConcretizationTypeError."""
    return first_stop(jnp.array([5, 2, 0]))


@jax.jit
def first_stop_mended(tokens):
    return jnp.where(tokens == 2, size=1)[0][0]


def right_where_for_indices():
    return first_stop_mended(jnp.array([5, 2, 0]))


class Clipped(eqx.Module):
    scale: jax.Array

    def __call__(self, x):
        norm = jnp.linalg.norm(x)
        return self.scale * (x / norm if norm > 1 else x)  # finds: traced-value


@eqx.filter_jit
def forward(model, x):
    return model(x)


def wrong_equinox_clipping():
    """Raises TracerBoolConversionError."""
    return forward(Clipped(jnp.ones(3)), jnp.ones(3))


class ClippedMended(eqx.Module):
    scale: jax.Array

    def __call__(self, x):
        norm = jnp.linalg.norm(x)
        return self.scale * x / jnp.maximum(norm, 1)


def right_equinox_clipping():
    return forward(ClippedMended(jnp.ones(3)), jnp.ones(3))


@struct.dataclass
class Learner:
    online: jax.Array
    target: jax.Array
    step: int


@jax.jit
def sync(learner):
    if learner.step % 100 == 0:  # finds: traced-value
        return learner.replace(target=learner.online)
    return learner


def wrong_target_update():
    """Raises TracerBoolConversionError."""
    return sync(Learner(jnp.ones(2), jnp.zeros(2), 0)).target


@struct.dataclass
class LearnerMended:
    online: jax.Array
    target: jax.Array
    step: int = struct.field(pytree_node=False)


def right_target_update():
    return sync(LearnerMended(jnp.ones(2), jnp.zeros(2), 0)).target


def residual(x, causal):
    if causal:  # finds: traced-value
        x = jnp.tril(x)
    return x.sum()


def wrong_remat_flag():
    """Raises TracerBoolConversionError."""
    return jax.grad(jax.checkpoint(residual))(jnp.ones((2, 2)), True)


def right_remat_flag():
    return jax.grad(jax.checkpoint(residual, static_argnums=1))(jnp.ones((2, 2)), True)


@jax.jit
def standardise(x):
    return library.divide_unless_zero(x - x.mean(), x.std())  # finds: traced-value


def wrong_across_modules():
    """Raises TracerBoolConversionError."""
    return standardise(jnp.arange(4.0))


@jax.jit
def standardise_mended(x):
    return library.divide_where_nonzero(x - x.mean(), x.std())


def right_across_modules():
    return standardise_mended(jnp.arange(4.0))


def warmup(count):
    return 1e-3 * min(1.0, count / 100)  # finds: traced-value


def wrong_optax_schedule():
    """Raises TracerBoolConversionError."""
    optimizer, params = optax.sgd(warmup), jnp.ones(3)

    @jax.jit
    def step(params, opt_state):
        updates, opt_state = optimizer.update(params, opt_state)
        return optax.apply_updates(params, updates), opt_state

    return step(params, optimizer.init(params))


def warmup_mended(count):
    return 1e-3 * jnp.minimum(1.0, count / 100)


def right_optax_schedule():
    optimizer, params = optax.sgd(warmup_mended), jnp.ones(3)

    @jax.jit
    def step(params, opt_state):
        updates, opt_state = optimizer.update(params, opt_state)
        return optax.apply_updates(params, updates), opt_state

    return step(params, optimizer.init(params))


def wrong_norm_of_a_tree():
    """Raises TracerBoolConversionError."""
    return jax.jit(lambda x: 1 if optax.tree.norm(x) > 1 else 0)(jnp.arange(3.0))  # finds: traced-value


def right_norm_of_a_tree():
    return jax.jit(lambda x: 1 * (optax.tree.norm(x) > 1))(jnp.arange(3.0))


def wrong_formatted_number():
    """Raises TypeError."""
    return jax.jit(lambda x: print(f"{x.sum():.3f}"))(jnp.arange(3.0))  # finds: traced-value


def right_formatted_number():
    return jax.jit(lambda x: print(f"{x.sum()} {x.ndim:2d} {x!r:>4}"))(jnp.arange(3.0))


def wrong_largest_of_a_list():
    """Raises TracerBoolConversionError."""
    return jax.jit(lambda x: max([x[0], x[1]]))(jnp.arange(3.0))  # finds: traced-value


def right_largest_of_a_list():
    return jax.jit(lambda x: max([x[0]]))(jnp.arange(3.0))


def wrong_member_of_a_list():
    """Raises TracerBoolConversionError."""
    return jax.jit(lambda x: x[0] in [1, 2])(jnp.arange(3.0))  # finds: traced-value


def right_member_of_a_list():
    return jax.jit(lambda x: x.ndim in [1, 2])(jnp.arange(3.0))


def wrong_key_of_a_dict():
    """Raises TypeError."""
    return jax.jit(lambda x: {1: 2.0}[x.argmax()])(jnp.arange(3.0))  # finds: traced-value


def right_key_of_a_dict():
    return jax.jit(lambda x: {1: 2.0}[x.ndim])(jnp.arange(3.0))


def wrong_length_of_a_scan():
    """Raises ConcretizationTypeError."""
    return jax.jit(lambda x: jax.lax.scan(lambda c, _: (c, c), x, length=x.argmax()))(jnp.arange(3.0))  # finds: traced-value


def right_length_of_a_scan():
    return jax.jit(lambda x: jax.lax.scan(lambda c, _: (c, c), x, length=len(x)))(jnp.arange(3.0))


@jax.jit
def up_to_the_largest(x):
    return x[: x.argmax()]  # finds: traced-value


def wrong_slice_with_no_caller_in_sight():
    """Raises IndexError."""
    return globals()["up_to_the_largest"](jnp.arange(3.0))


def right_slice_with_no_caller_in_sight():
    return jax.jit(lambda x: x[: len(x) - 1])(jnp.arange(3.0))


def wrong_numpy_call_whose_result_is_used():
    """Raises TracerArrayConversionError."""

    def spread(x):
        held = np.asarray(x)  # finds: traced-value
        return float(np.ptp(np.exp(held)))

    return jax.jit(spread)(jnp.ones(3))


def right_numpy_call_whose_result_is_used():
    return jax.jit(lambda x: jnp.ptp(jnp.exp(x)))(jnp.ones(3))
