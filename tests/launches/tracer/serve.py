"""Runs in a project's environment. Reads a launch from each line, and answers with its outcome."""

import builtins
import json
import os
import runpy
import signal
import sys
import traceback
from importlib import import_module
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

import abstract
import held_out_stand_ins
import stand_ins

_SECONDS = 120
_ROUND = 1000
# Imported once for all launches. None of them may start jax's threads, which a fork would lose.
_SHARED = ("flax.linen", "flax.training.checkpoints", "equinox", "haiku", "distrax", "grain")


def few_turns(turns):
    """Of a range, the first two, the last, and a round number, for what is done now and then."""
    turns = getattr(turns, "iterable", turns)
    if not isinstance(turns, range) or not turns:
        return islice(turns, 2)
    chosen = {*turns[:2], turns[-1] // _ROUND * _ROUND, turns[-1]}
    return sorted(each for each in chosen if each in turns)


def _refuse_network(event, _arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        print(f"The launch asked for the network: {event}", flush=True)
        os._exit(1)


def _prepare(launch):
    os.chdir(launch["folder"])
    os.environ["XLA_FLAGS"] = f"--xla_force_host_platform_device_count={launch['devices']}"
    sys.argv = launch["command"]
    sys.path[:1] = [str(Path(sys.argv[0]).resolve().parent), *launch["import_paths"]]
    sys.addaudithook(_refuse_network)
    builtins.few_turns = few_turns
    for name in ("services", *launch["stand_ins"]):
        (vars(stand_ins) | vars(held_out_stand_ins))[name]()


def _raised(error, top):
    traceback.print_exception(error)
    frames = traceback.extract_tb(error.__traceback__)
    places = [(Path(each.filename).resolve(), each.lineno) for each in frames]
    own = [(path, line) for path, line in places if path.is_relative_to(top) and path.exists()]
    path, line = own[-1]
    return {"raises": type(error).__name__, "at": f"{path.relative_to(top)}:{line}"}


def _outcome(launch, counts):
    _prepare(launch)
    try:
        runpy.run_path(str(Path(sys.argv[0]).resolve()), run_name="__main__")
    except (Exception, SystemExit) as error:
        if not isinstance(error, SystemExit) or error.code:
            return _raised(error, Path(launch["top"]))
    return {"parameters": sum(counts[each] for each in launch["trained"])}


def _answer(launch, counts):
    """In a process of its own, since a script may change flags, jax's options and the mesh."""
    answers = os.dup(1)
    with Path(launch["log"]).open("w") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    signal.alarm(_SECONDS)
    outcome = _outcome(launch, counts)
    print("Values given to optimizers:", counts, flush=True)
    os.write(answers, f"{json.dumps(outcome)}\n".encode())
    os._exit(0)


def main():
    abstract.trace_only()
    counts = abstract.count_optimized()
    for name in _SHARED:
        if find_spec(name.partition(".")[0]):
            import_module(name)
    for line in sys.stdin:
        if not os.fork():
            _answer(json.loads(line), counts)
        if os.wait()[1]:
            print("null", flush=True)


if __name__ == "__main__":
    main()
