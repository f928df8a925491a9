"""The base of arrays that stay in their file, and NumPy's indexing over what files can read."""

import math
import operator
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

type Selection = tuple[Any, ...]
"""For each axis a slice that goes forward. One may instead be an array of rising indices."""

_METHODS = frozenset(
    "all any argmax argmin astype clip flatten max mean min prod ravel reshape "  # noqa: SIM905
    "round squeeze std sum tobytes tolist transpose var".split()
)


def _is_axis(part: Any) -> bool:
    return not (part is None or part is Ellipsis or isinstance(part, bool))


def _expanded(key: Any, shape: tuple[int, ...]) -> list[Any]:
    """The key with masks as indices. Raises what NumPy would, without reading anything."""
    parts: list[Any] = []
    given: Any = key if key.__class__ is tuple else (key,)
    for part in given:
        if not _is_axis(part) or isinstance(part, slice | int):
            parts.append(part)
            continue
        array: Any = np.asarray(part)
        if array.dtype != bool:
            parts.append(array if array.size else array.astype(np.intp))
        else:
            parts += array.nonzero() if array.ndim else [bool(array)]
    # Items of no size take no memory, however many the key selects.
    np.empty(shape, np.dtype([]))[key]
    return parts


def indexed(key: Any, shape: tuple[int, ...], read: Callable[[Selection], Any]) -> Any:
    """Read the least that holds the result, and leave the rest of the work to NumPy."""
    parts = _expanded(key, shape)
    selection: list[Any] = []
    rest: list[Any] = []
    for part in parts:
        if part is Ellipsis:
            selection += [slice(None)] * (len(shape) - sum(map(_is_axis, parts)))
        elif _is_axis(part):
            listed = any(isinstance(each, np.ndarray) for each in selection)
            outer, part = _split(part, shape[len(selection)], may_list=not listed)
            selection.append(outer)
        rest.append(part)
    selection += [slice(None)] * (len(shape) - len(selection))
    return np.asarray(read(tuple(selection)))[tuple(rest)]


def _split(part: Any, size: int, *, may_list: bool) -> tuple[Any, Any]:
    """What to read along one axis, and the index into what was read."""
    if isinstance(part, slice):
        chosen = range(size)[part]
        rising = chosen if chosen.step > 0 else chosen[::-1]
        outer = slice(rising[0], rising[-1] + 1, rising.step) if rising else slice(0, 0)
        return outer, slice(None, None, 1 if chosen.step > 0 else -1)
    if np.ndim(part) == 0:
        index = operator.index(part) % size
        return slice(index, index + 1), 0
    if not part.size:
        return slice(0, 0), part
    indices = part.astype(np.intp) % size
    if may_list:
        unique, inverse = np.unique(indices, return_inverse=True)
        return unique, inverse.reshape(indices.shape)
    return slice(int(indices.min()), int(indices.max()) + 1), indices - indices.min()


class Proxy(NDArrayOperatorsMixin):
    """Holds no open file, so it pickles, and there is nothing to close."""

    shape: tuple[int, ...]
    dtype: np.dtype[Any]

    def _read(self, selection: Selection) -> Any:
        raise NotImplementedError

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("len() of unsized object")
        return self.shape[0]

    def __getitem__(self, key: Any) -> Any:
        return self[...][key] if isinstance(key, str) else indexed(key, self.shape, self._read)

    def __iter__(self) -> Iterator[Any]:
        return (self[index] for index in range(len(self)))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray[Any, Any]:
        return np.asarray(self[...], dtype)

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        if any(isinstance(each, Proxy) for each in options.get("out", ())):
            raise TypeError(f"A {type(self).__name__} is read-only")
        arrays = [np.asarray(each) if isinstance(each, Proxy) else each for each in inputs]
        return getattr(ufunc, method)(*arrays, **options)

    def __getattr__(self, name: str) -> Any:
        """NumPy's methods that change nothing. Calling one reads the whole array."""
        if name not in _METHODS:
            raise AttributeError(f"{type(self).__name__} has no {name!r}. Read it with [...] first")

        def method(*arguments: Any, **options: Any) -> Any:
            return getattr(np.asarray(self), name)(*arguments, **options)

        return method
