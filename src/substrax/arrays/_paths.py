"""The files that a document names."""

import os
from pathlib import Path
from typing import Any

from substrax._spec.array_field import FILES, ArrayError, Files

PATHS: Any = (str, os.PathLike)


def bad_file(message: str) -> ArrayError:
    return ArrayError("array_file", message)


def current_root() -> Path:
    """What a document may name. Only the program can say that this is every file."""
    place = FILES.get() or Files()
    root = place.root or place.folder or Path.cwd()
    if place.root is None and root == root.parent:
        raise bad_file(
            f"Names are relative to {root} here, which would let a document name any file. "
            "Pass the folder of your data as the root"
        )
    return root


def require_readable(root: Path | None, path: Path) -> None:
    """It may be missing, which its reader has to judge."""
    if root is not None and not Path(os.path.realpath(path)).is_relative_to(root):
        raise bad_file(
            f"{path} leads outside {root}. Move it there or pass a wider root. "
            "If your program chose the file, give it to the model as a Path"
        )
    if not (path.is_file() or path.is_dir()) and os.path.lexists(path):
        # Reading a pipe would never end.
        raise bad_file(f"{path} is not a regular file, or is a broken link")


def located(name: Any, root: Path | None) -> Path:
    """An existing local file or folder. With no root, the name is the program's own."""
    if not isinstance(name, PATHS) or "://" in str(name):
        raise bad_file(f"Expected the path of a local file, got {str(name)[:80]!r}")
    folder = (FILES.get() or Files()).folder or Path.cwd()
    try:
        path: Path = folder / name
        require_readable(root, path)
        path = path.resolve(strict=True)
    except ArrayError:
        raise
    except (OSError, ValueError, RuntimeError) as error:
        cause = getattr(error, "strerror", error)
        raise bad_file(f"Cannot open {str(name)[:200]!r} in {folder}: {cause}") from None
    return path


def written(path: Path) -> str:
    folder = (FILES.get() or Files()).folder
    path = path.resolve()
    if not path.exists():
        raise bad_file(f"{path}, which held the array, is gone. Open the array where it is now")
    return (path if folder is None else path.relative_to(folder, walk_up=True)).as_posix()


def text_in(document: dict[str, Any], key: str) -> str | None:
    value = document.get(key)
    if value is not None and not isinstance(value, str):
        raise ArrayError("array_document", f'The "{key}" must be a string')
    return value
