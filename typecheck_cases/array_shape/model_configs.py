"""Mistakes in NNX models that are built from a config, in stacks and in pieces."""

import dataclasses
import enum
import operator
import types
import typing

import jax
import jax.numpy as jnp
from flax import nnx
from ml_collections import ConfigDict

KNOWN = {}


def known_as(name):
    def note(cls):
        KNOWN[name] = cls
        return cls

    return note


class Mixing(enum.Enum):
    ADD = enum.auto()
    JOIN = enum.auto()


@dataclasses.dataclass(frozen=True)
class Config:
    width: int = 12
    ratio: float = 4.0
    mixing: Mixing = Mixing.JOIN

    @property
    def inner(self):
        return int(self.width * self.ratio)


@known_as("right")
class RightMixer(nnx.Module):
    def __init__(self, config: Config, rngs):
        self.config = config
        self.up = nnx.Linear(config.width, config.inner, rngs=rngs)
        joined = 2 if config.mixing is Mixing.JOIN else 1
        self.down = nnx.Linear(joined * config.inner, config.width, rngs=rngs)

    def __call__(self, x):
        h = self.up(x)
        h = jnp.concatenate([h, -h], axis=-1) if self.config.mixing == Mixing.JOIN else h + h
        return self.down(h)


def right_mixer():
    return [RightMixer(Config(mixing=each), nnx.Rngs(0))(jnp.ones((2, 12))) for each in (Mixing.ADD, Mixing.JOIN)]


@known_as("wrong")
class WrongMixer(nnx.Module):
    def __init__(self, config: Config, rngs):
        self.config = config
        self.up = nnx.Linear(config.width, config.inner, rngs=rngs)
        self.down = nnx.Linear(config.inner, config.width, rngs=rngs)

    def __call__(self, x):
        h = self.up(x)
        h = jnp.concatenate([h, -h], axis=-1) if self.config.mixing == Mixing.JOIN else h + h
        return self.down(h)  # finds: array-shape


def wrong_mixer():
    return WrongMixer(Config(), nnx.Rngs(0))(jnp.ones((2, 12)))


@dataclasses.dataclass(frozen=True)
class Preset:
    width: int
    vocabulary: int

    @classmethod
    def small(cls):
        return cls(8, 50)

    @classmethod
    def large(cls):
        return cls(32, 100)


class WrongHead(nnx.Module):
    def __init__(self, preset: Preset, rngs):
        self.embed = nnx.Embed(preset.vocabulary, preset.width, rngs=rngs)
        self.table = nnx.Param(jnp.ones((preset.vocabulary, preset.width)))

    def __call__(self, tokens):
        return self.embed(tokens) @ self.table[...]  # finds: array-shape


def wrong_preset():
    return WrongHead(Preset.small(), nnx.Rngs(0))(jnp.ones((2, 3), int))


class Stack(nnx.Module):
    def __init__(self, width, wider, rngs):
        @nnx.split_rngs(splits=3)
        @nnx.vmap(in_axes=(0,), out_axes=0)
        def make(rngs):
            return nnx.Linear(width, wider, rngs=rngs)

        self.layers = make(rngs)

    def __call__(self, x):
        @nnx.scan(in_axes=(nnx.Carry, 0), out_axes=nnx.Carry)
        def forward(x, layer):
            return nnx.relu(layer(x))

        return forward(x, self.layers)


def right_stack():
    return Stack(4, 4, nnx.Rngs(0))(jnp.ones((2, 4)))


def wrong_stack():
    return Stack(4, 6, nnx.Rngs(0))(jnp.ones((2, 4)))  # finds: array-shape


def right_scan_over_a_split_stack():
    graph, state = nnx.split(Stack(4, 4, nnx.Rngs(0)).layers)
    return jax.lax.scan(lambda x, one: (nnx.merge(graph, one)(x), None), jnp.ones(4), state)


@jax.jit
def predict(graph, state, x):
    return nnx.merge(graph, state)["head"](x)


def heads():
    return nnx.split(nnx.Dict(head=nnx.Linear(3, 2, rngs=nnx.Rngs(0))))


def right_merged():
    return predict(*heads(), jnp.ones((5, 3)))


def wrong_merged():
    return predict(*heads(), jnp.ones((3, 5)))  # finds: array-shape


def into_heads(x, heads):
    assert x.shape[-1] % heads == 0
    return x.reshape(*x.shape[:-1], heads, -1)


def right_assertion():
    return into_heads(jnp.ones((2, 12)), 4)


def wrong_assertion():
    return into_heads(jnp.ones((2, 10)), 4)  # finds: array-shape


def wrong_leading_axes(x=jnp.ones((2, 3))):
    wide = nnx.Linear(3, 12, rngs=nnx.Rngs(0))(x)
    return wide.reshape(*wide.shape[:-1], 5, 2)  # finds: array-shape


class Shrinking(nnx.Module):
    def __init__(self, side, features, rngs):
        self.steps = nnx.List([])
        while side > 2:
            self.steps.append(nnx.Conv(1, 1, (2, 2), 2, rngs=rngs))
            side //= 2
        self.head = nnx.Linear(features, 1, rngs=rngs)

    def __call__(self, x):
        for step in self.steps:
            x = step(x)
        return self.head(x.reshape(len(x), -1))


def right_depth_from_a_while_loop():
    return Shrinking(16, 4, nnx.Rngs(0))(jnp.ones((3, 16, 16, 1)))


def wrong_depth_from_a_while_loop():
    return Shrinking(16, 16, nnx.Rngs(0))(jnp.ones((3, 16, 16, 1)))  # finds: array-shape


def get_config():
    config = ConfigDict({"width": 8})
    config.head = ConfigDict()
    config.head.classes = 4
    return config


def classified(config, width):
    return nnx.Linear(config.width, config.head.classes, rngs=nnx.Rngs(0))(jnp.ones((2, width)))


def right_config_dict():
    return classified(get_config(), 8) + jnp.ones(4)


def wrong_config_dict():
    return classified(get_config(), 4)  # finds: array-shape


def right_config_dict_that_is_changed():
    updated, by_key, by_name, inner = (get_config() for _ in range(4))
    updated.update({"width": 3})
    by_key["width"] = 3
    by_name.update_from_flattened_dict({"width": 3})
    inner["head"].classes = 5
    return [classified(each, 3) for each in (updated, by_key, by_name)], classified(inner, 8) + jnp.ones(5)


def right_namespace():
    config = types.SimpleNamespace(width=8, head=types.SimpleNamespace(classes=4))
    vars(config)["width"] = 3
    return classified(config, 3)


def wrong_namespace():
    config = types.SimpleNamespace(width=8, head=types.SimpleNamespace(classes=4))
    return classified(config, 3)  # finds: array-shape


@dataclasses.dataclass(frozen=True)
class EvenConfig(Config):
    ratio: float = 1.0


Settings = typing.TypeVar("Settings", bound=Config)
unseen = operator.itemgetter(0)


class WrongBounded[T: Config](nnx.Module):
    def __init__(self, config: T, rngs):
        self.up = nnx.Linear(config.width, config.inner, rngs=rngs)

    def __call__(self, x):
        return x + self.up(x)  # finds: array-shape


def wrong_config_by_a_type_parameter():
    return unseen([WrongBounded])(Config(), nnx.Rngs(0))(jnp.ones((2, 12)))


class WrongBoundedByName(nnx.Module, typing.Generic[Settings]):
    def __init__(self, config: Settings, rngs):
        self.up = nnx.Linear(config.width, config.inner, rngs=rngs)

    def __call__(self, x):
        return x + self.up(x)  # finds: array-shape


def wrong_config_by_a_type_variable():
    return unseen([WrongBoundedByName])(Config(), nnx.Rngs(0))(jnp.ones((2, 12)))


class Widening[T: Config](nnx.Module):
    def __init__(self, config: T, rngs):
        self.up = nnx.Linear(config.width, config.inner, rngs=rngs)


class RightBounded(Widening[EvenConfig]):
    def __call__(self, x):
        return x + self.up(x)


def right_config_by_a_type_parameter():
    return RightBounded(EvenConfig(), nnx.Rngs(0))(jnp.ones((2, 12)))


def right_config_by_a_type_variable():
    def width_of(config: Settings):
        return config.inner

    return jnp.ones(width_of(EvenConfig())) + jnp.ones(12)
