"""substrax as a user installs it, run on projects outside the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import checkers
from tests.support.checkers import ROOT
from tests.support.environments import environment_on, install, overlay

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
    assert "\n2 findings in 1 file\n" in result.stdout


def test_a_wheel_explains_a_rule(from_wheel, tmp_path):
    result = command(from_wheel, "rule", "key-reuse", cwd=tmp_path)
    assert result.returncode == 0 and "# finds: key-reuse" in result.stdout, result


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
    paths = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = {"PRE_COMMIT_HOME": str(tmp_path / "home"), "PATH": paths}
    python = environment_on("3.11", tmp_path / "runner", "pre-commit")
    result = checkers.run("pre_commit", "run", "--all-files", cwd=project, python=python, env=env)
    assert result.returncode == 1 and "2 findings in 1 file" in result.stdout, result


@pytest.mark.slow
def test_installing_changes_nothing_that_a_project_has(clone, tmp_path):
    pins = "jax==0.4.38 flax==0.10.2 equinox==0.11.10 numpy==1.26.4 pydantic==2.9.2 mypy==1.13.0"
    python = environment_on("3.12", tmp_path / "old", *pins.split())
    before = {each.name for each in tmp_path.glob("old/lib/*/site-packages/*.dist-info")}
    install(python, clone)
    assert before < {each.name for each in tmp_path.glob("old/lib/*/site-packages/*.dist-info")}
    subprocess.run([python, "-c", "import equinox, flax.nnx, substrax.arrays"], check=True)
    for module, says in (("substrax.records", "pydantic 2.14"), ("mypy", "mypy 2.4")):
        checkers.write(tmp_path, {"a.py": "", "mypy.ini": checkers.PLUGIN_CONFIG})
        result = checkers.run(module, "a.py", cwd=tmp_path, python=python)
        assert says in result.stdout + result.stderr
