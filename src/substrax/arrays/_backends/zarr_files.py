# pyright: basic
"""Zarr arrays in local folders. It extends zarr's own classes, and so is imported late."""

import json
from pathlib import Path
from typing import Any

import zarr
from zarr.storage import LocalStore

from substrax._spec.array_field import ArrayError
from substrax.arrays import _paths
from substrax.arrays._proxy import indexed


class _Store(LocalStore):
    """Checks each file as it is read, since looking for links at the start would list them all."""

    limit: Path | None = None
    metadata_file: Path | None = None
    """That of the array, once it is open."""

    async def get(self, key: str, *arguments: Any, **options: Any) -> Any:
        _paths.require_readable(self.limit, self.root / key)
        return self._found(await super().get(key, *arguments, **options))

    def get_sync(self, key: str, *arguments: Any, **options: Any) -> Any:
        _paths.require_readable(self.limit, self.root / key)
        parent: Any = super()
        return self._found(parent.get_sync(key, *arguments, **options))

    def _found(self, content: Any) -> Any:
        """A missing chunk stands for the fill value only while its array is there."""
        if content is None and self.metadata_file and not self.metadata_file.exists():
            folder = self.metadata_file.parent
            raise FileNotFoundError(f"The Zarr array {folder} is gone. Open it where it is now")
        return content


class ZarrProxy(zarr.Array):  # type: ignore[type-arg]
    """A read-only `zarr.Array` that also takes the indices that only NumPy does."""

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str):
            return self[...][key]
        return indexed(key, self.shape, self.get_orthogonal_selection if self.ndim else self._whole)

    def _whole(self, _: object) -> Any:
        return self.get_basic_selection(...)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("len() of unsized object")
        return int(self.shape[0])


def open_array(folder: Path, member: str, root: Path | None) -> ZarrProxy:
    try:
        store = _Store(folder, read_only=True)
        store.limit = root
        node: Any = zarr.open(store, path=member.strip("/"), mode="r")
        if isinstance(node, zarr.Group):
            names = sorted(node.array_keys())[:10]
            raise _paths.bad_file(f"{folder / member} is a group. Name one of its arrays: {names}")
    except ArrayError:
        raise
    except Exception as error:  # zarr has no one error for damaged metadata.
        raise _paths.bad_file(f"{folder / member} is not a Zarr array: {error}") from None
    if root is not None and 'pickle"' in _codecs(node):
        raise _paths.bad_file(f"{folder} uses the pickle codec, which runs code. Open it yourself")
    name = "zarr.json" if node.metadata.zarr_format == 3 else ".zarray"
    store.metadata_file = folder / node.path / name
    return ZarrProxy(node._async_array)


def _codecs(array: Any) -> str:
    metadata = array.metadata.to_dict()
    return json.dumps(
        [metadata.get(k) for k in ("codecs", "compressor", "filters")], default=_config
    )


def _config(codec: Any) -> Any:
    return getattr(codec, "codec_id", str(codec))
