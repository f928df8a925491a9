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


def clear_caches(folder):
    for cache in folder.glob(".*_cache"):
        shutil.rmtree(cache)


def edit_every_file(folder):
    for path in folder.rglob("*.py"):
        path.write_text(f"{path.read_text()}\n")


def change_nothing(_):
    pass


RUNS = {"Cold": clear_caches, "Every file edited": edit_every_file, "Warm": change_nothing}


def seconds(command, folder, prepare):
    prepare(folder)
    started = time.perf_counter()
    result = checkers.run(*command, cwd=folder)
    assert result.returncode in (0, 1), result.stderr
    return time.perf_counter() - started


def best(folder, rounds, prepare):
    runs = [
        {name: seconds(each, folder, prepare) for name, each in COMMANDS.items()}
        for _ in range(rounds)
    ]
    return {name: min(run[name] for run in runs) for name in COMMANDS}


def compare(title, folder, rounds):
    """`rounds` gives the number of each of the `RUNS` that is wanted."""
    plain = checkers.PLUGIN_CONFIG.replace("plugins = substrax.mypy\n", "")
    checkers.write(folder, {"plain.ini": plain, "plugin.ini": checkers.PLUGIN_CONFIG})
    print_row(title, *COMMANDS)
    for name, count in rounds.items():
        times = best(folder, count, RUNS[name])
        base = times.pop("mypy")
        print_row(name, shown(base), *(f"{each / base:.2f}x" for each in times.values()))


if __name__ == "__main__":
    # As pip does on installing it.
    compileall.compile_dir(checkers.ROOT / "src", quiet=1)
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary) / "project"
        source = sys.argv[1] if sys.argv[1:] else checkers.ROOT / "docs/examples"
        shutil.copytree(source, folder, ignore=shutil.ignore_patterns(".*"))
        compare("Run", folder, {"Cold": 3, "Warm": 15})
