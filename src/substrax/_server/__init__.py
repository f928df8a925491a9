"""`substrax server`: the analysis behind the language server protocol, over stdio."""

import gc
import logging
import os
import signal
import sys
import threading

from substrax._server.features import Server

# The analysis recurses once for each call that it follows.
_STACK_BYTES = 256 * 2**20


def run(python: str | None) -> int:
    """`python` names the environment of every folder."""
    protocol, sys.stdout = sys.stdout.buffer, sys.stderr
    threading.stack_size(_STACK_BYTES)
    # It warns of each request that a client cancels after the answer.
    logging.getLogger("pygls").setLevel(logging.ERROR)
    server = Server(python)

    def terminate(number: int, _: object) -> None:
        server.stop()
        os._exit(128 + number)  # The thread that reads stdin cannot be woken.

    for each in (signal.SIGTERM, signal.SIGINT):
        signal.signal(each, terminate)
    gc.freeze()
    gc.set_threshold(150_000, 10, 10)
    try:
        server.start_io(sys.stdin.buffer, protocol)
    finally:
        server.stop()
    return 0 if server.was_shut_down else 1
