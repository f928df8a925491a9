"""How many mistakes with keys, tracers, state and sharding substrax finds, beside jaxlint."""

import json
import shutil
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from tests.benchmarks.timing import print_row
from tests.support import checkers
from tests.support.checkers import CASES, HAZARDS
from tests.support.environments import install
from tests.support.hazards import cases

PEER = "jaxlint==0.1.0a1"


def write_apart(folder):
    """A file for each case, so that a finding in a shared function counts for the right one."""
    for name in HAZARDS:
        (folder / name).mkdir()
    for library in (path for name in HAZARDS for path in (CASES / name).glob("library.py")):
        shutil.copy(library, folder / library.parent.name)
    for case in cases("wrong", "right", "quiet"):
        (folder / case.folder / f"{case.name}.py").write_text(case.alone(), encoding="utf-8")
    checkers.write(folder, {"mypy.ini": "[mypy]\nexplicit_package_bases = True\n"})


def by_case(findings):
    codes = defaultdict(set)
    for path, code in findings:
        codes[f"{Path(path).parent.name}.{Path(path).stem}"].add(code)
    return codes


def by_substrax(folder):
    result = checkers.run("substrax", "check", "--format", "json", cwd=folder)
    assert result.returncode == 1, result.stderr
    return by_case((e["file"], e["code"]) for e in map(json.loads, result.stdout.splitlines()))


def by_jaxlint(folder):
    """Its errors, and its errors with its warnings. Its rules about docstrings are left out."""
    with tempfile.TemporaryDirectory() as target:
        install(sys.executable, "--only-binary", ":all:", "--target", target, PEER)
        command = ("jaxlint", "check", "--no-doc", "--format", "json", ".")
        found = json.loads(checkers.run(*command, cwd=folder, env={"PYTHONPATH": target}).stdout)
    errors = [each for each in found if each["severity"] == "error"]
    return [by_case((e["path"], e["rule_id"]) for e in each) for each in (errors, found)]


def score(codes, folders, is_ours):
    """A wrong twin is found by a code that its right twin lacks: of ours, only by its own."""
    wrong = [each for each in cases("wrong") if each.folder in folders]
    right = [each for each in cases("right", "quiet") if each.folder in folders]
    telling = {each: codes[str(each)] - codes[str(each.twin())] for each in wrong}
    found = [k for k, v in telling.items() if (k.folder.replace("_", "-") in v if is_ours else v)]
    flagged = [each for each in right if codes[str(each)]]
    return f"{len(found)} of {len(wrong)}", f"{len(flagged)} of {len(right)}"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        write_apart(Path(temporary))
        ours, peers = by_substrax(temporary), by_jaxlint(temporary)
    titles = ("substrax", "jaxlint's errors", "jaxlint with warnings")
    print_row("Code", *(f"{title}: {each}" for title in titles for each in ("found", "false")))
    for title, folders in {**{e.replace("_", "-"): [e] for e in HAZARDS}, "All": HAZARDS}.items():
        scores = [score(each, folders, is_ours=each is ours) for each in (ours, *peers)]
        print_row(title, *(cell for each in scores for cell in each))
