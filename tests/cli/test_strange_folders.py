"""Checking a repository harms nothing, always ends, and says what it left out."""

import itertools
import json
import os
import subprocess
import sys

import pytest

from substrax import cli
from substrax._analysis.interpreter import statements
from tests.support import checkers

WRONG = "import numpy as np\nnp.ones(2) + np.ones(3)"
WITH_RECORDS = "import substrax.records\n" + WRONG


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("link", ["", "analysis", ".gitignore"])
def test_nothing_is_written_or_deleted_through_a_link(flagged, tmp_path, link):
    files = {"mine/2024-thesis/text": "kept", "mine/1/made-by-substrax": "", "mine/notes": "kept"}
    checkers.write(tmp_path, files | {"clone/a.py": WITH_RECORDS})
    path, before = tmp_path / "clone/.substrax_cache" / link, contents(tmp_path / "mine")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(tmp_path / ("mine/notes" if link == ".gitignore" else "mine"))
    assert flagged({}, cwd=tmp_path / "clone") == ["a.py"]
    assert contents(tmp_path / "mine") == before


def test_links_among_the_caches_own_files(flagged, tmp_path):
    assert flagged({"a.py": WITH_RECORDS, "notes": "kept"}) == ["a.py"]
    for path in [each for each in tmp_path.glob(".substrax_cache/**/*") if each.is_file()]:
        path.unlink()
        path.symlink_to(tmp_path / "notes")
    checkers.write(tmp_path, {".substrax_cache/mypy/2024/text": "kept"})
    assert flagged({"a.py": WITH_RECORDS + "\n"}) == ["a.py"]
    assert (tmp_path / "notes").read_text() == "kept"
    assert (tmp_path / ".substrax_cache/mypy/2024/text").exists()


def test_folders_that_link_to_each_other(flagged, tmp_path):
    names = [f"p{each:02}" for each in range(12)]
    imports = "".join(f"from . import {each}\n" for each in names)
    files = {f"clone/{each}/__init__.py": imports + WRONG for each in names}
    config = {"clone/mypy.ini": "[mypy]\nfiles = ., **/*.py", "neighbour.py": WRONG}
    checkers.write(tmp_path, files | config)
    for first, second in itertools.permutations(names, 2):
        (tmp_path / "clone" / first / second).symlink_to(f"../{second}")
    (tmp_path / "clone/up").symlink_to("..")
    found = flagged({}, cwd=tmp_path / "clone")
    assert found == [f"{each}/__init__.py" for each in names]


@pytest.mark.parametrize("arguments", [["check"], ["check", "a.py"]])
def test_a_pipe_is_named_and_not_read(run, tmp_path, arguments):
    for name in ("pipe.py", "mypy.ini", "requirements.txt"):
        os.mkfifo(tmp_path / name)
    result = run({"a.py": "import pipe\n" + WRONG}, *arguments)
    assert (result.returncode, result.stdout.startswith("a.py:3")) == (2, True)
    assert "pipe.py: cannot be read: it is not a regular file" in result.stderr


@pytest.mark.parametrize("output_format", ["text", "json", "github"])
def test_control_characters_are_shown_as_escapes(run, output_format):
    pattern = "import einops, numpy as np\neinops.rearrange(np.ones(2), 'a \\x1b[2J -> a')  # \x1b"
    files = {"a\x1b[2J\n::error ::.py": pattern, "b\x9b\r.py": "def f(:"}
    result = run(files, "check", "--format", output_format)
    said = result.stdout + result.stderr
    assert result.returncode == 2 and "b\\x9b\\r.py" in said and "[2J" in result.stdout
    assert said.replace("\n", "").isprintable() and "\n::error ::" not in said


def test_annotations_start_at_the_repository(run, tmp_path):
    files = {".git/HEAD": "", "sub/a.py": WRONG, "sub/b.py": "def f(:"}
    result = run(files, "check", "--format=github", cwd=tmp_path / "sub")
    first, second = result.stdout.splitlines()
    assert first.startswith("::error file=sub/a.py,line=2,col=1,title=array-shape::")
    assert second.startswith("::error file=sub/b.py,line=1,title=not checked::")


@pytest.mark.parametrize(
    ("name", "text", "says"),
    [
        ("b.ipynb", "", "b.ipynb: not a notebook (the file is empty)"),
        ("b.py", "import jax\nx = 1" + " + 1" * 3500, "b.py:2: this is nested too deeply"),
        ("b.py", "import jax\ndef f():\n  return 1" + " + 1" * 3500, "b.py:2: this is nested"),
        pytest.param(
            *("b.py", "name = t'{1}'", "a template string needs Python 3.14"),
            marks=pytest.mark.skipif(sys.version_info >= (3, 14), reason="It is no longer new"),
        ),
    ],
)
def test_what_was_not_checked_is_named(run, name, text, says):
    for files in ({"a.py": WRONG, name: text}, {}):
        result = run(files, "check", "--format=json")
        assert (result.returncode, json.loads(result.stdout)["file"]) == (2, "a.py")
        assert says in result.stderr


def test_an_unreadable_folder_is_named(tmp_path):
    checkers.write(tmp_path, {"a.py": WRONG, "locked/b.py": WRONG})
    (tmp_path / "locked").chmod(0)
    # Root reads everything, unless it gives up that right.
    limited = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.geteuid() == 0)
    command = [*limited, sys.executable, "-m", "substrax", "check"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    (tmp_path / "locked").chmod(0o700)
    assert (result.returncode, result.stdout.startswith("a.py:2")) == (2, True)
    assert "locked: this folder cannot be read" in result.stderr


@pytest.mark.parametrize("broken", [(statements.branching, "test"), (cli._check, "results_of")])
def test_a_fault_of_ours_is_status_2(tmp_path, monkeypatch, capsys, broken):
    checkers.write(tmp_path, {"a.py": f"{WRONG}\nif np: pass"})
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(*broken, lambda *_: 1 / 0)
    monkeypatch.setattr(cli.signal, "signal", lambda *_: None)
    assert cli.main(["check"]) == 2
    output, errors = capsys.readouterr()
    assert "substrax failed" in errors and "ZeroDivisionError" in errors
    assert output.startswith("a.py:2") == (broken[1] == "test")


def test_a_stub_hides_nothing(flagged):
    record = "from dataclasses import dataclass\nfrom substrax.records import read_record\n"
    record += "@dataclass(frozen=True)\nclass Run:\n  seed: bytes\nread_record(Run, {})"
    sized = "import numpy as np\nfrom sizes import N\nnp.ones(N) + np.ones(3)"
    files = {"a.py": WRONG, "b.py": record, "c.py": sized, "sizes.py": "N = 2"}
    stubs = {"a.pyi": "", "b.pyi": "class Run: ...", "sizes.pyi": "N: int"}
    assert flagged(files | stubs) == ["a.py", "b.py", "c.py"]
