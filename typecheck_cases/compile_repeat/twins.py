"""Mistakes, each followed by its mended twin. Each returns a note of every trace that jax made."""

from functools import partial

import equinox as eqx
import jax
import jax.numpy as jnp
from flax import nnx, struct


def make_loss(traces):
    def loss(w, batch):
        traces.append("loss")
        return jnp.sum(w * batch)

    return loss


def wrong_closure():
    """Retraces: each turn has a lambda of its own."""
    traces, w = [], jnp.ones(2)
    loss = make_loss(traces)
    for batch in jnp.ones((3, 2)):
        w = w - jax.jit(lambda w: loss(w, batch))(w)  # finds: compile-repeat
    return traces


def right_closure():
    traces, w = [], jnp.ones(2)
    loss = make_loss(traces)
    for batch in jnp.ones((3, 2)):
        w = w - jax.jit(loss)(w, batch)
    return traces


def wrong_gradient(steps=3):
    """Retraces: grad makes a new function."""
    traces, w = [], jnp.ones(2)
    loss = make_loss(traces)
    for _ in range(steps):
        w = w - jax.jit(jax.grad(loss))(w, w)  # finds: compile-repeat
    return traces


def right_gradient(steps=3):
    traces, w = [], jnp.ones(2)
    gradient = jax.jit(jax.grad(make_loss(traces)))
    for _ in range(steps):
        w = w - gradient(w, w)
    return traces


def wrong_partial():
    """Retraces: two partial calls are never equal."""
    traces, w, step = [], jnp.ones(2), 0
    loss = make_loss(traces)
    while step < 3:
        w = w - jax.jit(partial(loss, w))(w)  # finds: compile-repeat
        step += 1
    return traces


def right_partial():
    traces, w, step = [], jnp.ones(2), 0
    loss = make_loss(traces)
    while step < 3:
        w = w - partial(jax.jit(loss), w)(w)
        step += 1
    return traces


class Scorer:
    def __init__(self):
        self.traces = []

    def score(self, x):
        self.traces.append("score")
        return x.sum()

    def anew(self, x):
        @jax.jit  # finds: compile-repeat
        def inner(x):
            return self.score(x)

        return inner(x)


def wrong_method():
    """Retraces: each call defines the function again."""
    scorer, x = Scorer(), jnp.ones(2)
    scorer.anew(x)
    scorer.anew(x + 1)
    scorer.anew(x + 2)
    return scorer.traces


def right_method():
    scorer, x = Scorer(), jnp.ones(2)
    score = jax.jit(scorer.score)
    score(x)
    score(x + 1)
    score(x + 2)
    return scorer.traces


def wrong_bound_method():
    """Retraces: each reading of a method makes a new object."""
    scorer = Scorer()
    for _ in range(3):
        jax.jit(scorer.score)(jnp.ones(2))  # finds: compile-repeat
    return scorer.traces


def right_bound_method():
    scorer = Scorer()
    score = scorer.score
    for _ in range(3):
        jax.jit(score)(jnp.ones(2))
    return scorer.traces


def wrong_nnx_jit():
    """Retraces: nnx.jit wraps even a named function anew."""
    traces = []
    loss = make_loss(traces)
    for _ in range(3):
        nnx.jit(loss)(jnp.ones(2), 2.0)  # finds: compile-repeat
    return traces


def right_nnx_jit():
    traces = []
    loss = nnx.jit(make_loss(traces))
    for _ in range(3):
        loss(jnp.ones(2), 2.0)
    return traces


def wrong_static_float():
    """Retraces: the rate decays."""
    traces, w, rate = [], jnp.ones(2), 0.1

    @partial(jax.jit, static_argnums=1)
    def shrink(w, rate):
        traces.append("shrink")
        return w - rate * w

    for _ in range(13):
        w = shrink(w, rate)  # finds: compile-repeat
        rate *= 0.9
    return traces


def right_static_float():
    traces, w, rate = [], jnp.ones(2), 0.1

    @jax.jit
    def shrink(w, rate):
        traces.append("shrink")
        return w - rate * w

    for _ in range(13):
        w = shrink(w, rate)
        rate *= 0.9
    return traces


def wrong_filtered_count():
    """Retraces: to filter_jit, a Python number is static."""
    traces, w = [], jnp.ones(2)

    @eqx.filter_jit
    def average(w, count):
        traces.append("average")
        return w / (count + 1)

    for count in range(5):
        w = average(w, count)  # finds: compile-repeat
    return traces


def right_filtered_count():
    traces, w = [], jnp.ones(2)

    @eqx.filter_jit
    def average(w, count):
        traces.append("average")
        return w / (count + 1)

    for count in range(5):
        w = average(w, jnp.asarray(count))
    return traces


def wrong_growing(steps=3):
    """Retraces: the sequence is one longer in each turn."""
    traces, tokens = [], jnp.ones(4)
    predict = jax.jit(make_loss(traces))
    for _ in range(steps):
        token = predict(tokens, 2.0)  # finds: compile-repeat
        tokens = jnp.concatenate([tokens, token[None]])
    return traces


def right_growing(steps=3):
    traces, tokens = [], jnp.ones(4)
    predict = jax.jit(make_loss(traces))
    for _ in range(steps):
        token = predict(tokens, 2.0)
        tokens = jnp.concatenate([tokens[1:], token[None]])
    return traces


def wrong_prefix(length=4):
    """Retraces: each prefix has its own length."""
    traces, tokens = [], jnp.ones(8)
    predict = jax.jit(make_loss(traces))
    for end in range(1, length):
        predict(tokens[:end], 2.0)  # finds: compile-repeat
    return traces


def right_prefix(length=4):
    traces, tokens = [], jnp.ones(8)
    predict = jax.jit(make_loss(traces))
    for end in range(1, length):
        predict(tokens[end : end + 2], 2.0)
    return traces


class Counted(struct.PyTreeNode):
    w: jax.Array
    count: int = struct.field(pytree_node=False)


class Traced(struct.PyTreeNode):
    w: jax.Array
    count: int


def wrong_static_field(steps=3):
    """Retraces: the count is part of the state's structure."""
    traces, state = [], Counted(jnp.ones(2), 0)

    @jax.jit
    def step(state):
        traces.append("step")
        return state.replace(count=state.count + 1)

    for _ in range(steps):
        state = step(state)  # finds: compile-repeat
    return traces


def right_static_field(steps=3):
    traces, state = [], Traced(jnp.ones(2), 0)

    @jax.jit
    def step(state):
        traces.append("step")
        return state.replace(count=state.count + 1)

    for _ in range(steps):
        state = step(state)
    return traces


def make_sum(traces):
    @jax.jit
    def add(total, x):
        traces.append("add")
        return total + x.sum()

    return add


def wrong_weak_start():
    """Retraces: the total is a Python float only at first."""
    traces, total = [], 0.0
    add = make_sum(traces)
    for _ in range(20):
        total = add(total, jnp.ones(2))  # finds: compile-repeat
    return traces


def right_weak_start():
    traces, total = [], jnp.zeros(())
    add = make_sum(traces)
    for _ in range(20):
        total = add(total, jnp.ones(2))
    return traces
