"""Datasets of HDF5 files, through h5py."""

import os
from collections.abc import Generator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from substrax._spec.array_field import ArrayError
from substrax.arrays import _documents, _paths
from substrax.arrays._backends import is_instance, library
from substrax.arrays._dtypes import DtypeSpec
from substrax.arrays._interface import Interface
from substrax.arrays._proxy import Proxy, Selection

_STRINGS = np.dtypes.StringDType()
_MOMENTS = np.dtype("datetime64[us]")


@contextmanager
def _file(path: Path) -> Generator[Any]:
    with library("h5py", "hdf5").File(path, "r") as file:
        yield file


class H5Proxy(Proxy):
    """A dataset of an HDF5 file. It is read-only, and opens the file for each read.

    Args:
        file: The HDF5 file.
        path: The dataset. It may be left out if the file has only one.
        field: One field of a compound dataset.
    """

    def __init__(
        self, file: str | os.PathLike[str], path: str | None = None, field: str | None = None
    ) -> None:
        self.file, self.field = Path(file).resolve(), field
        with _file(self.file) as opened_file:
            self.path: str = path or _only_dataset(opened_file)
            dataset = opened_file[self.path]
            if not is_instance(dataset, "h5py", "Dataset") or dataset.shape is None:
                raise ValueError(f'"{self.path}" is not a dataset with values')
            stored = dataset.dtype if field is None else dataset.dtype[field]
            self._rank: int = dataset.ndim
            self.shape = (*dataset.shape, *stored.shape)
        text = library("h5py", "hdf5").check_string_dtype(stored.base)
        self._is_text = text is not None
        self.dtype = _STRINGS if text and text.length is None else stored.base

    def _read(self, selection: Selection) -> Any:
        with _file(self.file) as file:
            dataset = file[self.path]
            source = dataset if self.field is None else dataset.fields(self.field)
            values = np.asarray(source[selection[: self._rank]])
        values = values[(..., *selection[self._rank :])]
        if self._is_text and self.dtype.kind != "S":
            decoded = [item.decode() for item in values.ravel().tolist()]
            return np.array(decoded, self.dtype).reshape(values.shape)
        return values

    def _decode_for(self, spec: DtypeSpec) -> None:
        """HDF5 stores text and times as bytes, so the annotation says which they are."""
        if self._is_text and not spec.allows(self.dtype):
            times = [each for each in spec.exact if getattr(each, "kind", "") == "M"]
            self.dtype = next(filter(spec.allows, (_STRINGS, _MOMENTS, *times)), self.dtype)

    def __repr__(self) -> str:
        field = f", {self.field!r}" if self.field else ""
        return f"H5Proxy({str(self.file)!r}, {self.path!r}{field})"


def _only_dataset(file: Any) -> str:
    names: list[str] = []

    def note(name: str, member: object) -> bool | None:
        names.extend([f"/{name}"] * is_instance(member, "h5py", "Dataset"))
        return len(names) > 10 or None

    file.visititems(note)
    if len(names) != 1:
        raise ValueError(f"give the path with one of its datasets, as a pair: {names}")
    return names[0]


def _require_inside(proxy: H5Proxy, root: Path) -> None:
    """A dataset may keep its values in other files: by a link, as raw storage, or virtually."""
    with _file(proxy.file) as file:
        dataset = file[proxy.path]
        _paths.require_under(root, Path(dataset.file.filename))
        # HDF5 looks for these in several places, and a virtual source may point further still.
        if (dataset.external or dataset.is_virtual) and root != Path(root.anchor):
            message = f"{proxy!r} keeps its values in other files. Open it in your program instead"
            raise _paths.bad_file(message)


def opened(file: Path, member: Sequence[str | None], root: Path | None, spec: DtypeSpec) -> H5Proxy:
    try:
        proxy = H5Proxy(file, *member)
        if root is not None:
            _require_inside(proxy, root)
    except ArrayError:
        raise
    except (OSError, KeyError, ValueError, TypeError, RuntimeError) as error:
        place = " ".join([str(file), *filter(None, member)])
        raise _paths.bad_file(f"Cannot read {place} as HDF5: {error}") from None
    proxy._decode_for(spec)  # pyright: ignore[reportPrivateUsage]
    return proxy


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
        if not isinstance(array, H5Proxy) and not (array.id.valid and array.shape is not None):
            raise _paths.bad_file("The dataset is empty, or its file is closed")
        return array

    def to_json(self, array: Any) -> dict[str, Any]:
        if not isinstance(array, H5Proxy):
            array = opened(Path(array.file.filename), [array.name], None, self._dtype)
        place = {"file": _paths.written(array.file), "path": array.path, "field": array.field}
        return _documents.head(self.name) | place
