"""A path, or a path and a member, as the array in that file."""

import os
from pathlib import Path
from typing import Any

from substrax.arrays import _paths
from substrax.arrays._backends import hdf5, video, zarr
from substrax.arrays._dtypes import DtypeSpec
from substrax.arrays._items import NON_FINITE

_OPENERS = {
    **dict.fromkeys((".h5", ".hdf5", ".hdf", ".he5"), hdf5.opened),
    **dict.fromkeys(video.SUFFIXES, video.opened),
    ".zarr": zarr.opened,
}
_WRITTEN_AS_TEXT = frozenset({"str", "bytes", "datetime64", "timedelta64", "object"})


def _parts(value: Any, spec: DtypeSpec) -> list[Any] | None:
    """The path and what follows it, unless the value is an array of strings."""
    is_list = value.__class__ in (list, tuple)
    parts: list[Any] = value if is_list else [value]
    if not 1 + is_list <= len(parts) <= 3 or not all(isinstance(each, str) for each in parts[1:]):
        return None
    first = parts[0]
    if not isinstance(first, str):
        return parts if isinstance(first, os.PathLike) else None
    known = [Path(each).suffix.lower() in _OPENERS for each in parts]
    takes_text = not spec.is_open and not _WRITTEN_AS_TEXT.isdisjoint(spec.kinds())
    if is_list:
        # A list of file names is an array of strings, where the dtype allows that.
        return (
            parts
            if known[0] and not known[1] and not (takes_text and value.__class__ is list)
            else None
        )
    return parts if known[0] or not (takes_text or first in NON_FINITE) else None


def opened(value: Any, spec: DtypeSpec, *, trusted: bool) -> Any:
    """None if the value is no path."""
    parts = _parts(value, spec)
    if parts is None:
        return None
    # Text and lists may have come out of a document, whoever passes them on.
    is_the_programs = trusted and (value.__class__ is tuple or not isinstance(parts[0], str))
    root = None if is_the_programs else _paths.current_root()
    path = _paths.located(parts[0], root)
    by_suffix = _OPENERS.get(Path(parts[0]).suffix.lower(), hdf5.opened if parts[1:] else None)
    opener = zarr.opened if path.is_dir() else by_suffix
    if opener is None:
        raise _paths.bad_file(f"{path} is no Zarr folder, and ends in none of {[*_OPENERS]}")
    return opener(path, parts[1:], root, spec)
