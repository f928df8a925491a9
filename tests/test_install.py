"""substrax as a user installs it, run on projects outside the checkout."""

import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support import checkers
from tests.support.checkers import ROOT
from tests.support.environments import install, overlay

CONFIG = """
    from dataclasses import dataclass
    from pathlib import Path
    @dataclass(frozen=True)
    class Config:
        data: str | Path
"""
TRAIN = """
    import numpy as np
    from substrax.records import load_record
    from {package}config import Config
    config = load_record(Config, "run.json")  # finds: record-field
    total = np.ones(3) + np.ones(4)  # finds: array-shape
"""
FLAT = {"config.py": CONFIG, "train.py": TRAIN.format(package="")}
PROJECTS = {
    "no config, in a folder called café au lait": FLAT,
    "src layout": {
        "pyproject.toml": '[project]\nname = "app"',
        "src/app/__init__.py": "",
        "src/app/config.py": CONFIG,
        "scripts/train.py": TRAIN.format(package="app."),
    },
    "own config": FLAT
    | {
        "pyproject.toml": '[tool.mypy]\nstrict = true\nplugins = ["pydantic.mypy", "substrax.mypy"]'
    },
}


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)


def commit(folder):
    for arguments in (["init"], ["add", "."], ["commit", "-m", "All"], ["tag", "v1"]):
        git(folder, *arguments)


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clone")
    for name in ("src", "stubs"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".pre-commit-hooks.yaml"):
        shutil.copy(ROOT / name, folder)
    commit(folder)
    return folder


def installed(folder, *what):
    python, _ = overlay(folder, with_substrax=False)
    install(python, "--no-deps", *what)
    return python


@pytest.fixture(scope="module")
def from_wheel(clone, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    assert (
        checkers.run("hatchling", "build", "-t", "wheel", "-d", folder, cwd=clone).returncode == 0
    )
    return installed(folder / "environment", *folder.glob("*.whl"))


def command(python, *arguments, cwd):
    script = Path(python).with_name("substrax")
    return subprocess.run(
        [script, *arguments], cwd=cwd, capture_output=True, text=True, check=False
    )


@pytest.mark.parametrize("name", PROJECTS)
def test_a_wheel_checks_a_project(from_wheel, tmp_path, name):
    folder = tmp_path / name
    checkers.write(folder, PROJECTS[name])
    result = command(from_wheel, "check", cwd=folder)
    assert (result.returncode, result.stderr) == (1, "")
    for file, line, _ in checkers.marked(folder):
        assert f"{file}:{line}:" in result.stdout
    assert result.stdout.endswith("2 findings in 1 file\n")


def test_a_wheel_serves_mypy_beside_another_plugin(from_wheel, tmp_path):
    checkers.write(tmp_path, PROJECTS["own config"])
    found = checkers.mypy(tmp_path, ".", python=from_wheel)
    assert {each.code for each in found} == {"record-field", "array-shape"}


@pytest.mark.parametrize("how", ["wheel", "git", pytest.param("editable", marks=pytest.mark.slow)])
def test_each_install_builds_the_stubs(clone, from_wheel, tmp_path, how):
    sources = {"git": [f"git+{clone.as_uri()}@v1"], "editable": ["--editable", clone]}
    python = installed(tmp_path / "env", *sources[how]) if how in sources else from_wheel
    result = command(python, "stubs", "--out", "typings", cwd=tmp_path)
    assert result.returncode == 0 and " 0 corrections" not in result.stdout, result
    program = "import jax\n@jax.jit\ndef f(x: jax.Array) -> jax.Array:\n    return x\nf(1, 2)"
    config = '{"typeCheckingMode": "strict", "include": ["a.py"]}'
    checkers.write(tmp_path, {"a.py": program, "pyrightconfig.json": config})
    assert [each.line for each in checkers.pyright(tmp_path, python=python)] == [5]


@pytest.mark.slow
def test_the_pre_commit_hook(clone, tmp_path):
    project = tmp_path / "project"
    hooks = f"repos:\n- repo: {clone}\n  rev: v1\n  hooks:\n  - id: substrax-check"
    checkers.write(project, FLAT | {".pre-commit-config.yaml": hooks})
    commit(project)
    home = {"PRE_COMMIT_HOME": str(tmp_path / "home")}
    result = checkers.run("pre_commit", "run", "--all-files", cwd=project, env=home)
    assert result.returncode == 1 and "2 findings in 1 file" in result.stdout, result
