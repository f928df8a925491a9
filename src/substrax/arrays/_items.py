"""Python values to the items of an array and back, refusing whatever would be lost."""

import datetime
import re
import warnings
from collections.abc import Callable
from typing import Any, cast

import numpy as np

from substrax._spec import dtypes
from substrax.arrays._dtypes import Dtype, name_of

type Array = np.ndarray[Any, Any]

NON_FINITE = {"NaN": float("nan"), "Infinity": float("inf"), "-Infinity": float("-inf")}
"""JSON has no such numbers, and pydantic would write them as null."""

MOST_PADDED_BYTES = 256 * 2**20
"""Strings and fields are padded to one width, so a small document could ask for any amount."""

_SPELLINGS = {str(number): text for text, number in NON_FINITE.items()}
_MOMENTS: Any = (datetime.date, np.datetime64)
_SPANS: Any = (datetime.timedelta, np.timedelta64)
_DURATION = re.compile(r"(-?[0-9]{1,19}) ([0-9]{0,9}[A-Za-z]{1,7})")


class Lost(Exception):
    """An item that the dtype cannot hold."""

    def __init__(self, index: int) -> None:
        self.index = index


def _require(items: list[Any], is_fine: Callable[[Any], object]) -> None:
    for index, item in enumerate(items):
        if not is_fine(item):
            raise Lost(index)


def _require_all(fine: Any) -> None:
    if not fine.all():
        raise Lost(int(np.argmin(fine)))


def _require_room(count: int, itemsize: int) -> None:
    if count * itemsize > MOST_PADDED_BYTES:
        raise ValueError(f"its padded items would take more than {MOST_PADDED_BYTES >> 20} MiB")


def _bools(items: list[Any], dtype: Dtype) -> Array:
    _require(items, lambda item: type(item) in (bool, int) and item in (0, 1))
    return np.array(items, dtype)


def integer_range(name: str) -> tuple[int, int]:
    bits = int(name.partition("int")[2])
    return (0, (1 << bits) - 1) if name[0] == "u" else (-(1 << bits - 1), (1 << bits - 1) - 1)


def _integers(items: list[Any], dtype: Dtype) -> Array:
    low, high = integer_range(name_of(dtype))
    if items and not ({*map(type, items)} == {int} and low <= min(items) and max(items) <= high):
        _require(items, lambda x: _is_real(x) and low <= x <= high and x == int(x))
        items = [int(item) for item in items]
    return np.array(items, np.int64 if low else np.uint64).astype(dtype, copy=False)


def _is_real(item: object) -> bool:
    return isinstance(item, int | float) and not isinstance(item, bool)


def _floats(items: list[Any], dtype: Dtype) -> Array:
    whole: list[int] = []
    if {*map(type, items)} != {float}:
        items = [NON_FINITE.get(x, x) if type(x) is str else x for x in items]
        _require(items, lambda x: _is_real(x) and (isinstance(x, float) or abs(x) < 2**1023))
        whole = [index for index, item in enumerate(items) if isinstance(item, int)]
    wide = np.array(items, np.float64)
    with np.errstate(all="ignore"):
        array = wide.astype(dtype, copy=False)
        back = array.astype(np.float64, copy=False)
        # Rounding is no loss. Overflow, clamping to the largest value and underflow to zero are.
        rounded = np.abs(back - wide) <= np.abs(wide) / 2
    _require_all(rounded | (back == wide) | (np.isnan(back) & np.isnan(wide)))
    for index in whole:
        if int(back[index]) != items[index]:
            raise Lost(index)
    return array


def _parts(item: Any) -> tuple[Any, Any]:
    if item.__class__ is dict and item.keys() == {"real", "imag"}:
        return item["real"], item["imag"]
    if isinstance(item, str) and item.rstrip(")").endswith("j"):  # As pydantic writes it.
        item = complex(item)
    return (item.real, item.imag) if isinstance(item, complex) else (item, 0.0)


def _complexes(items: list[Any], dtype: Dtype) -> Array:
    array: Any = np.empty(len(items), dtype)
    parts = [_parts(item) for item in items]
    array.real = _floats([real for real, _ in parts], array.real.dtype)
    array.imag = _floats([imaginary for _, imaginary in parts], array.real.dtype)
    return cast("Array", array)


def _strings(items: list[Any], dtype: Dtype) -> Array:
    wanted, width = (bytes, 1) if dtype.kind == "S" else (str, 4)
    if wanted is bytes:
        items = [item.encode("latin-1") if isinstance(item, str) else item for item in items]
    _require(items, lambda item: isinstance(item, wanted))
    if dtype.kind != "T":
        _require_room(len(items), dtype.itemsize or width * max(map(len, items), default=0))
    array = np.array(items, dtype)
    _require_all(np.array([a == b for a, b in zip(array.tolist(), items, strict=True)], bool))
    return array


def _moment(item: Any) -> Any:
    has_zone = getattr(item, "tzinfo", None) is not None
    dated = isinstance(item, str) and (item == "NaT" or "-" in item or len(item) == 4)
    if has_zone or not (dated or isinstance(item, _MOMENTS)):
        raise ValueError
    with warnings.catch_warnings(action="error"):  # NumPy only warns when it drops a zone.
        return _MOMENTS[-1](item)


def _duration(item: Any) -> Any:
    if isinstance(item, str) and (found := _DURATION.fullmatch(item)):
        unit: Any = found[2]
        return np.timedelta64(int(found[1]), unit)
    if not (isinstance(item, _SPANS) or item == "NaT"):
        raise ValueError
    return _SPANS[-1](item, "s") if isinstance(item, str) else _SPANS[-1](item)


def _times(items: list[Any], dtype: Dtype) -> Array:
    times: list[Any] = []
    for item in items:
        try:
            times.append(_moment(item) if dtype.kind == "M" else _duration(item))
        except (ValueError, TypeError, OverflowError, Warning):
            raise Lost(len(times)) from None
    array = np.array(times, dtype)
    kept = [np.isnat(b) or a.astype(b.dtype) == b for a, b in zip(array, times, strict=True)]
    _require_all(np.array(kept, bool))
    return array


def _structures(items: list[Any], dtype: Dtype) -> Array:
    names = dtype.names or ()
    rows: list[Any] = [
        dict(zip(names, item, strict=True)) if item.__class__ is tuple else item for item in items
    ]
    _require(rows, lambda row: names and row.__class__ is dict and row.keys() == set(names))
    _require_room(len(rows), dtype.itemsize)
    array = np.zeros(len(rows), dtype)
    for name in names:
        column = np.array([row[name] for row in rows], object)
        if rows and column.shape != array[name].shape:
            raise Lost(0)
        try:
            array[name] = to_items(column.ravel().tolist(), dtype[name].base).reshape(
                array[name].shape
            )
        except Lost as lost:
            raise Lost(lost.index * len(rows) // column.size) from None
    return array


def _objects(items: list[Any], dtype: Dtype) -> Array:
    return np.fromiter(items, dtype, len(items))


_READERS: dict[str, Callable[[list[Any], Dtype], Array]] = {
    "bool": _bools,
    **dict.fromkeys(dtypes.GROUPS["Integer"], _integers),
    **dict.fromkeys(dtypes.FLOATS, _floats),
    **dict.fromkeys(dtypes.COMPLEX, _complexes),
    **dict.fromkeys(("str", "bytes"), _strings),
    **dict.fromkeys(("datetime64", "timedelta64"), _times),
    "void": _structures,
    "object": _objects,
}


def to_items(items: list[Any], dtype: Dtype) -> Array:
    """A flat array. Raises `Lost`, or one of the errors that NumPy has for such input."""
    return _READERS[name_of(dtype)](items, dtype)


def _written_floats(array: Array) -> list[Any]:
    with np.errstate(all="ignore"):  # A longdouble may not fit, and is then written as base64.
        wide = array.astype(np.float64)
    numbers: list[Any] = wide.tolist()
    for index in np.flatnonzero(~np.isfinite(wide)).tolist():
        numbers[index] = _SPELLINGS[str(numbers[index])]
    return numbers


def _written_complexes(array: Array) -> list[Any]:
    parts = zip(_written_floats(array.real), _written_floats(array.imag), strict=True)
    return [{"real": real, "imag": imaginary} for real, imaginary in parts]


def _written_durations(array: Array) -> list[Any]:
    unit = array.dtype.name.partition("[")[2].rstrip("]") or "generic"
    counts = zip(array.astype(np.int64).tolist(), np.isnat(array).tolist(), strict=True)
    return ["NaT" if missing else f"{count} {unit}" for count, missing in counts]


def _written_structures(array: Array) -> list[Any]:
    if not array.dtype.names:
        return [item.decode("latin-1") for item in array.tolist()]
    columns = {name: nest(from_items(array[name]), array[name].shape) for name in array.dtype.names}
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


_WRITERS: dict[str, Callable[[Array], list[Any]]] = {
    **dict.fromkeys(dtypes.FLOATS, _written_floats),
    **dict.fromkeys(dtypes.COMPLEX, _written_complexes),
    "bytes": lambda array: [item.decode("latin-1") for item in array.tolist()],
    "datetime64": lambda array: np.datetime_as_string(array).tolist(),
    "timedelta64": _written_durations,
    "void": _written_structures,
}


def from_items(array: Array) -> list[Any]:
    """A flat list of JSON values, except that objects stay as they are."""
    flat = np.asarray(array).ravel()
    write = _WRITERS.get(name_of(array.dtype))
    return write(flat) if write else list(flat.tolist())


def nest(items: list[Any], shape: tuple[int, ...]) -> Any:
    if len(shape) == 1:
        return items
    return np.fromiter(items, object, len(items)).reshape(shape).tolist()
