"""Runs `substrax check` on one package or repository."""

import itertools
import json
import re
import shutil
import tempfile
import time
import venv
from typing import NamedTuple

from tests.real_code.packages import ensure_installed
from tests.real_code.repository import Repository
from tests.real_code.sources import count_lines, parses
from tests.support import checkers

_FAULT = re.compile(r"substrax failed|Traceback \(most recent call last\)")
_NOT_CHECKED = "substrax could not check:\n"
_IN_A_FILE = re.compile(r"(.+?\.(?:py|ipynb)):")


class Place(NamedTuple):
    project: str
    file: str
    line: int
    code: str

    def __str__(self):
        return f"{self.project}: {self.file}:{self.line} [{self.code}]"


class Said(NamedTuple):
    message: str
    related: tuple[str, ...] = ()


class Scan(NamedTuple):
    lines: int
    jax_lines: int
    seconds: float
    findings: dict[Place, Said]
    unparsed: set[str]
    """The files that are not Python, in whole or in a cell. That is their authors' fault."""
    faults: list[str]


def scan(project):
    return (_scan_repository if isinstance(project, Repository) else _scan_package)(project)


def _scan_repository(repository):
    repository.checkout()
    # With nothing installed, the versions are those that the repository pins.
    with tempfile.TemporaryDirectory() as empty:
        venv.create(empty, symlinks=True)
        return _check(repository, ["."], "--python", empty)


def _scan_package(package):
    ensure_installed(package)
    if not (paths := package.paths()):
        return Scan(0, 0, 0.0, {}, set(), [f"nothing to scan in {package.folder}"])
    if "*" in package.scanned:  # The files that these import are most of the package.
        settings = f"[tool.substrax]\ninclude = {json.dumps([str(each) for each in paths])}\n"
        (package.folder / "pyproject.toml").write_text(settings, encoding="utf-8")
    return _check(package, paths)


def _check(project, paths, *options):
    # A warm cache would hide both the time and a change to the analysis.
    shutil.rmtree(project.folder / ".substrax_cache", ignore_errors=True)
    command = ("substrax", "check", "--format", "json", *options, *paths)
    started = time.monotonic()
    result = checkers.run(*command, cwd=project.folder, env={"PYTHONSAFEPATH": "1"})
    seconds = time.monotonic() - started
    lines = count_lines(project.folder / path for path in paths)
    return Scan(*lines, seconds, _findings(project, result), *unchecked(project.folder, result))


def _findings(project, result):
    printed = (json.loads(line) for line in result.stdout.splitlines() if line.startswith("{"))
    return {
        Place(project.name, _file(e), e["line"], e["code"]): Said(
            e["message"], tuple(e.get("related", ()))
        )
        for e in printed
        if "code" in e
    }


def _file(finding):
    """A notebook's lines are counted within each cell."""
    return f"{finding['file']}#{finding['cell']}" if finding.get("cell") else finding["file"]


def unchecked(folder, result):
    """The files that do not parse, and the faults of substrax."""
    lines = result.stderr.partition(_NOT_CHECKED)[2].splitlines()
    listed = itertools.takewhile(lambda line: line.startswith("  "), lines)
    files = {_unparsed(folder, line.strip()) for line in listed}
    # Python also exits 1 on a crash, so that status needs a finding to go with it.
    is_explained = {0: True, 1: bool(result.stdout), 2: bool(files) and None not in files}
    if is_explained.get(result.returncode) and not _FAULT.search(result.stdout + result.stderr):
        return files, []
    return files - {None}, [f"exit status {result.returncode}\n{result.stderr.strip()}"]


def _unparsed(folder, complaint):
    """The file that a complaint names, if it does not parse. Only substrax can parse a cell."""
    named = _IN_A_FILE.match(complaint)
    if not named or _FAULT.search(complaint) or not (folder / named[1]).is_file():
        return None
    return named[1] if named[1].endswith(".ipynb") or not parses(folder / named[1]) else None
