"""Exact comparison of pytrees, through snapshots that later changes cannot reach."""

import copy
import dataclasses
import enum
import random
import sys
import types
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

_ARRAY: Any = np.ndarray
_MAPPING: Any = Mapping
_SEQUENCES: Any = (list, tuple, deque)
_SINGLETONS: Any = (type(None), enum.Enum, types.ModuleType, types.BuiltinFunctionType)
_NUMBERS: Any = (bool, int, float, complex)


@dataclass(frozen=True)
class Snapshot:
    kind: str
    """The type, as a message would name it."""
    value: Any = None
    children: "dict[str, Snapshot] | None" = None
    """By the step that leads to each, such as `['loss']` or `.mean`."""

    def __str__(self) -> str:
        if self.children is not None:
            return f"a {self.kind} of {len(self.children)}"
        text = (
            np.array2string(self.value, threshold=8, floatmode="unique")
            if isinstance(self.value, _ARRAY)
            else repr(self.value)
        )
        return f"{' '.join(text.split())[:120]} ({self.kind})"


@dataclass(frozen=True)
class Difference:
    path: str
    expected: Snapshot | None
    found: Snapshot | None

    def __str__(self) -> str:
        return (
            f"at {self.path}: expected {self.expected or 'nothing'}, got {self.found or 'nothing'}"
        )


def _parts(value: Any) -> dict[str, Any] | None:
    if isinstance(value, _MAPPING):
        return {f"[{key!r}]": item for key, item in value.items()}
    if isinstance(value, _SEQUENCES):
        return {f"[{index}]": item for index, item in enumerate(value)}
    if dataclasses.is_dataclass(value.__class__) and not hasattr(value, "__array__"):
        return {
            f".{each.name}": getattr(value, each.name, None) for each in dataclasses.fields(value)
        }
    if isinstance(value, np.random.Generator):
        return {".bit_generator.state": value.bit_generator.state}
    if isinstance(value, random.Random):
        return {".getstate()": value.getstate()}
    jax = sys.modules.get("jax")
    if jax is not None:

        def is_child(node: object) -> bool:
            return node is not value

        children = jax.tree_util.tree_leaves_with_path(value, is_leaf=is_child)
        if children and children[0][0]:
            return {jax.tree_util.keystr(path): child for path, child in children}
    return None


def _array(value: Any) -> Snapshot:
    jax = sys.modules.get("jax")
    if (
        jax is not None
        and isinstance(value, jax.Array)
        and jax.dtypes.issubdtype(value.dtype, jax.dtypes.prng_key)
    ):
        return Snapshot(f"{value.dtype}{list(value.shape)}", np.array(jax.random.key_data(value)))
    array = np.asarray(value)
    kind = f"{array.dtype}{list(array.shape)}"
    if np.ma.isMaskedArray(value):
        return Snapshot(
            f"masked {kind}",
            children={".mask": _array(np.ma.getmaskarray(value)), ".data": _array(value.filled())},
        )
    if array.dtype.hasobject:
        return Snapshot(kind, children={".tolist()": snapshot(array.tolist())})
    return Snapshot(kind, array.copy())


def snapshot(value: Any, inside: tuple[int, ...] = ()) -> Snapshot:
    kind = "dict" if isinstance(value, _MAPPING) else value.__class__.__name__
    if id(value) in inside:
        return Snapshot(kind)
    # A class such as `np.float32` has all the attributes of an array.
    if isinstance(value, type):
        return Snapshot(kind, value)
    parts = _parts(value)
    if (
        parts is None
        and hasattr(value, "shape")
        and hasattr(value, "dtype")
        and hasattr(value, "__array__")
    ):
        return _array(value)
    if parts is not None:
        return Snapshot(
            kind,
            children={step: snapshot(part, (*inside, id(value))) for step, part in parts.items()},
        )
    if isinstance(value, _SINGLETONS):
        return Snapshot(kind, value)
    # Without `==` of its own, an object equals no copy. Its attributes are the best we have.
    if getattr(value.__class__, "__eq__", None) is object.__eq__:
        attributes = getattr(value, "__dict__", {}).items()
        return Snapshot(
            kind,
            children={
                f".{name}": snapshot(part, (*inside, id(value))) for name, part in attributes
            },
        )
    return Snapshot(kind, copy.deepcopy(value))


def _unequal_items(expected: Any, found: Any) -> Any:
    if expected.dtype.names:
        return np.any(
            [
                _unequal_items(expected[n], found[n]).reshape(*expected.shape, -1).any(-1)
                for n in expected.dtype.names
            ],
            axis=0,
        )
    return (expected != found) & ~((expected != expected) & (found != found))


def _leaf_differences(expected: Snapshot, found: Snapshot, path: str) -> Iterator[Difference]:
    left, right = expected.value, found.value
    arrays = [each for each in (left, right) if isinstance(each, _ARRAY)]
    if len(arrays) == 2 and expected.kind == found.kind:
        unequal = np.argwhere(_unequal_items(left, right))
        if len(unequal):
            index = tuple(unequal[0].tolist())
            step = f"[{', '.join(map(str, index))}]" if index else ""
            yield Difference(
                path + step,
                Snapshot(expected.kind, np.asarray(left[index])),
                Snapshot(found.kind, np.asarray(right[index])),
            )
        return
    # A store may give back a NumPy scalar as the Python number that it equals.
    if len(arrays) == 1 and np.ndim(arrays[0]) == 0:
        left, right = (each.item() if hasattr(each, "item") else each for each in (left, right))
    elif arrays:
        yield Difference(path, expected, found)
        return
    other_number = (
        isinstance(left, _NUMBERS)
        and type(left) in _NUMBERS
        and type(right) in _NUMBERS
        and type(left) is not type(right)
    )
    if other_number or not (left == right or (left != left and right != right)):
        yield Difference(path, expected, found)


def differences(expected: Snapshot, found: Snapshot, path: str) -> Iterator[Difference]:
    if expected.children is None and found.children is None:
        yield from _leaf_differences(expected, found, path)
    elif expected.children is None or found.children is None or expected.kind != found.kind:
        yield Difference(path, expected, found)
    else:
        for step in expected.children | found.children:
            left, right = expected.children.get(step), found.children.get(step)
            if left is None or right is None:
                yield Difference(path + step, left, right)
            else:
                yield from differences(left, right, path + step)


def first_difference(expected: Snapshot, found: Snapshot, path: str) -> Difference | None:
    return next(differences(expected, found, path), None)
