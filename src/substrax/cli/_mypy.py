"""Runs mypy in a process of its own, for the rules that need its types."""

import contextlib
import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Generator, Sequence
from typing import Any, NamedTuple

from substrax._analysis.project.files import NOTEBOOK, Files, digest_of
from substrax._analysis.project.modules import SCRIPT, Module
from substrax.cli._graph import Graph, reached
from substrax.cli._progress import TICK_SECONDS, Progress
from substrax.cli._project import CACHE, Project

# Asking for the plugin first says so if mypy is too old.
_DRIVER = (
    "import mypy.version, runpy, substrax.mypy; substrax.mypy.plugin(mypy.version.__version__); "
    "runpy.run_module('substrax.mypy._driver', run_name='__main__')"
)

type _Batch = dict[str, Module]
"""The modules of one run of mypy, by name."""


class Outcome(NamedTuple):
    messages: list[dict[str, Any]]
    complaints: str
    has_failed: bool


@contextlib.contextmanager
def started(
    modules: Sequence[Module], graph: Graph, project: Project
) -> Generator[Callable[[Progress], Outcome]]:
    """Gives the function that waits for it."""
    # -P keeps the project's own modules, such as a `random.py`, from being imported.
    command = [sys.executable, "-P", "-X", "utf8", "-c", _DRIVER, CACHE]
    pipe = subprocess.PIPE
    with tempfile.TemporaryFile("w+") as request:
        batches = [_sources(each, graph, project.files) for each in _batches(modules, graph)]
        json.dump([project.config.path, project.environment.folders, batches], request)
        request.seek(0)
        with subprocess.Popen(command, stdin=request, stdout=pipe, stderr=pipe) as process:
            try:
                yield lambda progress: _wait(process, progress)
            finally:
                process.kill()
                process.wait()


def _wait(process: subprocess.Popen[bytes], progress: Progress) -> Outcome:
    while True:
        try:
            output, complaints = process.communicate(timeout=TICK_SECONDS)
        except subprocess.TimeoutExpired:
            progress.show("reading types (later runs reuse them)")
            continue
        messages = [json.loads(line) for line in output.splitlines() if line.startswith(b"{")]
        return Outcome(messages, complaints.decode(errors="replace"), process.returncode != 0)


def _batches(modules: Sequence[Module], graph: Graph) -> list[_Batch]:
    """mypy refuses two modules of one name, as two folders of scripts often have."""
    by_root: dict[str, list[Module]] = defaultdict(list)
    for module in modules:
        by_root[module.root].append(module)
    batches: list[_Batch] = []
    for group in by_root.values():
        whole = _with_imports(group, graph)
        is_whole = set(group) <= set(whole.values())
        for part in [whole] if is_whole else [_with_imports([each], graph) for each in group]:
            room = next((each for each in batches if _agree(each, part)), None)
            if room is None:
                batches.append(part)
            else:
                room |= part
    return batches


def _with_imports(modules: Sequence[Module], graph: Graph) -> _Batch:
    batch: _Batch = {}
    for each in reached(modules, lambda e: (*graph[e].imported, *graph[e].packages)):
        # Scripts and notebooks all have one name, and nothing imports them.
        unique = f"_script_{digest_of(ascii(each.path).encode())}"
        batch.setdefault(unique if each.name == SCRIPT else each.name, each)
    return batch


def _agree(batch: _Batch, other: _Batch) -> bool:
    return all(batch.get(name, each).path == each.path for name, each in other.items())


def _sources(batch: _Batch, graph: Graph, files: Files) -> list[tuple[str, str, str, str | None]]:
    """Each with the text that mypy is to read, where it cannot read the file itself."""
    first = {each.path: name for name, each in reversed(batch.items())}

    def text(name: str, module: Module) -> str | None:
        if module.path.endswith(NOTEBOOK) or first[module.path] != name:
            source = files.source(module.name, module.path)
            return source.text if source.body else ""
        return "" if graph[module].outline.problems else None

    return [(name, each.path, each.root, text(name, each)) for name, each in batch.items()]
