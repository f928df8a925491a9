"""The analysis as mypy runs it."""

import os
import re
import shutil
import subprocess
import sys
import time

import pytest

from tests.support import checkers

PROJECT = {
    "settings.py": """
        def describe() -> str:
            return "small"
        WIDTH = 3
    """,
    "kinds.py": """
        from substrax.arrays import NDArray, Shape
        Pair = NDArray[Shape[2]]
    """,
    "parts/__init__.py": "from parts.weights import weights as weights",
    "parts/weights.py": """
        import numpy as np
        from settings import WIDTH
        def weights():
            return np.ones((WIDTH, 2))
    """,
    "head.py": """
        from kinds import Pair
        def use(x: Pair) -> None: ...
    """,
    "main.py": """
        import numpy as np
        from head import use
        from parts import weights
        def run() -> None:
            use(np.ones(3) @ weights())
            np.ones(2) + np.ones(3)  # type: ignore[array-shape]
    """,
}


def test_findings_follow_edits_to_other_modules_in_every_mode(modes):
    checkers.write(modes.folder, PROJECT)
    modes.check()
    wrong = [("main.py", 5, "array-shape")]
    [found] = modes.edit("settings.py", "3", "4", wrong)
    assert '4 is from "WIDTH"' in found.message
    modes.edit("parts/weights.py", "(WIDTH, 2)", "(WIDTH - 1, 2)")
    modes.edit("kinds.py", "[2]", "[5]", wrong)
    modes.edit("main.py", "weights())", "weights() @ np.ones((2, 5)))")
    modes.edit("parts/weights.py", "2))", "7))", wrong)


WRONG = "import numpy as np\nnp.ones(2) + np.ones(3)"
STATE = """
    class Counter:
        def get_state(self):
            return {"step": self.step}
        def set_state(self, state):
            self.step = state["steps"]
"""


@pytest.fixture(scope="module")
def warm_cache(tmp_path_factory):
    folder = tmp_path_factory.mktemp("warm")
    checkers.write(folder, {"warm.py": "import numpy", "mypy.ini": checkers.QUICK_CONFIG})
    assert checkers.mypy(folder, ".") == []
    return folder


@pytest.fixture
def project(tmp_path, warm_cache):
    return shutil.copytree(warm_cache, tmp_path / "project")


def test_an_edit_to_a_body_rechecks_only_the_importers_whose_findings_change(project):
    def rechecked(name, old, new):
        checkers.write(project, {name: PROJECT[name].replace(old, new)})
        log = checkers.run("mypy", "-v", ".", "--warn-unused-ignores", cwd=project).stderr
        return re.findall(r"Writing (\S+) [^/\s]\S*\.py ", log)

    checkers.write(project, PROJECT)
    assert checkers.mypy(project, ".", "--warn-unused-ignores") == []
    assert rechecked("settings.py", "small", "large") == ["settings"]
    assert rechecked("parts/weights.py", "np.ones", "np.zeros") == ["parts.weights"]
    assert rechecked("parts/weights.py", "WIDTH, 2", "4, 2") == ["parts.weights", "main"]
    checkers.write(project, {"user.py": "import main, settings"})
    assert rechecked("parts/weights.py", "np.ones", "np.ones") == ["parts.weights", "main", "user"]
    assert rechecked("main.py", "use(np", "np.ones(4) + np.ones(5); use(np") == ["main"]
    assert rechecked("main.py", "use(np", "\n            np.ones(4) + np.ones(5); use(np") == [
        "main"
    ]


def test_a_warm_run_reads_no_module_and_misses_no_change(project):
    def run(files):
        checkers.write(project, files)
        time.sleep(0.1)  # A file that has only just changed is read again by the next run.
        result = checkers.run("mypy", "app", cwd=project, env={"PYTHONPROFILEIMPORTTIME": "1"})
        codes = [each.code for each in checkers.errors_in(result)]
        return codes.count("array-shape"), " substrax._analysis.project.source\n" in result.stderr

    def found(files):
        count, _ = run(files)
        assert run({}) == (count, False)
        return count

    main = "import numpy as np\nfrom sizes import N\nnp.ones(N) + np.ones(3)"
    assert found({"app/main.py": main}) == 0
    assert found({"sizes.py": "N = 2"}) == 1
    assert found({"sizes.py": "N = 3"}) == 0
    assert found({"app/sizes.py": "N = 4"}) == 1
    assert found({"app/pyproject.toml": '[tool.substrax]\nignore = ["array"]'}) == 0
    assert found({"app/pyproject.toml": ""}) == 1
    assert found({".mypy_cache/substrax/ledger": "[1, 2"}) == 1
    shutil.rmtree(project / ".mypy_cache/substrax")
    assert found({"app/sizes.py": "N = 3"}) == 0


def test_the_daemon_follows_our_settings(modes):
    wrong = [("main.py", 2, "array-shape")]
    checkers.write(modes.folder, {"main.py": WRONG, "pyproject.toml": "[tool.substrax]"})
    modes.check(wrong)
    modes.edit("pyproject.toml", "]", ']\nignore = ["array-shape"]')
    checkers.write(
        modes.folder, {"pyproject.toml": '[tool.substrax]\nignore = ["array-shape"] # why'}
    )
    assert "Restarting" not in checkers.run("mypy.dmypy", "run", "--", ".", cwd=modes.folder).stdout


def test_our_settings_and_comments_hold_for_every_rule(project):
    comments = {
        "shape_comment.py": WRONG + "  # substrax: ignore[array-shape]",
        "state_comment.py": STATE.replace('"]', '"]  # substrax: ignore[checkpoint]').replace(
            "step}", "step}  # substrax: ignore"
        ),
    }
    checkers.write(project, {"shape.py": WRONG, "state.py": STATE} | comments)

    def files_with(settings):
        checkers.write(project, {"pyproject.toml": f"[tool.substrax]\n{settings}"})
        return {each.file for each in checkers.mypy(project, ".")}

    assert files_with("") == {"shape.py", "state.py"}
    assert files_with('ignore = ["array-shape"]') == {"state.py"}
    assert files_with('per-file-ignores = {"st*.py" = ["checkpoint"]}') == {"shape.py"}
    checkers.write(project, {"pyproject.toml": "[tool.substrax]\nignores = []"})
    result = checkers.run("mypy", ".", cwd=project)
    assert result.returncode == 2
    assert 'Did you mean "ignore"?' in result.stderr
    assert "Traceback" not in result.stderr


def test_a_shadow_file_is_read_in_place_of_the_real_one(project):
    checkers.write(project, {"main.py": "import numpy", "unsaved.txt": WRONG})
    found = checkers.mypy(project, "main.py", "--shadow-file", "main.py", "unsaved.txt")
    assert checkers.places(found) == [("main.py", 2, "array-shape")]


def test_nothing_is_written_with_no_cache(tmp_path):
    checkers.write(tmp_path, {"main.py": WRONG, "mypy.ini": checkers.QUICK_CONFIG})
    found = checkers.mypy(tmp_path, ".", "--cache-dir", os.devnull, "--no-site-packages")
    assert ("main.py", 2, "array-shape") in checkers.places(found)
    assert sorted(each.name for each in tmp_path.iterdir()) == ["main.py", "mypy.ini"]


def test_many_modules_give_the_same_findings_cold_and_warm(project):
    text = WRONG + "\n# Enough for a second process." * 100
    checkers.write(project, {f"m{number:02}.py": text for number in range(30)})
    expected = [(f"m{number:02}.py", 2, "array-shape") for number in range(30)]
    for _ in range(2):
        assert checkers.places(checkers.mypy(project, ".")) == expected


def test_a_build_that_cannot_be_found_is_a_clear_error():
    program = (
        "import mypy.options, substrax.mypy as m; from substrax.mypy._build import Build\n"
        "Build(m.plugin('2.4')(mypy.options.Options()))"
    )
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "Upgrade substrax, or install an earlier mypy" in result.stderr


def test_reveal_type_and_paths_beside_the_pydantic_plugin(tmp_path):
    config = checkers.QUICK_CONFIG.replace("substrax.mypy", "substrax.mypy, pydantic.mypy")
    config += "[pydantic-mypy]\ninit_typed = True"
    program = """
        from pathlib import Path
        import numpy as np
        from pydantic import BaseModel, validate_call
        from substrax.arrays import JaxArray, NDArray, Shape
        class Scan(BaseModel):
            volume: NDArray[Shape[3, 4], np.uint8]
            mask: JaxArray[Shape(3, 4)] | None = None
            count: int = 0
        @validate_call
        def opened(volume: NDArray[Shape[3, 4]]) -> None: ...
        def plain(volume: NDArray[Shape[3, 4]]) -> None: ...
        scan = Scan(volume=Path("a.zarr"), mask="a.zarr")
        opened(Path("a.zarr"))
        reveal_type(scan.volume.T)
        plain(Path("a.zarr"))  # finds: array-dtype
        Scan(volume=np.zeros((4, 3), np.uint8))  # finds: array-shape
        Scan(volume=[], count="1")  # finds: arg-type
        other: NDArray[Shape[3], missing]  # finds: name-defined
    """
    checkers.write(tmp_path, {"mypy.ini": config, "scan.py": program})
    result = checkers.run("mypy", "scan.py", cwd=tmp_path)
    checkers.assert_same(checkers.errors_in(result), checkers.marked(tmp_path))
    assert "scan.py:14: note: Revealed shape is (4, 3), and dtype is uint8" in result.stdout
