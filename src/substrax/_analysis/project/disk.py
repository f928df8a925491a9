"""Reads and makes files in a folder that may hold anything, such as links and pipes."""

import contextlib
import errno
import os
import stat

_MOST_BYTES = 256 * 2**20


def read_bytes(path: str) -> bytes:
    """Raises OSError, also for a pipe or a device, whose reading might never end."""
    found = os.stat(path)
    if not stat.S_ISREG(found.st_mode):
        raise OSError(errno.EINVAL, "it is not a regular file", path)
    if found.st_size > _MOST_BYTES:
        raise OSError(errno.EFBIG, f"it is larger than {_MOST_BYTES >> 20} MiB", path)
    with open(path, "rb") as file:
        # The kernel's own files claim to be empty, and some of them wait for more.
        return file.read(found.st_size)


def read_text(path: str) -> str:
    """Empty if it cannot be read."""
    try:
        return read_bytes(path).decode("utf-8-sig", "replace")
    except OSError:
        return ""


def names_in(folder: str) -> frozenset[str]:
    """Empty if it cannot be read."""
    try:
        return frozenset(os.listdir(folder))
    except OSError:
        return frozenset()


def cache_folder(top: str, *names: str) -> str | None:
    """A folder of the cache in `top`. None if it cannot be made, or a link leads to it.

    A repository can hold a link of any name, and what it points to is not ours to write.
    """
    for name in names:
        top = os.path.join(top, name)
        with contextlib.suppress(OSError):
            os.mkdir(top)
            write_new(os.path.join(top, ".gitignore"), b"*\n")
        if os.path.islink(top) or os.path.isjunction(top) or not os.path.isdir(top):
            return None
    return top


def write_new(path: str, content: bytes) -> None:
    with open(path, "xb") as file:
        file.write(content)
