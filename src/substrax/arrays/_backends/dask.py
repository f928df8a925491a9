"""Dask's arrays, which are computed only to be written."""

import math
from typing import Any

from substrax._extras import library
from substrax.arrays import _documents
from substrax.arrays._backends import is_instance
from substrax.arrays._interface import Interface

_MOST_EMPTY_BLOCKS = 10_000


class DaskInterface(Interface):
    @classmethod
    def check(cls, array: Any) -> bool:
        return is_instance(array, "dask.array", "Array")

    def deserialize(self, array: Any) -> Any:
        if array.__class__ is not dict:
            return array
        values = _documents.read_inline(array, self._dtype)
        return self.from_numpy(values, _chunks(array.get("chunks"), values.shape))

    def from_numpy(self, array: Any, chunks: Any = -1) -> Any:
        # Dask takes two arrays of one name for the same array, so each gets a new one.
        return library("dask.array", "A Dask array").from_array(array, chunks=chunks, name=False)

    def to_numpy(self, array: Any) -> Any:
        return super().to_numpy(array.compute())

    def to_json(self, array: Any) -> dict[str, Any]:
        known = not any(map(math.isnan, array.shape))
        chunks = [[int(size) for size in axis] for axis in array.chunks] if known else None
        return super().to_json(array) | {"chunks": chunks}


def _chunks(written: Any, shape: tuple[int, ...]) -> Any:
    if written is None:
        return -1
    try:
        chunks = tuple(tuple(axis) for axis in written)
        sizes = all(type(size) is int and size >= 0 for axis in chunks for size in axis)
        few = 0 < math.prod(map(len, chunks)) <= math.prod(shape) + _MOST_EMPTY_BLOCKS
        if sizes and few and tuple(map(sum, chunks)) == shape:
            return chunks
    except TypeError:
        pass
    raise _documents.bad(f'The "chunks" do not divide the shape {shape}')
