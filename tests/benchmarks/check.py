"""A cold `substrax check` beside other checkers, how it grows, and what the plugin adds to mypy.

Name the tables to make (`peers`, `growth`, `plugin`), or none for all.
"""

import compileall
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks import plugin
from tests.benchmarks.stubs import PROJECTS
from tests.benchmarks.timing import print_row, shown
from tests.support import checkers
from tests.support.environments import install

BIN = Path(sys.executable).parent
COMMANDS = {
    "substrax": [BIN / "substrax", "check"],
    "pyright": [BIN / "pyright", "--pythonpath", sys.executable],
    "ruff": [BIN / "ruff", "check", "--no-cache"],
    "ty": [BIN / "ty", "check", "--python", sys.executable],
    "Pyrefly": [BIN / "pyrefly", "check", "--python-interpreter-path", sys.executable],
}
MODELS = ["model_transformer", "model_cnn", "model_mlp"]
SCRIPT_LINES = 200


def model_script():
    """Whole models from the cases, which hold no record and no checkpoint."""
    text = ""
    for name in MODELS:
        if text.count("\n") < SCRIPT_LINES:
            text += (checkers.CASES / f"array_shape/{name}.py").read_text()
    return text


def cold(command, folder):
    """Seconds, and the peak memory in MB of its largest process."""
    shutil.rmtree(folder / ".substrax_cache", ignore_errors=True)
    started = time.perf_counter()
    quiet = subprocess.DEVNULL
    with subprocess.Popen([*command, "."], cwd=folder, stdout=quiet, stderr=quiet) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert os.waitstatus_to_exitcode(status) in (0, 1), command
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def lines_in(folder):
    return sum(each.read_bytes().count(b"\n") for each in folder.rglob("*.py"))


def published(top):
    folder = top / "published"
    if not folder.exists():
        install(sys.executable, "--no-deps", "--target", folder, *PROJECTS)
        shutil.rmtree(folder / "bin", ignore_errors=True)
    return folder


def peers(top):
    checkers.write(top / "script", {"model.py": model_script()})
    training = (checkers.ROOT / "docs/examples/train.py").read_text()
    checkers.write(top / "training", {"train.py": training})
    print_row("Cold", *COMMANDS, "substrax / ty")
    for title, folder, rounds in [
        ("A model script", top / "script", 7),
        ("Records and a checkpoint", top / "training", 7),
        ("calibrax and datarax", published(top), 2),
    ]:
        (folder / "pyrefly.toml").touch()
        runs = [{n: cold(each, folder)[0] for n, each in COMMANDS.items()} for _ in range(rounds)]
        best = {name: min(run[name] for run in runs) for name in COMMANDS}
        ratio = f"{best['substrax'] / best['ty']:.1f}x"
        print_row(f"{title}, {lines_in(folder):,} lines", *map(shown, best.values()), ratio)


def growth(top):
    script = model_script()
    layouts = {
        "More files": lambda n: {f"model_{each}.py": script for each in range(20 * n)},
        "One longer file": lambda n: {
            "model.py": "".join(
                script.replace("Right", f"Right{each}").replace("Wrong", f"Wrong{each}")
                for each in range(4 * n)
            )
        },
    }
    print_row("Ten times the code", "Lines", "Time", "Memory")
    for title, files in layouts.items():
        figures = []
        for times in (1, 10):
            folder = top / f"{title} {times}"
            checkers.write(folder, files(times))
            figures.append(min(cold(COMMANDS["substrax"], folder) for _ in range(3)))
        (seconds, memory), (more_seconds, more_memory) = figures
        print_row(
            title,
            f"{lines_in(folder):,}",
            f"{shown(more_seconds)}, {more_seconds / seconds:.1f}x",
            f"{more_memory:.0f} MB, {more_memory / memory:.1f}x",
        )


def plugin_cost(top):
    plugin.compare("calibrax and datarax", published(top), {"Cold": 2, "Warm": 9})
    for count in (1, 50):
        folder = top / f"dense {count}"
        checkers.write(folder, {f"model_{each}.py": model_script() for each in range(count)})
        title = f"Array-dense, {lines_in(folder):,} lines"
        plugin.compare(title, folder, {"Cold": 2, "Every file edited": 4, "Warm": 9})


TABLES = {"peers": peers, "growth": growth, "plugin": plugin_cost}

if __name__ == "__main__":
    # As pip does on installing it.
    compileall.compile_dir(checkers.ROOT / "src", quiet=1)
    with tempfile.TemporaryDirectory() as temporary:
        for table in sys.argv[1:] or TABLES:
            TABLES[table](Path(temporary))
            print()
