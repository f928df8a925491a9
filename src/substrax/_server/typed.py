"""The rules that need mypy, run on saved files by a process in the background."""

import ast
import asyncio
import contextlib
import difflib
import json
import logging
import os
import signal
import sys
from collections.abc import Callable, Sequence
from typing import NamedTuple

from substrax._analysis.finding import Finding, Span
from substrax._analysis.project.source import Source

_log = logging.getLogger(__name__)


class Saved(NamedTuple):
    """What was found in a file, and the lines that it had then."""

    findings: list[Finding]
    lines: list[str]


def _whole(source: Source, start: Span) -> Span:
    """mypy gives only where a finding starts."""
    nodes = (
        node
        for statement in source.body
        if statement.lineno <= start.line <= (statement.end_lineno or 0)
        for node in ast.walk(statement)
        if isinstance(node, ast.stmt | ast.expr) and (node.lineno, node.col_offset) == start[:2]
    )
    node = next(nodes, None)
    if node is not None and node.end_lineno == start.line:
        return start._replace(end_column=node.end_col_offset or 0)
    return start._replace(
        end_column=len(source.lines[start.line - 1].rstrip().encode(errors="replace"))
    )


def in_the_edited(saved: Saved | None, source: Source) -> list[Finding]:
    """Each moves with its line, and is gone once that line is changed."""
    if saved is None or not saved.findings:
        return []
    blocks = difflib.SequenceMatcher(None, saved.lines, source.lines).get_matching_blocks()
    moved = {old + step + 1: new + step + 1 for old, new, size in blocks for step in range(size)}
    kept = ((each, moved[each.span.line]) for each in saved.findings if each.span.line in moved)
    return [e._replace(span=_whole(source, Span(line, e.span.column, line, 0))) for e, line in kept]


class Typed:
    """One process at a time, since they would share mypy's cache."""

    def __init__(self, on_result: Callable[[], None], python: str | None) -> None:
        self.saved: dict[str, Saved] = {}
        self._on_result, self._python = on_result, python
        self._wanted: dict[str, Sequence[str]] = {}
        self._task: asyncio.Task[None] | None = None
        self._process: asyncio.subprocess.Process | None = None

    def ask(self, folder: str, paths: Sequence[str]) -> None:
        self._wanted[folder] = paths
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._work())

    async def _work(self) -> None:
        while self._wanted:
            folder = next(iter(self._wanted))
            paths = [each for each in self._wanted.pop(folder) if os.path.isfile(each)]
            if paths and os.path.isdir(folder):
                await self._run(folder, paths)

    async def _run(self, folder: str, paths: Sequence[str]) -> None:
        pipe = asyncio.subprocess.PIPE
        # -P keeps the project's own modules, such as a `random.py`, from being imported.
        command = (sys.executable, "-P", "-m", "substrax.cli._typed")
        self._process = await asyncio.create_subprocess_exec(
            *command, cwd=folder, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
        )
        request = json.dumps([paths, self._python]).encode()
        output, complaints = await self._process.communicate(request)
        has_failed, self._process = self._process.returncode != 0, None
        if complaints:
            _log.warning("%s", complaints.decode(errors="replace").rstrip())
        if not has_failed:
            for path, (rows, lines) in json.loads(output).items():
                findings = [Finding(path, Span(*span), *words) for span, *words in rows]
                self.saved[path] = Saved(findings, lines)
            self._on_result()

    def stop(self) -> None:
        self._wanted.clear()
        if self._process is not None and self._process.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                if sys.platform == "win32":
                    self._process.kill()
                else:
                    os.killpg(self._process.pid, signal.SIGKILL)
