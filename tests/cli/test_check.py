import json
import os
import pty
import shutil
import signal
import subprocess
import sys
import textwrap
import time

import pytest

from substrax._spec.codes import Code
from tests.cli.notebooks import notebook
from tests.support import checkers

CONFIG = """
    from dataclasses import dataclass
    @dataclass(frozen=True)
    class Run:
        seed: bytes
"""
USES_IT = """
    from config import Run
    from substrax.records import read_record
    def unannotated(data):
        size: int = "not our business"
        return read_record(Run, data)
"""
STATE = """
    class Base:
        def get_state(self):
            return {"step": self.step}
        def set_state(self, state):
            self.step = state["step"]
"""


@pytest.fixture
def check(tmp_path):
    folder = tmp_path / "my projét"

    def run(files, *arguments):
        checkers.write(folder, files)
        return checkers.run("substrax", "check", *arguments, cwd=folder)

    return run


def files_in(result):
    assert result.returncode in (0, 1), result.stderr
    return [json.loads(line)["file"] for line in result.stdout.splitlines()]


def test_only_our_findings_are_shown_with_source_and_fix(check):
    result = check({"config.py": CONFIG, "main.py": USES_IT})
    assert (result.returncode, result.stderr) == (1, "")
    assert result.stdout.splitlines() == [
        'main.py:5:12: Record field "Run.seed" is "bytes", which JSON cannot carry back '
        "(defined at config.py:4)  [record-field]",
        "    return read_record(Run, data)",
        "  fix: Declare it as str, holding its hex or base64; "
        "if a pydantic validator reads it, mark it CustomValidated[...]",
        "",
        "1 finding in 1 file",
        "  2 files checked",
        "  No array operations seen",
    ]
    assert check({"config.py": CONFIG.replace("bytes", "int")}).returncode == 0


def test_select_and_add_ignore_reach_the_record_rules(check):
    settings = {"pyproject.toml": '[tool.substrax]\nignore = ["record"]'}
    files = {"config.py": CONFIG, "main.py": USES_IT} | settings
    assert check(files).returncode == 0
    assert "Added 1 ignore comment" in check({}, "--select=record", "--add-ignore").stderr
    assert check({}, "--select=record").returncode == 0


def test_formats_for_ci(check):
    files = {"config.py": CONFIG, "a,b%.py": USES_IT}
    finding = json.loads(check(files, "--format", "json").stdout)
    assert [finding[key] for key in ("file", "line", "column", "code")] == [
        "a,b%.py",
        5,
        12,
        "record-field",
    ]
    assert finding["message"].startswith('Record field "Run.seed"')
    (annotation,) = check({}, "--format", "github").stdout.splitlines()
    assert annotation.startswith(
        "::error file=a%2Cb%25.py,line=5,col=12,title=record-field::Record"
    )


@pytest.mark.parametrize(
    ("files", "arguments", "says"),
    [
        ({"broken.py": "def f(:\n"}, [], "broken.py:1"),
        ({"main.py": ""}, ["main.py", "nowhere"], "nowhere: no such file"),
        ({"empty/notes.txt": ""}, ["empty"], "no .py"),
    ],
)
def test_it_exits_2_when_it_could_not_check(check, files, arguments, says):
    result = check(files, *arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert says in result.stderr
    assert "Traceback" not in result.stderr


def test_it_says_what_an_unresolved_import_hid(check):
    config = "from not_installed import Seed\n" + "".join(
        line[4:] + "\n" for line in CONFIG.splitlines()
    )
    unrelated = check({"config.py": config.replace("bytes", "int"), "main.py": USES_IT})
    assert (unrelated.returncode, unrelated.stderr) == (0, "")
    hidden = check({"config.py": config.replace("bytes", "Seed")})
    assert hidden.returncode == 0
    assert 'main.py:5: record field "Run.seed"' in hidden.stderr
    assert "not_installed" in hidden.stderr


def test_the_projects_paths_and_excludes_hold_and_its_plugins_do_not_matter(check):
    settings = """
        [tool.mypy]
        mypy_path = "lib"
        files = ["app"]
        exclude = ["generated/"]
        plugins = ["not_installed.plugin"]
        follow_imports = "skip"
        [[tool.mypy.overrides]]
        module = "legacy"
        disable_error_code = ["record-field"]
    """
    users = ["app/main.py", "app/legacy.py", "app/generated/old.py", "other/unlisted.py"]
    files = {"pyproject.toml": settings, "lib/config.py": CONFIG} | dict.fromkeys(users, USES_IT)
    assert files_in(check(files, "--format", "json")) == ["app/main.py"]


def test_folders_of_scripts_with_the_same_names(check):
    files = {
        "a/config.py": CONFIG.replace("bytes", "int"),
        "b/config.py": CONFIG,
        "random.py": "1/0",
    }
    assert files_in(
        check(files | {"a/main.py": USES_IT, "b/main.py": USES_IT}, "--format=json")
    ) == ["b/main.py"]


def test_two_copies_of_a_folder_are_both_reported(check):
    files = {f"run-{each}/main.py": CONFIG + USES_IT.replace("from config", "#") for each in "ab"}
    assert files_in(check(files, "--format=json")) == [*files]


def test_a_folder_imported_as_a_package_without_an_init_file(check):
    files = {"conf/config.py": CONFIG, "main.py": USES_IT.replace("config", "conf.config")}
    assert files_in(check(files, "--format=json")) == ["main.py"]


def test_records_are_checked_beside_a_file_that_does_not_parse(check):
    files = {
        "config.py": CONFIG,
        "main.py": USES_IT + "    import broken",
        "broken.py": "def f(:",
    }
    result = check(files, "--format=json")
    assert (result.returncode, json.loads(result.stdout)["file"]) == (2, "main.py")
    assert [line.split()[0] for line in result.stderr.splitlines()[1:]] == [
        "broken.py:1:",
    ]


def test_a_file_imported_under_two_names(check):
    files = {"conf/config.py": CONFIG, "conf/main.py": USES_IT + "    import conf.config"}
    assert files_in(check(files, "--format=json")) == ["conf/main.py"]


def test_a_record_in_a_notebook(check):
    cells = ["%pip install x", textwrap.dedent(CONFIG), "from substrax.records import read_record"]
    cells.append("é = 'é'; await f(read_record(Run, {}))")
    found = json.loads(check({"run.ipynb": notebook(*cells)}, "--format=json").stdout)
    assert [found[key] for key in ("file", "cell", "line")] == ["run.ipynb", 2, 5]
    cells[1] = cells[1].replace("bytes", "float")
    assert check({"run.ipynb": notebook(*cells)}).returncode == 0


def test_a_record_is_placed_in_characters_and_silenced_by_our_comment(check):
    main = USES_IT.replace("return read", "return 'éé', read")
    found = json.loads(check({"config.py": CONFIG, "main.py": main}, "--format=json").stdout)
    assert found["column"] == 18
    silenced = main.rstrip() + "  # substrax: ignore[record-field]"
    assert check({"main.py": silenced}).returncode == 0


def test_rules_are_reached_through_other_modules_and_installed_packages(
    check, tmp_path, monkeypatch
):
    installed = {
        "wraps/py.typed": "",
        "wraps/__init__.py": "from wraps.inner import load as load",
        "wraps/inner.py": "from wraps.api import read_record\nload = read_record",
        "wraps/api.py": "from substrax.records import read_record as read_record",
        "ns/outer/py.typed": "",
        "ns/outer/__init__.py": "from wraps.api import (\n    read_record as read_record,\n)",
        "far/py.typed": "",
        "far/__init__.py": "from ns import outer as outer",
    }
    checkers.write(tmp_path / "installed", installed)
    reaching = {
        "base.py": STATE,
        "heir.py": "from base import Base\nclass Heir(Base):\n"
        "    def set_state(self, state): self.step = state['steps']",
        "halves.py": "class A:\n    def get_state(self): return {'a': self.a}\n"
        "class B:\n    def set_state(self, state): self.a = state['b']",
        "mixed.py": "import halves\nclass Both(halves.A, halves.B): ...",
        "protocols.py": "from substrax.typing import Checkpointable as Saved",
        "opted.py": "from protocols import Saved\nclass Empty(Saved): ...",
        "configured.py": CONFIG + "        __pydantic_config__ = {}",
        "io_.py": "from substrax import records as kept",
        "indirect.py": "import config, io_\nio_.kept.read_record(config.Run, {})",
        "wrapped.py": "import config, wraps.api\nwraps.api.read_record(config.Run, {})",
        "distant.py": "import config, far\nfar.outer.read_record(config.Run, {})",
        "alias.py": "from keys import Key\ntype Path = tuple[Key, ...]",
    }
    others = {
        "config.py": CONFIG,
        "keys.py": "from jax.tree_util import DictKey as Key",
        "user.py": "from base import Base\nBase()  # get_state, substrax.records",
        "tree.py": "from substrax.typing import PyTree\ntype Params = PyTree",
    }
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "installed"))
    found = [json.loads(e) for e in check(reaching | others, "--format=json").stdout.splitlines()]
    assert {each["file"] for each in found} == reaching.keys() - {
        *("base.py", "halves.py", "protocols.py", "io_.py")
    }


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_leaves_no_child(tmp_path, number, status):
    body = "import numpy as np\n" + "def f():\n    return np.ones(2) + np.ones(2)\n" * 1000
    files = {f"m{each}.py": body for each in range(16)}
    checkers.write(tmp_path, files | {"main.py": "import substrax.records"})
    # A shell starts a background job with SIGINT ignored, and its children inherit that.
    in_the_foreground = (
        "import os, signal, sys; signal.signal(signal.SIGINT, signal.SIG_DFL); "
        "os.execv(sys.executable, [sys.executable, *sys.argv[1:]])"
    )
    command = [sys.executable, "-c", in_the_foreground, "-m", "substrax", "check"]
    with subprocess.Popen(
        command, cwd=tmp_path, stderr=subprocess.PIPE, start_new_session=True
    ) as process:
        while process.poll() is None and len(list(tmp_path.glob(".substrax_cache/*/*"))) < 20:
            time.sleep(0.02)
        process.send_signal(number)
        assert (process.wait(), process.stderr.read()) == (status, b"")
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)


def test_a_terminal_shows_progress_during_a_cold_run(tmp_path):
    body = "import numpy as np\n" + "def f():\n    return np.ones(2) + np.ones(2)\n" * 1000
    checkers.write(tmp_path, {f"m{each}.py": body for each in range(12)})
    reader, terminal = pty.openpty()
    command = [sys.executable, "-m", "substrax", "check"]
    result = subprocess.run(
        command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=terminal, check=True
    )
    os.close(terminal)
    assert b"Checking..." in os.read(reader, 4096)
    assert result.stdout.startswith(b"No findings\n")
    os.close(reader)


def test_scripts_with_no_suffix_and_nested_overrides(tmp_path):
    wrong = "import numpy as np\nnp.ones(2) + np.ones(3)"
    config = "[mypy]\n[mypy-old.*]\nignore_errors = True\n[mypy-old.sub.*]\nwarn_no_return = True"
    names = ("bin/train", "bin/eval", "old/__init__.py", "old/sub.py")
    files = {name: f"{wrong}  # {name}" for name in names}
    checkers.write(tmp_path, files | {"mypy.ini": config})
    result = checkers.run("substrax", "check", "bin/train", "bin/eval", "old", cwd=tmp_path)
    assert "\n2 findings in 2 files\n" in result.stdout


def test_it_finds_what_the_plugin_does(tmp_path):
    shutil.copytree(checkers.CASES, tmp_path, dirs_exist_ok=True)
    found = checkers.run("substrax", "check", "--format", "json", cwd=tmp_path).stdout
    places = [(e["file"], e["line"], e["code"]) for e in map(json.loads, found.splitlines())]
    assert sorted(places) == [each for each in checkers.marked(tmp_path) if each[2] in Code]


@pytest.mark.parametrize(
    ("module", "name"), [("jax", "ShapeDtypeStruct"), ("jax.sharding", "Mesh")]
)
def test_it_reads_the_classes_of_jax(tmp_path, module, name):
    record = f"""
        from dataclasses import dataclass
        from {module} import {name}
        from substrax.records import read_record
        @dataclass(frozen=True)
        class Run:
            like: {name}
        read_record(Run, {{}})
    """
    checkers.write(tmp_path, {"run.py": record})
    result = checkers.run("substrax", "check", cwd=tmp_path)
    assert (f'"Run.like" is "{name}"' in result.stdout, result.stderr) == (True, "")


def test_mypy_is_never_loaded_and_the_class_rules_only_where_they_apply(tmp_path):
    def loaded(name, text):
        checkers.write(tmp_path, {name: text, "config.py": CONFIG})
        profile = {"PYTHONPROFILEIMPORTTIME": "1"}
        return checkers.run("substrax", "check", name, cwd=tmp_path, env=profile).stderr

    with_rules = loaded("main.py", USES_IT + STATE)
    assert "_analysis.classes" in with_rules
    assert " mypy\n" not in with_rules
    assert "_analysis.classes" not in loaded("plain.py", "import config\nclass A(config.Run): ...")
