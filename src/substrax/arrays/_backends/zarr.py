"""Zarr's arrays, in format 2 or 3."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from substrax._extras import library
from substrax.arrays import _documents, _paths
from substrax.arrays._backends import is_instance
from substrax.arrays._dtypes import DtypeSpec
from substrax.arrays._interface import Interface


def _is_in_a_folder(array: Any) -> bool:
    return is_instance(array.store, "zarr.storage", "LocalStore")


class ZarrInterface(Interface):
    @classmethod
    def check(cls, array: Any) -> bool:
        return is_instance(array, "zarr", "Array")

    def deserialize(self, array: Any) -> Any:
        if array.__class__ is not dict:
            return array
        if _documents.is_reference(array):
            root, member = _paths.current_root(), _paths.text_in(array, "path")
            return opened(_paths.located(array["file"], root), [member or ""], root, self._dtype)
        # numpydantic keeps the shape among the metadata.
        info = array.get("info")
        return super().deserialize(
            {"shape": (info.__class__ is dict and info.get("shape")) or None} | array
        )

    def before_validation(self, array: Any) -> Any:
        if _is_in_a_folder(array) and not array.store.root.is_absolute():
            # zarr looks a relative folder up at each read, and after a `chdir` finds another.
            array.store.root = self._folder_of(array)
        return array

    def _folder_of(self, array: Any) -> Path:
        """zarr would read a folder that is gone as the fill value."""
        folder = _paths.located(array.store.root.absolute(), None)
        there = opened(folder, [array.path], None, self._dtype)
        if (there.shape, there.dtype) != (array.shape, array.dtype):
            raise _paths.bad_file(f"{folder / array.path} now holds another array. Open it again")
        return folder

    def from_numpy(self, array: Any) -> Any:
        try:
            return library("zarr", "A Zarr array").create_array({}, data=array)
        except (ValueError, TypeError) as error:
            raise _documents.bad(f"Zarr cannot hold these values: {error}") from None

    def to_numpy(self, array: Any) -> Any:
        if _is_in_a_folder(array):
            self._folder_of(array)
        values = super().to_numpy(array[...])
        return values.astype(array.dtype, copy=False)

    def to_json(self, array: Any) -> dict[str, Any]:
        if not _is_in_a_folder(array):
            return super().to_json(array)
        return _documents.head(self.name) | {
            "file": _paths.written(self._folder_of(array)),
            "path": array.path,
        }


def opened(folder: Path, member: Sequence[str], root: Path | None, _: DtypeSpec) -> Any:
    library("zarr", "A Zarr array")
    from substrax.arrays._backends.zarr_files import open_array

    return open_array(folder, "/".join(member), root)
