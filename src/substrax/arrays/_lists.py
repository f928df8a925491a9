"""Nested lists and scalars as arrays of a declared dtype."""

import datetime
import reprlib
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np

from substrax._spec import dtypes
from substrax._spec.array_field import ArrayError
from substrax._spec.shapes import MOST_AXES, Pattern
from substrax.arrays import _items
from substrax.arrays._dtypes import Dtype, DtypeSpec, numpy_dtype
from substrax.arrays._items import Array, Lost

NUMPY_ERRORS = (ValueError, TypeError, OverflowError)

_INEXACT = (*dtypes.FLOATS, *dtypes.COMPLEX)
# The dtypes that may hold values of a class, the most natural first. The first class found decides.
_CANDIDATES: dict[Any, tuple[str, ...]] = {
    complex: dtypes.COMPLEX,
    float: (*_INEXACT, *dtypes.SIGNED, *dtypes.UNSIGNED),
    int: (*dtypes.SIGNED[:2], *dtypes.UNSIGNED[:2], *dtypes.NUMBERS, "bool"),
    bool: ("bool",),
    str: ("str", "datetime64", "timedelta64", *_INEXACT, "bytes"),
    bytes: ("bytes",),
    (datetime.date, np.datetime64): ("datetime64",),
    (datetime.timedelta, np.timedelta64): ("timedelta64",),
    dict: dtypes.COMPLEX,
}
_TIMES: Any = (np.datetime64, np.timedelta64)
_SCALAR: Any = np.generic
_ARRAY: Any = np.ndarray
_LISTS: Any = (list, tuple, range)
_PLAIN = frozenset({bool, int, float, str})


def flatten(value: Any, rank: int | None, lists: Any = list) -> tuple[tuple[int, ...], list[Any]]:
    """The shape and the items of nested lists, going no deeper than `rank`."""
    shape: list[int] = []
    first: Any = _unboxed(value)
    while isinstance(first, lists) and len(shape) != rank:
        if len(shape) == MOST_AXES:
            raise ArrayError("array_shape", f"The lists are nested more than {MOST_AXES} deep")
        shape.append(len(first))
        first = _unboxed(next(iter(first), None))
    level = [_unboxed(value)]
    for depth, size in enumerate(shape):
        for index, row in enumerate(level):
            if not isinstance(row, lists) or len(row) != size:
                place = _place(index, tuple(shape[:depth]))
                message = f"The lists are ragged: expected {size} items{place}, got {_shown(row)}"
                raise ArrayError("array_shape", message)
        level = list(chain.from_iterable(level))
        if not {*map(type, level)} <= _PLAIN:
            level = [_unboxed(item) for item in level]
    return tuple(shape), level


def _unboxed(value: Any) -> Any:
    """NumPy's and JAX's scalars and rows inside a list count as Python's."""
    if not hasattr(value, "tolist") or isinstance(value, _TIMES):
        return value
    try:
        is_time = getattr(getattr(value, "dtype", None), "kind", "") in ("m", "M")
        return list(value) if is_time else value.tolist()
    except (TypeError, NotImplementedError):
        raise ArrayError("array_type", "The list holds traced values or keys. Stack them") from None


def _shown(value: object) -> str:
    return (
        "a huge int" if isinstance(value, int) and value.bit_length() > 999 else reprlib.repr(value)
    )


def _place(index: int, shape: tuple[int, ...]) -> str:
    return f" at {[int(each) for each in np.unravel_index(index, shape)]}" if shape else ""


def convert(items: list[Any], shape: tuple[int, ...], dtype: Dtype, wanted: object) -> Array:
    try:
        return _items.to_items(items, dtype).reshape(shape)
    except Lost as lost:
        found = f"{_shown(items[lost.index])}{_place(lost.index, shape)}"
        message = f"Expected dtype {wanted}, got {found}, which {dtype} cannot hold"
    except NUMPY_ERRORS as error:
        message = f"Expected dtype {wanted}, and the values do not make one: {error}"
    raise ArrayError("array_dtype", message)


def _candidates(items: list[Any], spec: DtypeSpec) -> Iterator[Dtype]:
    classes = {*map(type, items)} or {float}
    if str in classes and all(x in _items.NON_FINITE for x in items if type(x) is str):
        classes |= {float} if spec.names & dtypes.GROUPS["Inexact"] else set[type]()
    names = [
        name
        for wanted, row in _CANDIDATES.items()
        if any(issubclass(cls, wanted) and (cls is bool) == (wanted is bool) for cls in classes)
        for name in row
    ]
    if not spec.is_open:
        names += [*dtypes.NUMBERS, *dtypes.OTHERS[:5]]
    named = (numpy_dtype(name) for name in dict.fromkeys(names) if name in spec.names)
    yield from (each for each in named if each is not None)
    yield from (each for each in spec.exact if isinstance(each, np.dtype))


def to_array(
    value: Any, spec: DtypeSpec, pattern: Pattern, usable: Callable[[Dtype], bool] | None
) -> Array:
    """`usable` says which dtypes the backend has, where it does not have them all."""
    if isinstance(value, _SCALAR) and spec.allows(value.dtype) and usable is None:
        return np.asarray(value)
    if not isinstance(value, (_LISTS, _SCALAR)) and hasattr(value, "__array__"):
        message = f"No interface takes a {type(value).__name__}. Convert it, or write an Interface"
        raise ArrayError("array_type", message)
    structured = any(getattr(each, "names", None) for each in spec.exact)
    shape, items = flatten(value, None, list if structured else _LISTS)
    if not items:
        # Lists do not show the axes behind an empty one.
        shape += tuple(axis.low for axis in pattern.axes[len(shape) :])
    first_error = None
    for dtype in filter(usable, _candidates(items, spec)) if usable else _candidates(items, spec):
        try:
            return convert(items, shape, dtype, spec)
        except ArrayError as error:
            first_error = first_error or error
    if usable is None and _may_be_objects(items, shape, spec):
        return convert(items, shape, np.dtype(object), spec)
    hint = ". With jax_enable_x64 off, JAX has no 64-bit dtypes" if usable else ""
    message = f"Expected an array of dtype {spec}, got {_shown(value)}{hint}"
    raise first_error or ArrayError("array_dtype", message)


def _may_be_objects(items: list[Any], shape: tuple[int, ...], spec: DtypeSpec) -> bool:
    if spec.is_open:
        # With no dtype declared, only a list of things that have no dtype at all.
        return bool(shape) and not any(isinstance(item, list | tuple) for item in items)
    return "object" in spec.kinds()


def nested(array: Array) -> Any:
    items = _items.from_items(array)
    for index in np.flatnonzero(np.ma.getmaskarray(array)).tolist() if is_masked(array) else ():
        items[index] = None
    return _items.nest(items, array.shape)


def is_masked(array: Array) -> bool:
    return type(array) is not np.ndarray and isinstance(array, np.ma.MaskedArray)


@lru_cache(maxsize=64)
def adapter_of(classes: tuple[type, ...]) -> Any:
    from pydantic import TypeAdapter

    union: Any = classes[0]
    for cls in classes[1:]:
        union |= cls
    return TypeAdapter[Any](union)


def with_checked_objects(array: Any, spec: DtypeSpec) -> Any:
    """An object array whose items all have a declared class. Models are built from dictionaries."""
    if not isinstance(array, _ARRAY) or array.dtype.kind != "O":
        return array
    objects: Array = array
    items: list[Any] = objects.ravel().tolist()
    strangers = [index for index, item in enumerate(items) if not isinstance(item, spec.classes)]
    models = tuple(each for each in spec.classes if hasattr(each, "__pydantic_validator__"))
    for index in strangers:
        found = f"{_shown(items[index])}{_place(index, objects.shape)}"
        if not (models and isinstance(items[index], dict)):
            raise ArrayError("array_dtype", f"Expected dtype {spec}, got {found}")
        try:
            items[index] = adapter_of(models).validate_python(items[index])
        except ValueError as error:
            raise ArrayError("array_dtype", f"Expected {spec}, got {found}: {error}") from None
    return convert(items, objects.shape, objects.dtype, spec) if strangers else objects
