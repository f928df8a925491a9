"""The folder that an array's path is relative to, when a record is read from several files."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar
from pathlib import Path

from substrax._spec.array_field import files

# A validator is not told where its value lies in the data, so a value is known by its identity.
_FOLDERS: ContextVar[dict[int, tuple[object, Path]] | None] = ContextVar("folders", default=None)


def read[T](reader: Callable[[object], T], data: object, folders: list[tuple[object, Path]]) -> T:
    """`folders` has values of the data. Each is held, so that no other can get its `id`."""
    if not folders:
        return reader(data)
    token = _FOLDERS.set({id(value): (value, folder) for value, folder in folders})
    try:
        return reader(data)
    finally:
        _FOLDERS.reset(token)


def folder_of(value: object) -> AbstractContextManager[None]:
    known = _FOLDERS.get()
    return files(known[id(value)][1]) if known and id(value) in known else nullcontext()
