"""How soon `substrax server` answers an edit, beside pyright's server, and its memory over time."""

import asyncio
import compileall
import random
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.check import BIN
from tests.benchmarks.timing import print_row, shown
from tests.support import checkers
from tests.support.editor import editing

MODELS = ("model_transformer", "model_cnn", "model_linen", "model_equinox", "model_configs")
MODEL_LINES, PROJECT_LINES, TIMED_EDITS, ALL_EDITS = 1000, 100_000, 300, 5000
NAME = "project/model.py"


def model():
    """The cases' models and their callers, each with its own names, and few of their mistakes."""
    text = "from project.part_0 import *\n"
    for index, name in enumerate(MODELS * 9):
        source = (checkers.CASES / f"array_shape/{name}.py").read_text()
        blocks = re.split(r"\n\n\n(?=\S)", source)
        kept = [each for each in blocks if index == 0 or not re.search("wrong_|Wrong", each)]
        part = "\n\n\n".join(kept)
        for own in re.findall(r"(?m)^(?:def|class) (\w+)", part):
            part = re.sub(rf"(?<![.\w]){own}\b(?!=)", f"{own}_{index}", part)
        text += f"{part}\n\n\n" if text.count("\n") < MODEL_LINES else ""
    return text


def lay_out(folder):
    text = model()
    part, count = text.partition("\n")[2], PROJECT_LINES // text.count("\n")
    parts = {f"project/part_{index}.py": part for index in range(count)}
    checkers.write(folder, {"project/__init__.py": "", NAME: text, **parts})
    return text


async def first_findings(folder, command):
    started = time.perf_counter()
    async with editing(folder, command=command) as editor:
        editor.open(NAME)
        await editor.found(NAME, until=bool)
        return time.perf_counter() - started


def memory_of(editor):
    status = Path(f"/proc/{editor.client._server.pid}/status").read_text()
    return int(re.search(r"VmRSS:\s*(\d+)", status)[1]) / 1024


async def edits(folder, text):
    """Each changes one number, and is taken back by the next. One in five does not parse."""
    rng, times, memory = random.Random(0), [], {}
    numbers = list(re.finditer(r"(?<=[(, ])\d+(?=[,)])", text))
    async with editing(folder) as editor:
        editor.open(NAME)
        await editor.found(NAME)
        for count in range(1, ALL_EDITS + 1):
            place = rng.choice(numbers)
            typed = f"{rng.randint(1, 99)}{' + (' * (count % 5 == 0)}"
            started = time.perf_counter()
            editor.edit(NAME, text[: place.start()] + typed + text[place.end() :])
            await editor.found(NAME)
            times.append(time.perf_counter() - started)
            if count in (TIMED_EDITS, ALL_EDITS // 2, ALL_EDITS):
                memory[count] = memory_of(editor)
    return times, memory


async def main(folder):
    text = lay_out(folder)
    pyright = [str(BIN / "pyright-langserver"), "--stdio"]
    commands = ([sys.executable, "-m", "substrax", "server"], pyright)
    ours, theirs = [min([await first_findings(folder, e) for _ in range(3)]) for e in commands]
    times, memory = await edits(folder, text)
    print_row(f"A model of {text.count('\n'):,} lines", "Figure")
    print_row("First findings", f"{shown(ours)}, {ours / theirs:.2f}x pyright's server")
    print_row("From an edit to its findings, median", shown(statistics.median(times)))
    print_row("From an edit to its findings, worst", shown(max(times)))
    for count, size in memory.items():
        print_row(f"Memory after {count:,} edits", f"{size:.0f} MB")


if __name__ == "__main__":
    compileall.compile_dir(checkers.ROOT / "src", quiet=1)
    with tempfile.TemporaryDirectory() as temporary:
        asyncio.run(main(Path(temporary).resolve()))
