"""The classes that are known without reading source: Python's own, and the commonest arrays'."""

import importlib
import re
import typing
from collections import abc

from substrax._spec.annotations import canonical

# Importing one of these has no effect, so the running Python can be asked about it.
_MODULES = frozenset(
    {"builtins", "typing", "types", "abc", "collections", "collections.abc", "dataclasses", "enum"}
    | {"datetime", "decimal", "fractions", "numbers", "pathlib", "uuid", "random", "array", "re"}
    | {"functools", "itertools", "io", "os", "argparse", "logging", "queue", "threading", "string"}
    | {"ipaddress", "zoneinfo", "contextlib", "math", "heapq", "bisect", "copy"}
)
_INTERFACES = {
    name: getattr(abc, name)
    for name in (
        *("Mapping", "Sequence", "KeysView", "ItemsView", "ValuesView"),
        *("Iterator", "Iterable", "Collection"),
    )
} | {"AbstractSet": abc.Set}

_ARRAY = ("collections.abc.Iterable",)
# By a pattern of public names: a class's own name, where that differs, and those of its bases.
_LIBRARY_CLASSES: dict[str, tuple[str, ...]] = {
    r"(jax|jaxtyping)\.Array|jax\.numpy\.ndarray": ("jax.Array",),
    r"numpy\.(ndarray|typing\.NDArray)": ("numpy.ndarray", *_ARRAY),
    r"(jax\.)?numpy\.dtype": ("numpy.dtype",),
    r"jax(\._src)?\.typing\.DTypeLike": ("jax.typing.DTypeLike",),
    r"jax(\.sharding)?\.(P|PartitionSpec)": ("jax.sharding.PartitionSpec",),
    r"numpy\.((float|u?int|complex)\d+|bool_?|floating|integer|number)": ("", "numpy.generic"),
    r"numpy\.random\.Generator": ("numpy.random._generator.Generator",),
    r"numpy\.random\.RandomState": ("numpy.random.mtrand.RandomState",),
    r"pydantic\.BaseModel": ("pydantic.main.BaseModel",),
    r"flax\.nnx\.(ModelAnd)?Optimizer": ("flax.nnx.Optimizer",),
    r"substrax\.(Checkpointable|Record)|typing\.(Generic|Protocol|TypedDict)": ("",),
    r"typing\.NamedTuple|collections\.namedtuple": ("typing.NamedTuple", "builtins.tuple"),
}


def exports(module: str, name: str) -> bool:
    """Whether `from module import *` binds a name."""
    if module not in _MODULES:
        return False
    found = importlib.import_module(module)
    return name in getattr(found, "__all__", vars(found))


def ancestry(name: str) -> list[str] | None:
    """The names of a class and its bases, `object` aside. None if it is not known as a class."""
    for pattern, (own, *bases) in _LIBRARY_CLASSES.items():
        if re.fullmatch(pattern, name):
            return [own or name, *bases]
    module, _, last = name.rpartition(".")
    found = getattr(importlib.import_module(module), last, None) if module in _MODULES else None
    found = typing.get_origin(found) or found
    if not isinstance(found, type):
        return None
    names = [
        canonical(f"{each.__module__}.{each.__name__}") for each in found.__mro__[:-1] or [object]
    ]
    interfaces = (name for name, each in _INTERFACES.items() if issubclass(found, each))
    return [*names, *(f"collections.abc.{name}" for name in interfaces)]
