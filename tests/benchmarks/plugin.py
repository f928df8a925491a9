"""What the plugin adds to mypy, and how `substrax check` compares, on `docs/examples`."""

import compileall
import shutil
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.timing import print_row, shown
from tests.support import checkers

COMMANDS = {
    "mypy": ("mypy", "--config-file", "plain.ini", "--cache-dir", ".plain_cache", "."),
    "mypy with the plugin": ("mypy", "--config-file", "plugin.ini", "."),
    "substrax check": ("substrax", "check"),
}


def seconds(command, folder, *, cold):
    for cache in folder.glob(".*_cache") if cold else ():
        shutil.rmtree(cache)
    started = time.perf_counter()
    result = checkers.run(*command, cwd=folder)
    assert result.returncode in (0, 1), result.stderr
    return time.perf_counter() - started


def best(folder, rounds, *, cold):
    runs = [
        {name: seconds(each, folder, cold=cold) for name, each in COMMANDS.items()}
        for _ in range(rounds)
    ]
    return {name: min(run[name] for run in runs) for name in COMMANDS}


def compare(folder, *, cold_rounds, warm_rounds):
    plain = checkers.PLUGIN_CONFIG.replace("plugins = substrax.mypy\n", "")
    checkers.write(folder, {"plain.ini": plain, "plugin.ini": checkers.PLUGIN_CONFIG})
    print_row("Run", *COMMANDS)
    cold = best(folder, cold_rounds, cold=True)
    for name, times in [("Cold", cold), ("Warm", best(folder, warm_rounds, cold=False))]:
        base = times.pop("mypy")
        print_row(name, shown(base), *(f"{each / base:.2f}x" for each in times.values()))


if __name__ == "__main__":
    # As pip does on installing it.
    compileall.compile_dir(checkers.ROOT / "src", quiet=1)
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary) / "project"
        source = sys.argv[1] if sys.argv[1:] else checkers.ROOT / "docs/examples"
        shutil.copytree(source, folder, ignore=shutil.ignore_patterns(".*"))
        compare(folder, cold_rounds=3, warm_rounds=15)
