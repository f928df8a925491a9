"""Work that an edit has made stale is dropped, however far it has come."""

import asyncio
import threading

import pytest

from substrax._server.worker import Worker
from tests.support.editor import SECONDS


@pytest.mark.parametrize("polls", [True, False])
async def test_an_edit_drops_the_running_job_and_the_waiting_one(polls):
    worker, started, edited, finished = Worker(), threading.Event(), threading.Event(), []

    def running(poll):
        started.set()
        edited.wait(SECONDS)
        if polls:
            poll()
        finished.append("running")
        return "stale"

    jobs = asyncio.gather(worker.run(running), worker.run(lambda _: finished.append("waiting")))
    assert await asyncio.to_thread(started.wait, SECONDS)
    worker.outdate()
    edited.set()
    assert await jobs == [None, None]
    assert finished == ([] if polls else ["running"])
    assert await worker.run(lambda _: "fresh") == "fresh"
