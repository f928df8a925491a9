"""Does one job for each module, on all cores if there is enough to do."""

import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from substrax._analysis.project.modules import Module
from substrax.cli._progress import TICK_SECONDS, Progress

# Modules of one folder import much the same, which a process then parses once.
_MOST_IN_A_SHARE = 8

_jobs: list[Callable[[Module], Any]] = []
"""In a worker, its job."""


class WorkerError(Exception):
    pass


class Pool:
    def __init__(self, progress: Progress) -> None:
        self._progress = progress

    def run[T](
        self, job: Callable[[Module], T], modules: Sequence[Module], verb: str, worth: int
    ) -> Iterator[tuple[Module, T]]:
        """In any order. `worth` is the number of bytes for which the job repays a process."""
        workers = min(_cores(), len(modules), sum(map(_size, modules)) // worth)
        done = 0
        for share in (
            _in_processes(job, modules, workers) if workers > 1 else _in_turn(job, modules)
        ):
            done += len(share)
            self._progress.show(f"{verb} {done} of {len(modules)} files")
            yield from share


def _cores() -> int:
    allowed = getattr(os, "sched_getaffinity", None)
    return len(allowed(0)) if allowed else os.cpu_count() or 1


def _size(module: Module) -> int:
    try:
        return os.path.getsize(module.path)
    except OSError:
        return 0


def _in_turn[T](
    job: Callable[[Module], T], modules: Sequence[Module]
) -> Iterator[list[tuple[Module, T]]]:
    return ([(module, job(module))] for module in modules)


def _in_processes[T](
    job: Callable[[Module], T], modules: Sequence[Module], workers: int
) -> Iterator[list[tuple[Module, T]]]:
    import multiprocessing
    from concurrent import futures

    # A fork starts with all that was read and parsed so far.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    try:
        pool = futures.ProcessPoolExecutor(workers, context, _start, (job,))
    except (OSError, NotImplementedError):  # Some sandboxes have no semaphores.
        yield from _in_turn(job, modules)
        return
    size = max(1, min(_MOST_IN_A_SHARE, len(modules) // (4 * workers)))
    try:
        pending = {pool.submit(_do, modules[at : at + size]) for at in range(0, len(modules), size)}
        while pending:
            done, pending = futures.wait(pending, TICK_SECONDS, futures.FIRST_COMPLETED)
            yield [result for each in done for result in each.result()]
    except futures.BrokenExecutor as error:
        raise WorkerError("a worker died, perhaps for lack of memory: name fewer files") from error
    finally:
        for child in multiprocessing.active_children():
            child.kill()
        pool.shutdown(cancel_futures=True)


def _start(job: Callable[[Module], Any]) -> None:
    import threading

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent ends its workers.
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _jobs.append(job)


def _end_with_parent() -> None:
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _do(modules: Sequence[Module]) -> list[tuple[Module, Any]]:
    return [(module, _jobs[0](module)) for module in modules]
