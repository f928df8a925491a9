"""The command reads a project's own environment and versions, and runs nothing of it."""

import sys

import pytest

from substrax._analysis import versions
from substrax._analysis.project import environments, pins
from substrax._analysis.project.files import Files
from tests.support import checkers
from tests.support.environments import install, overlay

SIZED = "import numpy as np\nfrom sizes import N\nnp.ones(N) + np.ones(3)"
LISTED = """
    from flax import nnx
    class Stack(nnx.Module):
        def __init__(self, rngs):
            self.layers = [nnx.Linear(2, 2, rngs=rngs)]
"""
TRAP = "#!/bin/sh\ntouch ran\n"


def environment(name, packages):
    """One of Python 3.10, whose interpreter and start-up files would leave a trace."""
    site = {"trap.pth": "import os; open('ran', 'w')", **packages}
    return {
        f"{name}/pyvenv.cfg": "version = 3.10.4",
        f"{name}/bin/python": TRAP,
        **{f"{name}/lib/python3.10/site-packages/{path}": text for path, text in site.items()},
    }


def test_the_order_in_which_environments_are_taken(run, tmp_path):
    names = ["option", "setting", "active", "conda", ".venv"]
    files = {"work/a.py": SIZED, "pyproject.toml": '[tool.substrax]\npython = "setting"'}
    for size, name in enumerate(names, 10):
        files |= environment(name, {"sizes/__init__.py": f"N = {size}"})
    env = {"VIRTUAL_ENV": str(tmp_path / "active"), "CONDA_PREFIX": str(tmp_path / "conda")}

    def size(files, *arguments):
        result = run(files, "check", *arguments, env=env, cwd=tmp_path / "work")
        return int(result.stdout.partition("broadcast (")[2][:2])

    assert size(files, "--python", "../option/bin/python") == 10
    assert size({}) == 11
    assert size({"pyproject.toml": ""}) == 12
    del env["VIRTUAL_ENV"]
    assert size({}) == 13
    env["CONDA_DEFAULT_ENV"] = "base"
    assert size({}) == 14
    assert not list(tmp_path.rglob("ran"))


def test_shapes_reads_it_too(run):
    files = environment("env", {"sizes/__init__.py": "N = 7"})
    program = "import numpy as np\nfrom sizes import N\nx = np.ones(N)"
    assert "x: (7,)" in run(files | {"a.py": program}, "shapes", "a.py", "--python=env").stdout


@pytest.mark.parametrize("path", ["nowhere", "a.py", "."])
def test_what_is_no_environment_is_refused(run, path):
    result = run({"a.py": ""}, "check", "--python", path)
    assert (result.returncode, result.stdout) == (2, "")
    assert "the Python environment" in result.stderr


@pytest.mark.parametrize("command", [["check"], ["shapes", "a.py"]])
def test_mypys_interpreter_is_never_run(run, tmp_path, command):
    checkers.write(tmp_path, {"tool.sh": TRAP})
    (tmp_path / "tool.sh").chmod(0o755)
    files = {"pyproject.toml": '[tool.mypy]\npython_executable = "./tool.sh"'}
    result = run(files | {"a.py": "import substrax.records"}, *command)
    assert (result.returncode, (tmp_path / "ran").exists()) == (0, False)
    assert "never run" in result.stderr


def test_mypys_interpreter_names_the_environment(flagged):
    files = environment("env", {"sizes/__init__.py": "N = 2"}) | {"a.py": SIZED}
    assert flagged(files) == []
    assert flagged({"mypy.ini": "[mypy]\npython_executable = env/bin/python"}) == ["a.py"]


@pytest.mark.parametrize("layout", ['{"" = "src"}', '{"sizes" = "src/sizes", "other" = "b"}'])
def test_editable_installs(flagged, tmp_path, layout):
    """setuptools writes a path for the first layout, and an import hook for the second."""
    project = f"""
        [project]
        name = "sizes"
        version = "1"
        [tool.setuptools]
        package-dir = {layout}
    """
    files = {"pyproject.toml": project, "src/sizes/__init__.py": "N = 2", "b/__init__.py": ""}
    checkers.write(tmp_path / "library", files)
    python, _ = overlay(tmp_path / "env")
    install(python, "--no-deps", "--editable", tmp_path / "library")
    assert flagged({"app/a.py": SIZED}, "--python", python, cwd=tmp_path / "app") == ["a.py"]


def test_records_are_checked_with_the_projects_packages(flagged):
    record = "from dataclasses import dataclass\n@dataclass(frozen=True)\nclass Run:\n  seed: bytes"
    files = environment(".venv", {"lab/__init__.py": record, "lab/py.typed": ""})
    use = "import lab\nfrom substrax.records import read_record\nread_record(lab.Run, {})"
    assert flagged(files | {"a.py": use}) == ["a.py"]


def test_rules_follow_installed_versions_and_then_pins(flagged, tmp_path):
    assert flagged({"a.py": LISTED}) == ["a.py"]
    assert flagged({"requirements.txt": "flax==0.10.2"}) == []
    assert flagged(environment(".venv", {"flax-0.12.0.dist-info/METADATA": ""})) == ["a.py"]
    files = environment("bare", {}) | environment("old", {"flax-0.11.2.dist-info/METADATA": ""})
    assert flagged(files | {"requirements.txt": "flax>=0.12"}, "--python=old") == []
    assert flagged({}, "--python=bare") == ["a.py"]
    assert flagged({"requirements.txt": "flax>=0.10"}, "--python=bare") == []
    assert flagged({"requirements.txt": "flax"}, "--python=bare") == []


def test_each_folder_has_its_own_pins(flagged):
    files = {"new/a.py": LISTED, "old/a.py": LISTED, "old/requirements.txt": "flax<0.12"}
    assert flagged(files | {"requirements.txt": "flax==0.12.3"}) == ["new/a.py"]


def test_the_plugin_follows_pins(tmp_path):
    checkers.write(tmp_path, {"a.py": LISTED, "mypy.ini": checkers.PLUGIN_CONFIG})
    options = ("a.py", "--follow-imports=skip", "--ignore-missing-imports")
    assert [each.code for each in checkers.mypy(tmp_path, *options)] == ["module-state"]
    checkers.write(tmp_path, {"requirements.txt": "flax==0.10.2"})
    assert checkers.mypy(tmp_path, *options) == []


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("requirements.txt", "flaxen==2\n# flax==3\nFlax[all] == 0.10.2 ; os_name > 'a'  # why"),
        ("requirements.txt", "\ufeffflax==0.10.2 \\\r\n  --hash=sha256:1\r\n"),
        ("requirements/gpu.txt", "flax>=0.10.1,<0.11"),
        ("dev-requirements.txt", "flax~=0.10.0"),
        ("environment.yml", "dependencies:\n  - conda-forge::flax=0.10=pyh_0"),
        ("setup.py", "setup(install_requires=['flax==0.10.*'])"),
        ("setup.cfg", "[options]\ninstall_requires =\n    flax==0.10.2"),
        ("pyproject.toml", '[project]\nversion = "3"\ndependencies = ["flax (==0.10.2)"]'),
        ("pyproject.toml", '[tool.poetry.dependencies]\nflax = "^0.10.1"'),
        ("pyproject.toml", '[tool.poetry.dependencies]\nflax = {version = "~0.10"}'),
        ("uv.lock", 'version = 1\n[[package]]\nname = "flax"\nversion = "0.10.2"'),
        ("Pipfile.lock", '{"default": {"flax": {"version": "==0.10.2"}}}'),
    ],
)
def test_pins(tmp_path, name, text):
    checkers.write(tmp_path, {name: text})
    found = versions.Versions(pins.pinned_in(Files(), str(tmp_path)))
    assert found.at_least("flax", 0, 10) and found.below("flax", 0, 11)
    assert not found.at_least("flax", 0, 10, 3) and not found.below("flax", 0, 10, 2)


def test_a_lock_file_comes_first_and_two_lists_widen(tmp_path):
    files = {"requirements.txt": "jax==0.4.30\nflax==0.9", "requirements-tpu.txt": "jax==0.6.0"}
    checkers.write(tmp_path, files | {"uv.lock": '[[package]]\nname = "flax"\nversion = "0.12.0"'})
    found = versions.Versions(pins.pinned_in(Files(), str(tmp_path)))
    assert found.at_least("flax", 0, 12) and found.at_least("jax", 0, 4, 30)
    assert not found.at_least("jax", 0, 5) and not found.below("jax", 0, 6)


def test_an_interpreter_gives_the_folders_that_it_would_search():
    found = environments.at(sys.executable)
    assert found.site_packages in sys.path
    assert {*found.folders} <= {*sys.path}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_pin_in_an_included_file(command, tmp_path, encoding):
    checkers.write(tmp_path, {"a.py": f"{LISTED}    Stack(nnx.Rngs(0))"})
    (tmp_path / "requirements.txt").write_text("-r base.txt\n", encoding)
    for version, status in (("0.12.0", 1), ("0.10.2", 0)):
        (tmp_path / "base.txt").write_text(f"-r requirements.txt\nflax=={version}\n", encoding)
        checkers.write(tmp_path, environment("env", {}))
        assert command("check", "--python=env")[0] == status


def test_an_interpreter_by_its_name(command, tmp_path, monkeypatch):
    checkers.write(tmp_path, environment("env", {"sizes/__init__.py": "N = 7"}) | {"a.py": SIZED})
    (tmp_path / "env/bin/python").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "env/bin"))
    assert "(7,)" in command("check", "--python=python")[1]
    assert not list(tmp_path.rglob("ran"))


def test_a_missing_environment_is_traced_to_what_names_it(command, tmp_path, monkeypatch):
    monkeypatch.setenv("VIRTUAL_ENV", "gone")
    assert "which VIRTUAL_ENV names" in command("check")[2]
    (tmp_path / "pyproject.toml").write_text('[tool.substrax]\npython = "gone"')
    assert 'which the "python" setting names' in command("check")[2]
