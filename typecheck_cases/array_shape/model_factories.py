"""Models with no caller, whose sizes come from defaults, a factory or a partial call.

The wrong ones are called through `unseen`, so that only the model's own text shows the mistake.
"""

import functools
import operator
from itertools import pairwise

import equinox as eqx
import jax
import jax.numpy as jnp
from flax import linen as nn
from flax import nnx

unseen = operator.itemgetter(0)
KEY = jax.random.key(0)


class Stages(nnx.Module):
    def __init__(self, widths, classes=10, *, rngs):
        self.stages = nnx.List([nnx.Linear(a, b, rngs=rngs) for a, b in pairwise(widths)])
        self.head = nnx.Linear(widths[-1], classes, rngs=rngs)

    def __call__(self, x):
        for stage in self.stages:
            x = stage(x)
        return self.head(x)


class WrongStages(nnx.Module):
    def __init__(self, widths, classes=10, *, rngs):
        self.stages = nnx.List([nnx.Linear(a, b, rngs=rngs) for a, b in pairwise(widths)])
        self.head = nnx.Linear(widths[0], classes, rngs=rngs)

    def __call__(self, x):
        for stage in self.stages:
            x = stage(x)
        return self.head(x)  # finds: array-shape


def small_stages(rngs, **options):
    return Stages([4, 8, 16], rngs=rngs, **options)


def small_wrong_stages(rngs, weights=None, **options):
    model = WrongStages([4, 8, 16], rngs=rngs, **options)
    return weights.restored(model) if weights else model


def large_wrong_stages(rngs):
    return WrongStages([8, 16, 32], rngs=rngs)


def right_factory():
    return unseen([small_stages])(nnx.Rngs(0))(jnp.ones((2, 4)))


def wrong_factory():
    return unseen([small_wrong_stages])(nnx.Rngs(0))(jnp.ones((2, 4)))


class Tower(nn.Module):
    widths: tuple[int, ...]
    classes: int

    @nn.compact
    def __call__(self, x):
        x = nn.Dense(self.widths[0])(x)
        for width in self.widths[1:]:
            x = x + nn.Dense(width)(x)  # finds: array-shape
        return nn.Dense(self.classes)(x)


class ProjectedTower(nn.Module):
    widths: tuple[int, ...]
    classes: int

    @nn.compact
    def __call__(self, x):
        for width in self.widths:
            skip = x if x.shape[-1] == width else nn.Dense(width)(x)
            x = skip + nn.Dense(width)(x)
        return nn.Dense(self.classes)(x)


WideningTower = functools.partial(Tower, widths=(8, 16))
WideningProjectedTower = functools.partial(ProjectedTower, widths=(8, 16))


def right_partial():
    return unseen([WideningProjectedTower])(classes=2).init(KEY, jnp.ones((2, 4)))


def wrong_partial():
    return unseen([WideningTower])(classes=2).init(KEY, jnp.ones((2, 4)))


class Coder(eqx.Module):
    encoder: eqx.nn.Linear
    decoder: eqx.nn.Linear

    def __init__(self, key, features=12, latents=4):
        first, second = jax.random.split(key)
        self.encoder = eqx.nn.Linear(features, 2 * latents, key=first)
        self.decoder = eqx.nn.Linear(latents, features, key=second)

    def encode(self, x):
        return jnp.split(self.encoder(x), 2)

    def reconstruct(self, x):
        mean, _ = self.encode(x)
        return self.decoder(mean)

    def as_image(self, z):
        return self.decoder(z).reshape(4, 4)  # finds: array-shape


def right_other_method():
    return unseen([Coder])(KEY).reconstruct(jnp.ones(12))


def wrong_other_method():
    return unseen([Coder])(KEY).as_image(jnp.ones(4))


class Gated(nnx.Module):
    """`halves` is wrong for the defaults, with which it is never called."""

    def __init__(self, rngs, width=5, is_gated=False):
        self.up, self.is_gated = nnx.Linear(3, width, rngs=rngs), is_gated

    def halves(self, x):
        return operator.mul(*jnp.split(self.up(x), 2, axis=-1))

    def __call__(self, x):
        return self.halves(x) if self.is_gated else self.up(x)


def right_method_for_other_settings():
    x = jnp.ones((2, 3))
    return Gated(nnx.Rngs(0))(x), Gated(nnx.Rngs(0), 6, True)(x)


class Timed(nnx.Module):
    """Nothing says how many axes `t` has."""

    def __init__(self, rngs, width=8):
        self.width, self.mix = width, nnx.Linear(width, width, rngs=rngs)

    def waves(self, t):
        return t[:, None] * jnp.arange(self.width // 2)[None, :]

    def beside(self, t):
        return self.mix(jnp.concatenate([self.waves(t), -self.waves(t)], axis=1))

    def below(self, t):
        return self.mix(jnp.concatenate([self.waves(t), -self.waves(t)]))  # finds: array-shape


def right_axis_of_an_unknown_rank():
    return unseen([Timed])(nnx.Rngs(0)).beside(jnp.ones(2))


def wrong_axis_of_an_unknown_rank():
    return unseen([Timed])(nnx.Rngs(0)).below(jnp.ones(2))


class Patches(nnx.Module):
    def __init__(self, rngs, width=6):
        self.up, self.place = nnx.Linear(3, width, rngs=rngs), jnp.zeros((1, 4, width))

    def grid(self, x):
        h = self.up(x) + self.place
        return h.reshape(h.shape[0], 2, 2, 6)

    def short_grid(self, x):
        return (self.up(x) + self.place).reshape(5, 2, 2)  # finds: array-shape


def right_count_of_an_unknown_rank():
    return unseen([Patches])(nnx.Rngs(0)).grid(jnp.ones((5, 4, 3)))


def wrong_count_of_an_unknown_rank():
    return unseen([Patches])(nnx.Rngs(0)).short_grid(jnp.ones((5, 4, 3)))


def right_window_options(x=jnp.ones((1, 8, 8, 3))):
    conv = nnx.Conv(3, 4, (3, 3), strides=2, padding=[1, (0, 2)], rngs=nnx.Rngs(0))
    return nn.max_pool(conv(x), (2, 2), strides=(2, 2))


def wrong_padding_for_other_axes(x=jnp.ones((1, 8, 3))):
    return nnx.Conv(3, 4, (3,), padding=(1, 1), rngs=nnx.Rngs(0))(x)  # finds: array-shape


def wrong_strides_for_other_axes(x=jnp.ones((1, 8, 8, 3))):
    return nn.max_pool(x, (2, 2), strides=(1, 2, 2, 1))  # finds: array-shape


class Excited(nn.Module):
    width: int = 8

    @nn.compact
    def __call__(self, x, is_narrow):
        x = nn.Conv(self.width, (3, 3))(x)
        if is_narrow:
            return x * nn.Dense(self.width // 4)(x.mean((1, 2)))[:, None, None, :]  # finds: array-shape
        return x * nn.Dense(self.width)(x.mean((1, 2)))[:, None, None, :]


def right_last_axis_through_an_index():
    return unseen([Excited])().init(KEY, jnp.ones((2, 4, 4, 3)), False)


def wrong_last_axis_through_an_index():
    return unseen([Excited])().init(KEY, jnp.ones((2, 4, 4, 3)), True)


class Flattening(nnx.Module):
    def __init__(self, rngs):
        self.conv = nnx.Conv(1, 16, (3, 3), rngs=rngs)
        self.head, self.odd_head = nnx.Linear(784, 2, rngs=rngs), nnx.Linear(780, 2, rngs=rngs)

    def flat(self, x):
        batch, height, width, channels = (x := self.conv(x)).shape
        return x.reshape(batch, height * width * channels)

    def scores(self, x):
        return self.head(self.flat(x))

    def odd_scores(self, x):
        return self.odd_head(self.flat(x))  # finds: array-shape


def right_multiple_of_the_channels():
    return unseen([Flattening])(nnx.Rngs(0)).scores(jnp.ones((2, 7, 7, 1)))


def wrong_multiple_of_the_channels():
    return unseen([Flattening])(nnx.Rngs(0)).odd_scores(jnp.ones((2, 7, 7, 1)))


def in_heads(x, dim: int, heads: int):
    wide = nnx.Linear(dim, 3 * dim, rngs=nnx.Rngs(0))(x)
    batch, length, _ = wide.shape
    return wide.reshape(batch, length, 3, heads, dim // heads)


def in_too_few_heads(x, dim: int, heads: int):
    wide = nnx.Linear(dim, 3 * dim, rngs=nnx.Rngs(0))(x)
    batch, length, _ = wide.shape
    return wide.reshape(batch, length, 2, heads, dim // heads)  # finds: array-shape


def right_heads_for_any_settings():
    return unseen([in_heads])(jnp.ones((2, 5, 8)), 8, 4)


def wrong_heads_for_any_settings():
    return unseen([in_too_few_heads])(jnp.ones((2, 5, 8)), 8, 4)


def right_ratio_that_is_no_count(ratio=0.75):
    return jnp.ones(int(16 * unseen([ratio]))) + jnp.ones(12)
