"""Runs substrax, ty or Pyrefly on some files of a checkout."""

import json
import re
import shutil
import sys
import tempfile
import venv

from tests.real_bugs.matching import Finding
from tests.real_bugs.sources import line_in
from tests.real_code.scanning import unchecked
from tests.support import checkers

_PLACE = r"(?P<file>.+?)(?:(?::cell |#)(?P<cell>\d+))?:(?P<line>\d+):"
_TY = rf"^{_PLACE}\d+: (?:error|warning)\[(?P<code>[\w-]+)\] (?P<message>.*)$"
_PYREFLY = rf"^ ?(?:ERROR|WARN) {_PLACE}[\d:-]+: (?P<message>.*) \[(?P<code>[\w-]+)\]$"
# These tell only that a project's dependencies are not ours.
_IMPORT_ERRORS = {
    *("import-not-found", "possibly-missing-import"),
    *("missing-import", "missing-module-attribute", "missing-source", "untyped-import"),
}


class CheckerFault(Exception):
    """The checker failed, so its silence says nothing."""


def by_substrax(folder, files):
    # A warm cache would hide a change to the analysis.
    shutil.rmtree(folder / ".substrax_cache", ignore_errors=True)
    # With nothing installed, the versions are those that the repository pins.
    with tempfile.TemporaryDirectory() as empty:
        venv.create(empty, symlinks=True)
        result = _run(folder, "substrax", "--format", "json", "--python", empty, *files)
    unparsed, faults = unchecked(folder, result)
    if unparsed or faults:
        raise CheckerFault("\n".join(faults) or result.stderr.strip())
    printed = (json.loads(line) for line in result.stdout.splitlines() if line.startswith("{"))
    return [_finding(folder, each) for each in printed if "code" in each]


def by_ty(folder, files):
    options = ("--python", sys.executable, "--output-format", "concise")
    return _read(_TY, folder, files, _run(folder, "ty", *options, *files))


def by_pyrefly(folder, files):
    # Without a config file it would run only its basic checks.
    options = ("--preset", "default", "--output-format", "min-text")
    result = _run(folder, "pyrefly", *options, "--python-interpreter-path", sys.executable, *files)
    return _read(_PYREFLY, folder, files, result)


PEERS = {"ty": by_ty, "Pyrefly": by_pyrefly}


def _run(folder, checker, *arguments):
    # The safe path keeps Python from importing the checkout's modules in place of its own.
    return checkers.run(checker, "check", *arguments, cwd=folder, env={"PYTHONSAFEPATH": "1"})


def _read(pattern, folder, files, result):
    printed = [each.groupdict() for each in re.finditer(pattern, result.stdout, re.MULTILINE)]
    if result.returncode not in (0, 1) or (result.returncode and not printed):
        raise CheckerFault(f"exit status {result.returncode}\n{result.stderr.strip()}")
    kept = (each for each in printed if each["file"] in files)
    return [_finding(folder, each) for each in kept if each["code"] not in _IMPORT_ERRORS]


def _finding(folder, printed):
    named = (re.match(_PLACE, each) for each in printed.get("related", ()))
    related = tuple(_place(folder, each.groupdict()) for each in named if each)
    return Finding(*_place(folder, printed), printed["code"], printed["message"], related)


def _place(folder, printed):
    file, cell = printed["file"], int(printed.get("cell") or 0)
    return file, line_in(folder / file, cell, int(printed["line"]))
