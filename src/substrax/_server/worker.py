"""Runs the analysis beside the protocol's loop, and drops work that an edit has made stale."""

import asyncio
import gc
import itertools
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from substrax._server.checker import Poll

_TIDYINGS_FOR_A_FULL_ONE = 100


class Stale(BaseException):
    """It is no `Exception`, which the analysis would take for a fault of its own."""


class Worker:
    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "analysis")
        self._edits = 0
        self._tidyings = itertools.count(1)

    def outdate(self) -> None:
        self._edits += 1

    def tidy_up(self) -> None:
        """Free what the last edit left now, so that the collector does not run during the next."""
        # Only a full one frees what was kept over several edits, as an imported module is.
        is_full = next(self._tidyings) % _TIDYINGS_FOR_A_FULL_ONE == 0
        self._thread.submit(gc.collect, 2 if is_full else 0)

    async def run[T](self, job: Callable[[Poll], T]) -> T | None:
        """None if there was an edit before it was done."""
        edits = self._edits

        def poll() -> None:
            if self._edits != edits:
                raise Stale

        def attempt() -> T | None:
            try:
                poll()
                return job(poll)
            except Stale:
                return None

        result = await asyncio.wrap_future(self._thread.submit(attempt))
        return result if self._edits == edits else None
