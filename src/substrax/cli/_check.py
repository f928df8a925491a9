"""`substrax check`: runs mypy with the plugin in a process of its own, and shows our findings."""

import json
import re
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from substrax._spec.codes import UNCHECKED, Code
from substrax.cli import _report, _stubs
from substrax.cli._report import Finding

CLEAN, FINDINGS, COULD_NOT_CHECK = 0, 1, 2

_QUIET_SECONDS = 1.5
_MOST_LISTED = 10


def check(paths: Sequence[str], output_format: str) -> int:
    if missing := [path for path in paths if not Path(path).exists()]:
        return _give_up([f"{path}: no such file or folder" for path in missing])
    if notebooks := [path for path in paths if path.endswith(".ipynb")]:
        return _give_up([f"{path}: export the notebook as a .py file first" for path in notebooks])
    status, output, complaints = _run_driver(paths)
    messages = [json.loads(line) for line in output.splitlines() if line.startswith("{")]
    if status != 0:
        return _give_up([*map(_describe, messages), *complaints.strip().splitlines()])
    sys.stderr.write(complaints)
    findings = sorted({Finding.from_mypy(each) for each in messages if each["code"] in Code})
    _report.show(findings, output_format)
    _tell_what_was_hidden(messages)
    _stubs.mention_if_stale()
    return FINDINGS if findings else CLEAN


def _run_driver(paths: Sequence[str]) -> tuple[int, str, str]:
    # -P keeps the project's own modules, such as a `random.py`, from being imported.
    command = [sys.executable, "-P", "-X", "utf8", "-m", "substrax.mypy._driver", *paths]
    started, line = time.monotonic(), ""
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdout=pipe, stderr=pipe, encoding="utf-8") as process:
        while True:
            try:
                output, complaints = process.communicate(timeout=0.5 if line else _QUIET_SECONDS)
            except subprocess.TimeoutExpired:
                if sys.stderr.isatty():
                    elapsed = time.monotonic() - started
                    line = f"Checking... {elapsed:.0f} s (later runs reuse what is read now)"
                    print(f"\r{line}", end="", file=sys.stderr, flush=True)
                continue
            if line:
                print(f"\r{' ' * len(line)}\r", end="", file=sys.stderr, flush=True)
            return process.returncode, output, complaints


def _describe(message: dict[str, Any]) -> str:
    line = message.get("line", -1)
    place = f"{message['file']}:{line}: " if line > 0 else f"{message.get('file') or 'mypy'}: "
    return place + "\n".join(filter(None, [message["message"], message.get("hint")]))


def _give_up(reasons: Sequence[str]) -> int:
    print("substrax could not check:", *reasons, sep="\n  ", file=sys.stderr)
    return COULD_NOT_CHECK


def _tell_what_was_hidden(messages: Sequence[dict[str, Any]]) -> None:
    hidden = sorted(
        {_describe({**each, "hint": None}) for each in messages if each["code"] == UNCHECKED}
    )
    if not hidden:
        return
    failures = (each["message"] for each in messages if each["code"].startswith("import"))
    modules = sorted({name for text in failures for name in re.findall(r'"([\w.]+)"', text)[:1]})
    more = [f"and {len(hidden) - _MOST_LISTED} more"] if len(hidden) > _MOST_LISTED else []
    print(
        "Not checked, because of unresolved imports:",
        *hidden[:_MOST_LISTED],
        *more,
        sep="\n  ",
        file=sys.stderr,
    )
    if modules:
        print(
            f"Install these, with their types, beside substrax: {', '.join(modules)}",
            file=sys.stderr,
        )
