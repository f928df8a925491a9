"""Lets a warm run skip reading the project, where no file that an earlier run read has changed.

mypy tells a plugin nothing of the end of a run, so each answer is appended as it is made, with
the stamps of what was read since the last. One stamp that no longer holds voids them all.
"""

import contextlib
import json
import os
import time
from typing import IO

from substrax._analysis.project.disk import read_bytes

_SECOND = 1_000_000_000
# A file can change again within one tick of its clock and keep its stamp.
_FINE_TICK, _COARSE_TICK = _SECOND // 20, 2 * _SECOND
_UNSETTLED = "unsettled"


class Ledger:
    def __init__(self, path: str | None, context: str) -> None:
        """With no path it keeps nothing. Answers hold only in the same `context`."""
        self._path, self._context = path, context
        self._started = time.time_ns()
        self._watched: set[str] = set()
        self._unwritten: dict[str, str] = {}
        self._file: IO[bytes] | None = None
        self.answers = self._read(path) if path else {}

    def watch(self, path: str) -> None:
        """Call it before reading a file or a folder on which an answer may rest."""
        if self._path and path not in self._watched:
            self._watched.add(path)
            stamp, changed = _stamp(path)
            tick = _FINE_TICK if changed % _SECOND else _COARSE_TICK
            self._unwritten[path] = stamp if changed + tick < self._started else _UNSETTLED

    def put(self, question: str, answer: str) -> None:
        if self._path is None or self.answers.get(question) == answer:
            return
        entry = json.dumps([self._context, question, answer, self._unwritten])
        try:
            self._file = self._file or self._open(self._path)
            self._file.write(f"{entry},".encode())
        except OSError:
            self._path = None
        self._unwritten.clear()

    def _open(self, path: str) -> IO[bytes]:
        if not self.answers or os.path.islink(path):
            # Emptying it would let another run go on writing answers that have lost their stamps.
            with contextlib.suppress(FileNotFoundError):
                os.remove(path)
        return open(path, "ab", buffering=0)

    def _read(self, path: str) -> dict[str, str]:
        answers: dict[str, str] = {}
        try:
            entries = json.loads(b"[" + read_bytes(path).removesuffix(b",") + b"]")
            for context, question, answer, stamps in entries:
                if context != self._context or any(_stamp(e)[0] != stamps[e] for e in stamps):
                    return {}
                answers[question] = answer
        except (OSError, ValueError, TypeError):
            return {}
        return answers


def _stamp(path: str) -> tuple[str, int]:
    """What changes with the content, and the time of the last change."""
    try:
        found = os.stat(path)
    except (OSError, ValueError):
        return "", 0
    stamp = f"{found.st_ino} {found.st_size} {found.st_mtime_ns} {found.st_ctime_ns}"
    # A program can set the other to any time, but Windows keeps a file's creation in this one.
    return stamp, found.st_mtime_ns if os.name == "nt" else found.st_ctime_ns
