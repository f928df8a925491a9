"""Zarr's arrays, in format 2 or 3."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from substrax.arrays import _documents, _paths
from substrax.arrays._backends import is_instance, library
from substrax.arrays._dtypes import DtypeSpec
from substrax.arrays._interface import Interface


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

    def from_numpy(self, array: Any) -> Any:
        try:
            return library("zarr", "zarr").create_array({}, data=array)
        except (ValueError, TypeError) as error:
            raise _documents.bad(f"Zarr cannot hold these values: {error}") from None

    def to_numpy(self, array: Any) -> Any:
        values = super().to_numpy(array[...])
        return values.astype(array.dtype, copy=False)

    def to_json(self, array: Any) -> dict[str, Any]:
        if not is_instance(array.store, "zarr.storage", "LocalStore"):
            return super().to_json(array)
        return _documents.head(self.name) | {
            "file": _paths.written(Path(array.store.root)),
            "path": array.path,
        }


def opened(folder: Path, member: Sequence[str], root: Path | None, _: DtypeSpec) -> Any:
    library("zarr", "zarr")
    from substrax.arrays._backends.zarr_files import open_array

    return open_array(folder, "/".join(member), root)
