"""`substrax stubs` as a command."""

import ast
import json
import re
import signal
import subprocess
import time

import pytest

from substrax._stubs.merge import Outcome, merge
from tests.support import checkers
from tests.support.environments import overlay


@pytest.fixture
def place(tmp_path):
    python, packages = overlay(tmp_path / "environment")
    project = tmp_path / "project"
    project.mkdir()

    def substrax(*arguments):
        return checkers.run("substrax", *arguments, cwd=project, python=python)

    return substrax, packages, project, python


def contents(folder):
    return {p.relative_to(folder): p.is_file() and p.read_bytes() for p in folder.rglob("*")}


def test_build_check_and_remove(place):
    substrax, packages, project, python = place
    before = contents(packages)
    assert "are missing. Run: substrax stubs" in substrax("stubs", "--check").stderr
    assert "corrections" in substrax("stubs").stdout
    first = contents(packages / "substrax-stubs.1")

    with subprocess.Popen([python, "-m", "substrax", "stubs"], cwd=project) as process:
        while not (packages / "substrax-stubs.0/jax-stubs").exists() and process.poll() is None:
            time.sleep(0.001)
        process.send_signal(signal.SIGKILL)
    assert substrax("stubs", "--check").returncode == 0

    substrax("stubs")
    (folder,) = packages.glob("substrax-stubs.[01]")
    assert contents(folder) == first

    manifest = json.loads((folder / "substrax-stubs.json").read_text())
    manifest["versions"]["jax"] = "0.1"
    (folder / "substrax-stubs.json").write_text(json.dumps(manifest))
    stale = substrax("stubs", "--check")
    assert stale.returncode == 1 and "other versions of jax (0.1, now" in stale.stderr
    (project / "empty.py").touch()
    assert "other versions of jax" in substrax("check").stderr

    assert substrax("stubs", "--remove").returncode == 0
    assert contents(packages) == before


def test_a_typings_folder_serves_both_checkers_and_keeps_other_files(place):
    substrax, _, project, python = place
    program = "import jax, optax\njax.config.update('jax_enable_x64', True)\noptax.sgd(0.1).nope\n"
    config = '{"typeCheckingMode": "strict", "include": ["a.py"], "reportUnusedExpression": false}'
    files = {"a.py": program, "pyrightconfig.json": config, "typings/mine.pyi": "x: int\n"}
    checkers.write(project, files)
    before = contents(project)
    said = substrax("stubs", "--out", "typings").stdout
    assert {each.line for each in checkers.pyright(project, python=python)} == {3}

    manual = (checkers.ROOT / "docs/stubs.md").read_text()
    line = re.search(r"^PYTHONPATH=(\S+) mypy (.*)$", manual, re.MULTILINE)
    assert line[0] in said
    options = ["--strict", "--cache-dir", project.parent / "cache", *line[2].split()]
    found = checkers.mypy(project, *options, python=python, env={"PYTHONPATH": line[1]})
    assert checkers.places(found) == [("a.py", 3, "attr-defined")]

    assert substrax("stubs", "--out", "typings", "--check").returncode == 0
    substrax("stubs", "--out", "typings", "--remove")
    assert contents(project) == before


def test_someone_elses_stubs_stop_it(place):
    substrax, packages, _, _ = place
    checkers.write(packages, {"jax-stubs/numpy.pyi": "x: int\n"})
    before = contents(packages)
    result = substrax("stubs")
    assert result.returncode == 2 and "other stubs for jax are installed" in result.stderr
    assert contents(packages) == before


def test_packages_that_are_not_installed_are_skipped(place):
    substrax, packages, _, _ = place
    (packages / "zz-outer.pth").write_text(f"{checkers.ROOT / 'src'}\n")
    result = substrax("stubs")
    assert result.returncode == 0 and "so skipped: jaxlib, jax, flax" in result.stdout


@pytest.mark.parametrize(
    ("upstream", "reason"),
    [
        ("def other(a, b): ...", "no longer defined there"),
        ("def f(b, a): ...", "its parameters are now (b, a)"),
        ("def f(a, b, *more): ...", 'a new parameter "*more"'),
        ("f = make()", "no longer a function"),
    ],
)
def test_a_correction_is_left_out_where_upstream_has_changed(upstream, reason):
    stub, outcome = ast.parse(upstream), Outcome()
    merge(stub, ast.parse("def f(a: int, b: int) -> int: ..."), "m", outcome)
    assert ast.dump(stub) == ast.dump(ast.parse(upstream))
    assert reason in outcome.left_out[0]


def test_a_new_option_of_upstream_is_kept():
    stub = ast.parse("def f(a, *, new: str = 'x'):\n  'Doc.'")
    merge(stub, ast.parse("def f(a: int) -> int: ..."), "m", Outcome())
    expected = "def f(a: int, *, new: str = 'x') -> int:\n  'Doc.'\n  ..."
    assert ast.dump(stub) == ast.dump(ast.parse(expected))
