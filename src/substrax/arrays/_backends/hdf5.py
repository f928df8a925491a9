# pyright: reportPrivateUsage=false
"""Datasets of HDF5 files, through h5py."""

import copy
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np

from substrax._spec.array_field import ArrayError
from substrax.arrays import _documents, _paths
from substrax.arrays._backends import is_instance
from substrax.arrays._backends.hdf5_files import Reach, h5py, path_of
from substrax.arrays._dtypes import STRING_DTYPE, Dtype, DtypeSpec
from substrax.arrays._interface import Interface
from substrax.arrays._proxy import Proxy, Selection

_MOMENTS = np.dtype("datetime64[us]")


class H5Proxy(Proxy):
    """A dataset of an HDF5 file. It is read-only, and opens the file for each read.

    Args:
        file: The HDF5 file.
        path: The dataset. It may be left out if the file has only one.
        field: One field of a compound dataset.
        root: The folder that the file, and whatever it leads to, must be under.
    """

    def __init__(
        self,
        file: str | os.PathLike[str],
        path: str | None = None,
        field: str | None = None,
        *,
        root: str | os.PathLike[str] | None = None,
    ) -> None:
        self.file, self.field = Path(file).resolve(), field
        self._reach = Reach(None if root is None else Path(root).resolve(), Path.cwd())
        self.path: str = path or _only_dataset(self._reach, self.file)
        with self._reach.member(self.file, self.path) as dataset:
            if not is_instance(dataset, "h5py", "Dataset") or dataset.shape is None:
                raise ValueError(f'"{self.path}" is not a dataset with values')
            stored = dataset.dtype if field is None else dataset.dtype[field]
            self._stored: tuple[tuple[int, ...], Dtype] = dataset.shape, dataset.dtype
            self._sources = [*self._reach.sources(dataset).values()]
            self.shape, self.dtype = (*dataset.shape, *stored.shape), stored.base
        self._text: Any = h5py().check_string_dtype(stored.base)
        self._decoded: Dtype | None = None
        """What the annotation has made of the bytes."""

    def _read(self, selection: Selection) -> Any:
        rank = len(self._stored[0])
        within = [
            slice(*each.indices(size)) if isinstance(each, slice) else each
            for each, size in zip(selection, self._stored[0], strict=False)
        ]
        with self._reach.member(self.file, self.path) as dataset:
            self._require_unchanged(dataset)
            source = dataset if self.field is None else dataset.fields(self.field)
            values = np.asarray(source[tuple(within)], None if self.dtype.kind != "O" else object)
        values = values[(..., *selection[rank:])]
        if self._decoded is None:
            return values
        decoded = [item.decode() for item in values.ravel().tolist()]
        return np.array(decoded, self.dtype).reshape(values.shape)

    def _require_unchanged(self, dataset: Any) -> None:
        """It may have grown, as the dataset of a running job does."""
        shape, dtype = self._stored
        is_whole = dataset.ndim == len(shape) and all(map(int.__le__, shape, dataset.shape))
        if not is_whole or dataset.dtype != dtype:
            raise OSError(f"{self!r} has changed its shape or dtype. Open it again")
        if missing := [str(each) for each in self._sources if not each.exists()]:
            raise FileNotFoundError(f"{self!r} had values in {missing}, which are gone")

    def _as_declared(self, spec: DtypeSpec) -> Self:
        """HDF5 stores text and times as bytes, so the annotation says which they are."""
        if self._text is None or self._decoded is not None or spec.is_open:
            return self
        strings = np.dtype(str) if STRING_DTYPE is None else STRING_DTYPE()
        is_marked_as_text = self._text.length is None and self._text.encoding == "utf-8"
        times = [each for each in spec.exact if getattr(each, "kind", "") == "M"]
        options = [strings] * is_marked_as_text + [self._judged(spec), strings, _MOMENTS, *times]
        chosen = next(filter(spec.allows, options), self.dtype)
        if chosen.kind in "SO":
            return self
        decoding = copy.copy(self)
        # Before NumPy 2, only objects hold strings of any length.
        decoding._decoded, decoding.dtype = (
            chosen,
            np.dtype(object) if chosen.kind == "U" else chosen,
        )
        return decoding

    def _judged(self, spec: DtypeSpec) -> Dtype:
        """The dtype for an annotation to judge: text of varying length is held as objects."""
        if self._text is None or self.dtype.kind != "O" or spec.allows(self.dtype):
            return self.dtype
        return np.dtype(bytes) if self._decoded is None else self._decoded

    def __repr__(self) -> str:
        field = f", {self.field!r}" if self.field else ""
        return f"H5Proxy({str(self.file)!r}, {self.path!r}{field})"


def _only_dataset(reach: Reach, path: Path) -> str:
    names: list[str] = []

    def note(name: str, member: object) -> bool | None:
        names.extend([f"/{name}"] * is_instance(member, "h5py", "Dataset"))
        return len(names) > 10 or None

    with reach.open(path) as file:
        file.visititems(note)
    if len(names) != 1:
        raise ValueError(f"give the path with one of its datasets, as a pair: {names}")
    return names[0]


def opened(file: Path, member: Sequence[str | None], root: Path | None, spec: DtypeSpec) -> H5Proxy:
    try:
        return H5Proxy(file, *member, root=root)._as_declared(spec)
    except ArrayError:
        raise
    except (OSError, KeyError, ValueError, TypeError, RuntimeError) as error:
        place = " ".join([str(file), *filter(None, member)])
        raise _paths.bad_file(f"Cannot read {place} as HDF5: {error}") from None


class H5Interface(Interface):
    name = "hdf5"

    @classmethod
    def check(cls, array: Any) -> bool:
        return isinstance(array, H5Proxy) or is_instance(array, "h5py", "Dataset")

    def deserialize(self, array: Any) -> Any:
        if array.__class__ is not dict:
            return array
        root, member = _paths.current_root(), [_paths.text_in(array, k) for k in ("path", "field")]
        return opened(_paths.located(array.get("file"), root), member, root, self._dtype)

    def before_validation(self, array: Any) -> Any:
        if isinstance(array, H5Proxy):
            return array._as_declared(self._dtype)
        if not (array.id.valid and array.shape is not None):
            raise _paths.bad_file("The dataset is empty, or its file is closed")
        return array

    def get_dtype(self, array: Any) -> Any:
        return array._judged(self._dtype) if isinstance(array, H5Proxy) else array.dtype

    def to_json(self, array: Any) -> dict[str, Any]:
        if not isinstance(array, H5Proxy):
            if array.name is None or array.file.get(array.name) != array:
                raise _paths.bad_file("The dataset has no name in its file. Store dataset[...]")
            array = opened(path_of(array.file), [array.name], None, self._dtype)
        elif array._decoded is not None:
            back = opened(array.file, [array.path, array.field], None, self._dtype)
            if back._decoded is None:
                message = f"{array!r} would read back as bytes. Declare its dtype in this field too"
                raise ArrayError("array_dtype", message)
        place = {"file": _paths.written(array.file), "path": array.path, "field": array.field}
        return _documents.head(self.name) | place
