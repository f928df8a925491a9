"""Analyses modules in a second process while mypy is busy with their types.

That process only fills the cache, so nothing waits for it and nothing is lost if it fails.
"""

import contextlib
import gc
import json
import os
import sys
from typing import IO, NoReturn

from substrax._analysis.project import cache
from substrax._analysis.project.checksums import version
from substrax._analysis.project.environments import Environment
from substrax._analysis.project.files import Files
from substrax._analysis.project.modules import Module, Search

# For less code, starting a process costs more than it saves.
_FEWEST_BYTES = 30_000
# It ends with mypy. This is for a mypy that runs inside a program that goes on.
_IDLE_SECONDS = 30


def analysed(reports: cache.Reports, module: Module) -> cache.Analysed:
    if kept := reports.kept(module):
        return kept
    from substrax._analysis.api import analyse  # A warm run need not load it.

    return reports.make(module, analyse)


class Ahead:
    def __init__(self, reports: cache.Reports) -> None:
        self._reports = reports
        self._waiting: list[object] = [
            [reports.store.folder, reports.search.project, reports.search.environment]
        ]
        self._bytes = 0
        self._pipe: IO[bytes] | None = None
        self._is_possible = reports.store.folder is not None and (os.cpu_count() or 1) > 1

    def expect(self, module: Module) -> None:
        if not self._is_possible or self._reports.kept(module):
            return
        self._waiting.append(module)
        with contextlib.suppress(OSError):
            self._bytes += os.path.getsize(module.path)
        if self._pipe or self._bytes > _FEWEST_BYTES:
            try:
                self._send()
            except OSError:
                self._is_possible = False

    def _send(self) -> None:
        if self._pipe is None:
            from subprocess import DEVNULL, PIPE, Popen

            command = [sys.executable, "-P", "-c", f"import {__name__} as m; m.serve()"]
            self._process = Popen(command, 0, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL)
            self._pipe = self._process.stdin
        while self._pipe and self._waiting:
            self._pipe.write(json.dumps(self._waiting.pop(0)).encode() + b"\n")


def serve() -> NoReturn:
    import queue
    import threading

    lines = queue.SimpleQueue[str]()

    def listen() -> None:
        for line in sys.stdin:
            lines.put(line)
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    gc.set_threshold(200_000, 30, 30)
    folder, project, environment = json.loads(lines.get())
    reports = cache.Reports(
        Search(Files(), project, Environment(*environment)), cache.Store(folder, version())
    )
    with contextlib.suppress(queue.Empty):
        while True:
            analysed(reports, Module(*json.loads(lines.get(timeout=_IDLE_SECONDS))))
    os._exit(0)
