"""One line on a terminal that shows how far a long run has come."""

import sys
import time

TICK_SECONDS = 0.2
_QUIET_SECONDS = 1.0


class Progress:
    def __init__(self) -> None:
        self._started = time.monotonic()
        self._due = self._started + _QUIET_SECONDS
        self._line = ""

    def show(self, doing: str) -> None:
        now = time.monotonic()
        if now >= self._due and sys.stderr.isatty():
            self._due = now + TICK_SECONDS / 2
            self._write(f"Checking... {now - self._started:.0f} s, {doing}")

    def clear(self) -> None:
        if self._line:
            self._write("")

    def _write(self, line: str) -> None:
        print(f"\r{line.ljust(len(self._line))}\r", end="", file=sys.stderr, flush=True)
        self._line = line
