"""Mistakes, each with what it does when run, and each followed by its mended twin."""


import equinox as eqx
import jax
import jax.numpy as jnp
import optax
from flax import linen as nn
from flax import nnx
from jax import lax


class Normed(nnx.Module):
    def __init__(self, rngs):
        self.linear = nnx.Linear(3, 3, rngs=rngs)
        self.norm = nnx.BatchNorm(3, rngs=rngs)

    def __call__(self, x):
        return self.norm(self.linear(x))


@jax.jit
def calibrate(model, batch):
    return model(batch["x"]).mean()  # finds: module-state


def wrong_statistics_lost():
    """Equal: the running mean stays as it was."""
    model = Normed(nnx.Rngs(0))
    calibrate(model, {"x": jnp.ones((4, 3))})
    return jnp.zeros(3), model.norm.mean[...]


@nnx.jit
def calibrate_mended(model, batch):
    return model(batch["x"]).mean()


def right_statistics_lost():
    model = Normed(nnx.Rngs(0))
    calibrate_mended(model, {"x": jnp.ones((4, 3))})
    return jnp.zeros(3), model.norm.mean[...]


def wrong_masks_repeat():
    """Equal: the dropout's count of keys is lost."""
    dropout = nnx.Dropout(0.5, rngs=nnx.Rngs(0))
    sample = jax.jit(lambda layer, x: layer(x))  # finds: module-state
    return [sample(dropout, jnp.ones(32)) for _ in range(2)]


def right_masks_repeat():
    dropout = nnx.Dropout(0.5, rngs=nnx.Rngs(0))
    sample = nnx.jit(lambda layer, x: layer(x))
    return [sample(dropout, jnp.ones(32)) for _ in range(2)]


@jax.jit
def record(metric, losses):
    metric.update(values=losses)  # finds: module-state


def wrong_metrics_lost():
    """Equal: the metric counts nothing."""
    metric = nnx.metrics.Average()
    record(metric, jnp.ones(4))
    return 0, metric.count[...]


@nnx.jit
def record_mended(metric, losses):
    metric.update(values=losses)


def right_metrics_lost():
    metric = nnx.metrics.Average()
    record_mended(metric, jnp.ones(4))
    return 0, metric.count[...]


class Counter(nnx.Module):
    def __init__(self):
        self.calls = nnx.Variable(jnp.zeros(()))

    def __call__(self, x):
        self.calls[...] += 1
        return x


def wrong_counter_lost():
    """Equal: the counter stays at zero."""
    counter = Counter()
    jax.jit(lambda module, x: module(x))(counter, 1.0)  # finds: module-state
    return 0, counter.calls[...]


def right_counter_lost():
    counter = Counter()
    nnx.jit(lambda module, x: module(x))(counter, 1.0)
    return 0, counter.calls[...]


def wrong_closed_over_optimizer():
    """Raises TraceContextError."""
    model = nnx.Linear(3, 1, rngs=nnx.Rngs(0))
    optimizer = nnx.Optimizer(model, optax.sgd(0.1), wrt=nnx.Param)

    @nnx.jit
    def step(model, x):
        optimizer.update(model, nnx.grad(lambda m: m(x).sum())(model))  # finds: module-state

    step(model, jnp.ones(3))


def right_closed_over_optimizer():
    model = nnx.Linear(3, 1, rngs=nnx.Rngs(0))
    optimizer = nnx.Optimizer(model, optax.sgd(0.1), wrt=nnx.Param)

    @nnx.jit
    def step(model, optimizer, x):
        optimizer.update(model, nnx.grad(lambda m: m(x).sum())(model))

    step(model, optimizer, jnp.ones(3))


class Classifier(nn.Module):
    @nn.compact
    def __call__(self, x, train):
        return nn.Dropout(0.1, deterministic=not train)(nn.Dense(2)(x))


def wrong_no_dropout_rng():
    """Raises InvalidRngError."""
    model, x = Classifier(), jnp.ones((2, 3))
    variables = model.init(jax.random.key(0), x, train=False)
    return model.apply(variables, x, train=True)  # finds: module-state


def right_no_dropout_rng():
    model, x = Classifier(), jnp.ones((2, 3))
    variables = model.init(jax.random.key(0), x, train=False)
    return model.apply(variables, x, train=True, rngs={"dropout": jax.random.key(1)})


class Sampler(nn.Module):
    def __call__(self, mean):
        return mean + jax.random.normal(self.make_rng("latent"), mean.shape)


def wrong_no_latent_rng():
    """Raises InvalidRngError."""
    return Sampler().apply({}, jnp.ones(2), rngs={"dropout": jax.random.key(0)})  # finds: module-state


def right_no_latent_rng():
    return Sampler().apply({}, jnp.ones(2), rngs={"latent": jax.random.key(0)})


class Stem(nn.Module):
    def setup(self):
        self.norm = nn.BatchNorm()

    def __call__(self, x, train=True):
        return self.norm(x, use_running_average=not train)


def wrong_not_mutable():
    """Raises ModifyScopeVariableError."""
    model, x = Stem(), jnp.ones((4, 3))
    variables = model.init(jax.random.key(0), x)
    return model.apply(variables, x)  # finds: module-state


def right_not_mutable():
    model, x = Stem(), jnp.ones((4, 3))
    variables = model.init(jax.random.key(0), x)
    return model.apply(variables, x, mutable=["batch_stats"])


def wrong_statistics_left_out():
    """Raises ScopeCollectionNotFound."""
    model, x = nn.BatchNorm(use_running_average=True), jnp.ones((4, 3))
    variables = model.init(jax.random.key(0), x)
    return model.apply({"params": variables["params"]}, x)  # finds: module-state


def right_statistics_left_out():
    model, x = nn.BatchNorm(use_running_average=True), jnp.ones((4, 3))
    variables = model.init(jax.random.key(0), x)
    return model.apply(variables, x)


class Head(nnx.Module):
    def __init__(self, rngs):
        self.dropout = nnx.Dropout(0.1)
        self.out = nnx.Linear(3, 2, rngs=rngs)

    def __call__(self, x):
        return self.out(self.dropout(x))  # finds: module-state


def wrong_dropout_without_keys():
    """Raises ValueError."""
    return Head(nnx.Rngs(0))(jnp.ones(3))


class HeadMended(nnx.Module):
    def __init__(self, rngs):
        self.dropout = nnx.Dropout(0.1, rngs=rngs)
        self.out = nnx.Linear(3, 2, rngs=rngs)

    def __call__(self, x):
        return self.out(self.dropout(x))


def right_dropout_without_keys():
    return HeadMended(nnx.Rngs(0))(jnp.ones(3))


class Regularised(eqx.Module):
    dropout: eqx.nn.Dropout

    def __call__(self, x, key=None):
        return self.dropout(x, key=key)  # finds: module-state


def wrong_equinox_dropout():
    """Raises RuntimeError."""
    return Regularised(eqx.nn.Dropout(0.1))(jnp.ones(3))


def right_equinox_dropout():
    return Regularised(eqx.nn.Dropout(0.1))(jnp.ones(3), jax.random.key(0))


class Heads(nnx.Module):
    def __init__(self, tasks, rngs):
        heads = {task: nnx.Linear(3, 1, rngs=rngs) for task in tasks}
        self.heads = heads  # finds: module-state


def wrong_layers_in_dict():
    """Raises ValueError."""
    return Heads(["depth", "edges"], nnx.Rngs(0))


class HeadsMended(nnx.Module):
    def __init__(self, tasks, rngs):
        heads = {task: nnx.Linear(3, 1, rngs=rngs) for task in tasks}
        self.heads = nnx.Dict(heads)


def right_layers_in_dict():
    return HeadsMended(["depth", "edges"], nnx.Rngs(0))


class Stack(nnx.Module):
    def __init__(self, depth, rngs):
        self.blocks = []  # finds: module-state
        for _ in range(depth):
            self.blocks.append(nnx.Linear(3, 3, rngs=rngs))


def wrong_layers_appended():
    """Raises ValueError."""
    return nnx.split(Stack(2, nnx.Rngs(0)))


class StackMended(nnx.Module):
    def __init__(self, depth, rngs):
        self.blocks = nnx.List()
        for _ in range(depth):
            self.blocks.append(nnx.Linear(3, 3, rngs=rngs))


def right_layers_appended():
    return nnx.split(StackMended(2, nnx.Rngs(0)))


class Positions(eqx.Module):
    table: jax.Array = eqx.field(static=True)  # finds: module-state

    def __init__(self, length):
        self.table = jnp.arange(length) / length


def wrong_static_table():
    """Raises UserWarning."""
    return Positions(4)


class PositionsMended(eqx.Module):
    table: jax.Array

    def __init__(self, length):
        self.table = jnp.arange(length) / length


def right_static_table():
    return PositionsMended(4)


def wrong_closed_over_in_scan():
    """Raises TraceContextError."""
    norm, xs = nnx.BatchNorm(3, rngs=nnx.Rngs(0)), jnp.ones((2, 4, 3))

    def body(total, x):
        return total + norm(x).sum(), None  # finds: module-state

    return lax.scan(body, 0.0, xs)


def right_closed_over_in_scan():
    norm, xs = nnx.BatchNorm(3, rngs=nnx.Rngs(0)), jnp.ones((2, 4, 3))
    norm.eval()

    def body(total, x):
        return total + norm(x).sum(), None

    return lax.scan(body, 0.0, xs)


def wrong_closed_over_rngs():
    """Raises TraceContextError."""
    rngs = nnx.Rngs(0)

    @nnx.jit
    def noisy(x):
        return x + jax.random.normal(rngs.noise(), x.shape)  # finds: module-state

    return noisy(jnp.ones(3))


def right_closed_over_rngs():
    rngs = nnx.Rngs(0)

    @nnx.jit
    def noisy(x, rngs):
        return x + jax.random.normal(rngs.noise(), x.shape)

    return noisy(jnp.ones(3), rngs)
