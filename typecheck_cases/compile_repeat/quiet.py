"""Programs that compile once, or once for each thing that needs it."""

import functools
from functools import partial

import equinox as eqx
import jax
import jax.numpy as jnp


def quiet_cached_maker():
    @functools.cache
    def make(power):
        return jax.jit(lambda x: x**power)

    x = jnp.ones(2)
    for _ in range(4):
        x = make(2)(x)


class Lazy:
    def __init__(self):
        self.compiled = None

    @functools.cached_property
    def doubled(self):
        return jax.jit(lambda x: 2 * x)

    def halved(self, x):
        if self.compiled is None:
            self.compiled = jax.jit(lambda x: x / 2)
        return self.compiled(x)


def quiet_made_at_first_use(steps=4):
    lazy, x = Lazy(), jnp.ones(2)
    for _ in range(steps):
        x = lazy.halved(lazy.doubled(x))


def quiet_made_in_the_first_turn(steps=4):
    x = jnp.ones(2)
    for step in range(steps):
        if step == 0:
            x = jax.jit(lambda x: x + 1)(x)


def quiet_renewed_now_and_then(steps=4):
    x = jnp.ones(2)
    for step in range(steps):
        if step % 1000 == 0:
            advance = jax.jit(lambda x: x + 1)
        x = advance(x)


@jax.jit
def unrolled(x):
    for _ in range(4):
        x = jax.jit(lambda x: x + 1)(x)
    return x


def quiet_under_jit():
    unrolled(jnp.ones(2))


def quiet_sizes_that_need_it():
    for size in range(1, 4):
        jax.jit(lambda: jnp.ones(size))()


@partial(jax.jit, static_argnums=1)
def padded(x, width):
    return jnp.zeros(2 * width) + x


def quiet_static_size():
    for width in range(5):
        padded(1.0, width)


@partial(jax.jit, static_argnums=1)
def scaled(x, factor):
    return x * factor


def quiet_static_that_seldom_changes(steps=4):
    x = jnp.ones(2)
    for step in range(steps):
        x = scaled(x, 0.1 ** (step // 1000))


def quiet_count_that_stays_weak():
    advance, time = jax.jit(lambda time, step: time + step), 0.0
    for _ in range(20):
        time = advance(time, 0.5)


def total(x):
    return x.sum()


def quiet_equal_wrappers():
    x = jnp.ones(2)
    for _ in range(3):
        x = eqx.filter_jit(eqx.filter_grad(total))(x)


DATASETS = ({"x": jnp.ones(2)}, {"x": jnp.ones(3)})


def evaluate(x):
    return jax.jit(lambda x: x.sum())(x)


def quiet_over_keywords(datasets=DATASETS):
    for options in datasets:
        evaluate(**options)
