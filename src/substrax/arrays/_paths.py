"""The files that a document names."""

import os
from pathlib import Path
from typing import Any

from substrax._spec.array_field import FILES, ArrayError, Files

PATHS: Any = (str, os.PathLike)


def bad_file(message: str) -> ArrayError:
    return ArrayError("array_file", message)


def current_root() -> Path:
    place = FILES.get() or Files()
    return place.root or place.folder or Path.cwd()


def require_under(root: Path | None, path: Path) -> None:
    if root is not None and not Path(os.path.realpath(path)).is_relative_to(root):
        raise bad_file(f"{path} leads outside {root}. Move it there, or pass a wider root")


def located(name: Any, root: Path | None) -> Path:
    """An existing local file or folder. With no root, the name is the program's own."""
    if not isinstance(name, PATHS) or "://" in str(name):
        raise bad_file(f"Expected the path of a local file, got {str(name)[:80]!r}")
    folder = (FILES.get() or Files()).folder or Path.cwd()
    try:
        path: Path = folder / name
        require_under(root, path)
        path = path.resolve(strict=True)
    except ArrayError:
        raise
    except (OSError, ValueError, RuntimeError) as error:
        cause = getattr(error, "strerror", error)
        raise bad_file(f"Cannot open {str(name)[:200]!r} in {folder}: {cause}") from None
    if not (path.is_file() or path.is_dir()):
        raise bad_file(f"{path} is not a regular file")  # Reading a pipe would never end.
    return path


def written(path: Path) -> str:
    folder = (FILES.get() or Files()).folder
    path = path.resolve()
    return (path if folder is None else path.relative_to(folder, walk_up=True)).as_posix()


def text_in(document: dict[str, Any], key: str) -> str | None:
    value = document.get(key)
    if value is not None and not isinstance(value, str):
        raise ArrayError("array_document", f'The "{key}" must be a string')
    return value
