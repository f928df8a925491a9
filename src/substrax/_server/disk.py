"""Notices that a file or folder which was read has changed, whether or not the client says so."""

import os

type _Signature = tuple[int, int, int] | None


def _signature(path: str) -> _Signature:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


class Disk:
    def __init__(self) -> None:
        self._seen: dict[str, _Signature] = {}

    def watch(self, path: str) -> None:
        if path not in self._seen:
            self._seen[path] = _signature(path)

    def has_changed(self) -> bool:
        return any(_signature(path) != seen for path, seen in self._seen.items())

    def forget(self) -> None:
        self._seen.clear()
