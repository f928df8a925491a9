"""A declared dtype at run time."""

import datetime
import types
import typing
from collections.abc import Iterator
from importlib import import_module
from typing import Any, get_args, get_origin

import numpy as np

from substrax._spec import dtypes
from substrax._spec.shapes import SpecError

type Dtype = np.dtype[Any]

STRING_DTYPE: Any = getattr(np.dtypes, "StringDType", None)
"""None before NumPy 2."""

_BY_KIND = {
    "U": "str",
    "T": "str",
    "S": "bytes",
    "M": "datetime64",
    "m": "timedelta64",
    "O": "object",
}
# An object array that holds only these also passes for them.
_ALSO_OBJECTS = (str, bytes, datetime.datetime, datetime.timedelta)
_FIX = "Write a NumPy or JAX dtype, a builtin, a group such as Float, a class, or a union of these"
_MOST_REMEMBERED = 256


def name_of(dtype: Any) -> str:
    """Its name in the shared tables."""
    if not isinstance(dtype, np.dtype):
        return "key" if str(dtype).startswith("key<") else str(dtype)
    name: str = (
        "void" if isinstance(dtype, np.dtypes.VoidDType) else _BY_KIND.get(dtype.kind) or dtype.name
    )
    return next(iter(dtypes.BY_CLASS.get(name, (name,))))


def numpy_dtype(name: str) -> Dtype | None:
    """None for one that is newer than the installed ml_dtypes."""
    if name in dtypes.NUMBERS and not hasattr(np, name):
        found = getattr(import_module("ml_dtypes"), name, None)
        return None if found is None else np.dtype(found)
    return np.dtype(name)


def unaliased(written: Any) -> Any:
    while type(written).__name__ == "TypeAliasType":
        written = written.__value__
    return written


def _members(written: Any) -> Iterator[Any]:
    written = unaliased(written)
    joined = get_origin(written) in (typing.Union, types.UnionType, typing.Literal)
    if joined or (written.__class__ is tuple and written):
        for each in get_args(written) or written:
            yield from _members(each)
    elif isinstance(written, typing.TypeVar):
        yield from _members(written.__bound__ or written.__constraints__ or Any)
    else:
        yield written


class DtypeSpec:
    def __init__(self, written: Any) -> None:
        self.names: dtypes.Names = frozenset()
        self.exact: list[Any] = []
        """Dtypes with a unit, a width or fields, which must be the same."""
        self.classes: tuple[type, ...] = ()
        """What the items of an object array may be."""
        for member in _members(written):
            self._add(member)
        self.is_open = self.names == dtypes.ALL
        self._verdicts: dict[Any, bool] = {}

    def _add(self, member: Any) -> None:
        if member is Any:
            self.names = dtypes.ALL
        elif isinstance(member, type):
            self._add_class(member)
        elif isinstance(member, str) and member in dtypes.BY_CLASS:
            self.names |= dtypes.BY_CLASS[member]
        elif not isinstance(member, str) and name_of(member) == "key":
            self.exact.append(member)
        else:
            self._add_dtype(_as_dtype(member))

    def _add_class(self, cls: Any) -> None:
        known = cls.__module__.partition(".")[0] in dtypes.HOMES
        if known and cls.__name__ in dtypes.BY_CLASS:
            self.names |= dtypes.BY_CLASS[cls.__name__]
            self.classes += (cls,) * (cls in _ALSO_OBJECTS)
        elif np.generic in cls.__mro__ or (known and hasattr(cls, "dtype")):
            self._add_dtype(_as_dtype(cls))
        elif cls is STRING_DTYPE:
            self.exact.append(cls())
        else:
            self.classes += (cls,)

    def _add_dtype(self, dtype: Dtype) -> None:
        unsized = dtype.itemsize == 0 or (dtype.kind in "mM" and "[" not in dtype.name)
        if unsized or name_of(dtype) in (*dtypes.NUMBERS, "bool", "object"):
            self.names |= {name_of(dtype)}
        else:
            self.exact.append(dtype)

    def allows(self, dtype: Any) -> bool:
        """Whether it does so whatever the items are."""
        verdict = self._verdicts.get(dtype)
        if verdict is None:
            verdict = self.is_open or name_of(dtype) in self.names or self._is_exact(dtype)
            if len(self._verdicts) < _MOST_REMEMBERED:
                self._verdicts[dtype] = verdict
        return verdict

    def _is_exact(self, dtype: Any) -> bool:
        return any(type(each) is type(dtype) and each == dtype for each in self.exact)

    def kinds(self) -> dtypes.Names:
        """The name of every dtype that it may allow."""
        objects = ["object"] * bool(self.classes)
        return self.names | {*map(name_of, self.exact), *objects}

    def __str__(self) -> str:
        classes = [each.__name__ for each in self.classes if each not in _ALSO_OBJECTS]
        parts = [dtypes.describe(self.names), *map(str, self.exact), *classes]
        return "Any" if self.is_open else " | ".join(filter(None, parts))


def _as_dtype(member: Any) -> Dtype:
    try:
        if isinstance(member, str | list | np.dtype | type):
            dtype: Dtype = np.dtype(typing.cast("Any", member))
            return dtype
    except (TypeError, ValueError, SyntaxError):
        pass
    raise SpecError(f"{member!r} is not a dtype", _FIX)
