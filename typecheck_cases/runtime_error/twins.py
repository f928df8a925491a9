"""Statements that are sure to raise, each beside one that runs."""

from dataclasses import dataclass, replace
from functools import partial

import jax
import jax.numpy as jnp


@dataclass
class Config:
    width: int
    heads: int = 4


def scale(x, factor, *, shift=0.0):
    return x * factor + shift


def pair(x):
    return x, x


def check_heads(config):
    if config.width % config.heads:
        raise ValueError("the heads must divide the width")  # finds: runtime-error


def activation(name):
    if name == "relu":
        return jax.nn.relu
    if name == "gelu":
        return jax.nn.gelu
    raise ValueError(name)  # finds: runtime-error


def needs_a_path(path):
    assert path is not None


def abstract():
    raise NotImplementedError


def calls(x, options):
    scale(x, 2.0, shift=1.0)
    scale(x, **options)
    scale(x)  # finds: runtime-error
    scale(x, 2.0, 1.0)  # finds: runtime-error
    scale(x, 2.0, factor=1.0)  # finds: runtime-error
    partial(scale, shift=1.0)(x, 2.0)
    partial(scale, shfit=1.0)(x, 2.0)  # finds: runtime-error
    jax.vmap(scale)(x, x)
    jax.vmap(scale)(x)  # finds: runtime-error


def records():
    config = Config(width=8)
    print(config.width, replace(config, heads=2))
    print(config.widht)  # finds: runtime-error
    Config(heads=2)  # finds: runtime-error
    return replace(config, head=2)  # finds: runtime-error


def unpackings(x):
    a, b = pair(x)
    a, *rest = pair(x)
    a, b, c = pair(x)  # finds: runtime-error
    return a, b, c, rest


def keys(x, flag):
    batch = {"image": x}
    if flag:
        print(batch.get("label"))
    return batch["image"], batch["label"]  # finds: runtime-error


def keys_that_may_be_there(x, fill):
    batch = {"image": x}
    fill(batch)
    return batch["label"]


def remainders():
    every, never = 5, 0
    return 10 % every, 10 % never  # finds: runtime-error


def guards():
    check_heads(Config(width=8))
    check_heads(Config(width=10))


def names():
    return activation("relu"), activation("gleu")


def caught():
    try:
        scale(jnp.ones(3))
    except TypeError:
        print({"a": 1}["b"])


def left_to_be_given():
    needs_a_path(None)
    abstract()


def bases_that_are_not_known(base):
    class Layer(base):
        def __init__(self, width):
            self.width = width

    return Layer(3, name="its metaclass may take this")


@partial(jax.jit, static_argnames="scales")
def compiled_with_required_names(x, *, shift, scales):
    return x + shift if scales else x


def calls_by_name(x):
    compiled_with_required_names(x, shift=1.0, scales=True)
    compiled_with_required_names(x, scales=True)  # finds: runtime-error
