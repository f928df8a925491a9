"""Runs `substrax check` on one installed package."""

import json
import re
import shutil
import time
from typing import NamedTuple

from tests.support import checkers

_IMPORTS_JAX = re.compile(rb"^\s*(import|from) (jax|flax|equinox)\b", re.MULTILINE)
_FAULT = re.compile(r"substrax failed|Traceback \(most recent call last\)")


class Place(NamedTuple):
    package: str
    file: str
    line: int
    code: str

    def __str__(self):
        return f"{self.package}: {self.file}:{self.line} [{self.code}]"


class Scan(NamedTuple):
    lines: int
    jax_lines: int
    """Those of the files that import jax, flax or equinox."""
    seconds: float
    findings: dict[Place, str]
    faults: list[str]


def scan(package):
    if not (paths := package.paths()):
        return Scan(0, 0, 0.0, {}, [f"{package.name}: nothing to scan in {package.folder}"])
    # A warm cache would hide both the time and a change to the analysis.
    shutil.rmtree(package.folder / ".substrax_cache", ignore_errors=True)
    if "*" in package.scanned:  # The files that these import are most of the package.
        settings = f"[tool.substrax]\ninclude = {json.dumps([str(each) for each in paths])}\n"
        (package.folder / "pyproject.toml").write_text(settings, encoding="utf-8")
    command = ("substrax", "check", "--format", "json", *paths)
    started = time.monotonic()
    result = checkers.run(*command, cwd=package.folder, env={"PYTHONSAFEPATH": "1"})
    seconds = time.monotonic() - started
    return Scan(*_lines(package), seconds, _findings(package, result), _faults(package, result))


def _lines(package):
    roots = [package.folder / path for path in package.paths()]
    files = [file for root in roots for file in (root.rglob("*.py") if root.is_dir() else [root])]
    texts = [file.read_bytes() for file in files]
    with_jax = filter(_IMPORTS_JAX.search, texts)
    return sum(text.count(b"\n") for text in texts), sum(text.count(b"\n") for text in with_jax)


def _findings(package, result):
    found = (json.loads(line) for line in result.stdout.splitlines() if line.startswith("{"))
    return {Place(package.name, _file(e), e["line"], e["code"]): e["message"] for e in found}


def _file(finding):
    """A notebook's lines are counted within each cell."""
    return f"{finding['file']}#{finding['cell']}" if finding.get("cell") else finding["file"]


def _faults(package, result):
    # Python also exits 1 on a crash, so that status needs a finding to go with it.
    finished = result.returncode == 0 or (result.returncode == 1 and result.stdout)
    if finished and not _FAULT.search(result.stdout + result.stderr):
        return []
    return [f"{package.name}: exit status {result.returncode}\n{result.stderr.strip()}"]
