"""The command on code that needs only the analysis."""

import json
import shutil

import pytest

from substrax._spec.codes import Code
from tests.cli.notebooks import notebook

WRONG = "import numpy as np\nnp.ones(2) + np.ones(3)"
SIZED = "import numpy as np\nfrom sizes import N\nnp.ones(N) + np.ones(3)"


def test_it_loads_no_mypy_and_when_warm_no_analysis(run, tmp_path):
    cold, warm = (
        run(files, "check", env={"PYTHONPROFILEIMPORTTIME": "1"}) for files in ({"a.py": WRONG}, {})
    )
    assert cold.stdout == warm.stdout
    assert " substrax._analysis.api\n" in cold.stderr
    assert " substrax._analysis.api\n" not in warm.stderr
    assert " mypy\n" not in warm.stderr
    assert [each.name for each in tmp_path.glob(".substrax_cache/*/")] == ["analysis"]


def test_it_goes_on_past_what_it_cannot_read(run, tmp_path):
    (tmp_path / "bytes.py").write_bytes(b"x = '\xff'")
    files = {"a.py": "def f(:", "b.py": WRONG, "c.ipynb": "{", "d.py": "x = " + "-" * 50_000 + "1"}
    result = run(files, "check")
    assert result.returncode == 2
    assert "\n1 finding in 1 file\n" in result.stdout
    places = [line.split()[0] for line in result.stderr.splitlines()[1:]]
    assert places == ["a.py:1:", "bytes.py:", "c.ipynb:", "d.py:"]


def test_files_of_one_name_each_use_their_own_folder(flagged):
    files = {f"run-{each}/train.py": SIZED for each in "abc"}
    files |= {"run-a/sizes.py": "N = 2", "run-b/sizes.py": "N = 3", "run-c/sizes.py": "N = 4"}
    assert flagged(files) == ["run-a/train.py", "run-c/train.py"]


def test_findings_follow_edits_to_imported_files(flagged, tmp_path):
    assert flagged({"main.py": SIZED}) == []
    assert flagged({"src/sizes.py": "N = 2"}) == ["main.py"]
    assert flagged({"src/sizes.py": "N = 3"}) == []
    assert flagged({"sizes.py": "N = 4"}) == ["main.py"]
    (tmp_path / "sizes.py").unlink()
    assert flagged({}) == []


def test_a_damaged_or_unwritable_cache_changes_nothing(flagged, tmp_path):
    assert flagged({"main.py": WRONG}) == ["main.py"]
    for entry in (tmp_path / ".substrax_cache/analysis").iterdir():
        entry.write_bytes(entry.read_bytes()[:-3])
    assert flagged({}) == ["main.py"]
    shutil.rmtree(tmp_path / ".substrax_cache")
    assert flagged({".substrax_cache": "a file in its place"}) == ["main.py"]


def test_imported_project_files_are_reported_unless_excluded(flagged):
    files = {"main.py": "import lib.a, old.b", "lib/a.py": WRONG, "old/b.py": WRONG, "c.py": WRONG}
    assert flagged(files, "main.py") == ["lib/a.py", "old/b.py"]
    settings = {"pyproject.toml": '[tool.substrax]\nexclude = ["old"]'}
    assert flagged(settings, "main.py") == ["lib/a.py"]
    assert flagged({}, "old/b.py") == ["old/b.py"]


def test_many_files_on_all_cores(flagged):
    files = {f"m{each:02}.py": WRONG + "\n# padding" * 500 for each in range(30)}
    assert flagged(files) == sorted(files)


def test_columns_count_characters(run):
    result = run({"a.py": WRONG.replace("\nnp", "\né = 'ü'; np")}, "check", "--format=json")
    found = json.loads(result.stdout)
    assert (found["column"], "cell" in found) == (10, False)


def test_a_notebook(run):
    cells = ["# Title", "!ls\nimport numpy as np\nx = np.ones(2)", "def f(:", "x?\nx + np.ones(3)"]
    result = run({"work/a.ipynb": notebook(*cells)}, "check", "--format=json")
    found = json.loads(result.stdout)
    assert [found[key] for key in ("file", "cell", "line")] == ["work/a.ipynb", 4, 2]
    assert "line 3 of cell 2" in found["message"]
    assert result.returncode == 2
    assert "work/a.ipynb:cell 3:1: " in result.stderr
    text = run({}, "check").stdout.splitlines()
    assert (text[0].split(": ")[0], text[1]) == ("work/a.ipynb:cell 4:2:1", "    x + np.ones(3)")


@pytest.mark.parametrize(
    ("name", "config", "expected"),
    [
        ("pyproject.toml", '[tool.substrax]\ninclude = ["pkg/*.py"]', "pkg/b.py pkg/sub/c.py"),
        ("pyproject.toml", '[tool.substrax]\nexclude = ["sub", "a.*"]', "pkg/b.py"),
        ("pyproject.toml", '[tool.substrax]\nignore = ["array-shape"]', ""),
        ("pyproject.toml", '[tool.substrax.per-file-ignores]\n"pkg/*" = ["array"]', "a.py"),
        ("pyproject.toml", '[tool.substrax.per-file-ignores]\n"!b.py" = ["array"]', "pkg/b.py"),
        ("pyproject.toml", '[tool.substrax.per-file-ignores]\n"pkg/**" = ["ALL"]', "a.py"),
        ("pkg/pyproject.toml", '[tool.substrax]\nexclude = ["sub/*"]', "a.py pkg/b.py"),
        ("pyproject.toml", '[tool.mypy]\nfiles = ["pkg/*/c.py"]', "pkg/sub/c.py"),
        ("pyproject.toml", '[tool.mypy]\npackages = ["pkg"]', "pkg/b.py pkg/sub/c.py"),
        ("pyproject.toml", "[tool.mypy]\nexclude_gitignore = true", "a.py pkg/b.py"),
        (
            "pyproject.toml",
            '[[tool.mypy.overrides]]\nmodule = ["*.c", "a"]\nignore_errors = true',
            "pkg/b.py",
        ),
        ("setup.cfg", "[mypy]\nexclude = (?x)(^a\\.py$\n  | sub/)", "pkg/b.py"),
        (
            "mypy.ini",
            "[mypy]\ndisable_error_code = misc, array-shape\n[mypy-pkg.*]\n"
            "enable_error_code = array-shape\n[mypy-pkg.b]\nignore_errors = True",
            "pkg/sub/c.py",
        ),
    ],
)
def test_settings(flagged, name, config, expected):
    files = dict.fromkeys(["a.py", "pkg/b.py", "pkg/sub/c.py", "env/bin/d.py"], WRONG)
    files |= {"pkg/__init__.py": "", ".gitignore": "sub/", "env/pyvenv.cfg": "", name: config}
    assert flagged(files) == expected.split()


def test_mypys_search_paths(flagged):
    files = {"app/main.py": SIZED, "lib/sizes.py": "N = 2"}
    assert flagged(files, "app") == []
    assert flagged({}, "app", env={"MYPYPATH": "lib"}) == ["app/main.py"]
    config = {"mypy.ini": "[mypy]\nmypy_path = $MYPY_CONFIG_FILE_DIR/lib"}
    assert flagged(config, "app") == ["app/main.py"]


@pytest.mark.parametrize(
    ("config", "says"),
    [
        ("per_file_ignores = {}", 'Did you mean "per-file-ignores"?'),
        ('ignore = ["array-shap"]', 'Did you mean "array-shape"?'),
        ('exclude = "old"', 'must be a list of strings, such as ["old"]'),
        ('exclude = ["{a,b"]', "unbalanced braces"),
        ("exclude = [", "not valid TOML"),
        ('[tool.mypy]\nexclude = "("', "not a regular expression"),
    ],
)
def test_wrong_settings_exit_2(run, config, says):
    result = run({"a.py": WRONG, "pyproject.toml": f"[tool.substrax]\n{config}"}, "check")
    assert (result.returncode, result.stdout) == (2, "")
    assert "pyproject.toml: " in result.stderr
    assert says in result.stderr


def test_comments(flagged):
    silent = [
        WRONG + "  # substrax: ignore[array-dtype, array-shape]",
        WRONG + "  # noqa  # substrax: ignore",
        WRONG + "  # type: ignore",
        WRONG + "  # type: ignore[misc, array-shape]  # why",
        "# type: ignore\n" + WRONG,
        WRONG + "\n# mypy: ignore-errors",
        '# mypy: allow-untyped-defs, disable-error-code="misc, array-shape"\n' + WRONG,
    ]
    loud = [
        WRONG + "  # substrax: ignore[array-dtype]",
        WRONG + "  # type: ignore[misc]",
        WRONG + ", '# substrax: ignore'",
        WRONG + "\n# type: ignore",
        "# mypy: ignore-errors=False\n" + WRONG,
    ]
    files = {f"loud{number}.py": text for number, text in enumerate(loud)}
    assert flagged(files | {f"silent{n}.py": text for n, text in enumerate(silent)}) == [*files]


def test_our_comment_on_the_first_or_last_line_covers_the_statement(flagged):
    lines = ["y = dict(", "a=1,", "b=np.ones(2)", "+ np.ones(3),", "c=3,", ")", "pass"]
    files = {
        f"m{at}.py": "\n".join(
            ["import numpy as np", *lines[:at], f"{line}  # substrax: ignore", *lines[at + 1 :]]
        )
        for at, line in enumerate(lines)
    }
    files["z.py"] = "import numpy as np\nif np:  # substrax: ignore\n    np.ones(2) + np.ones(3)"
    assert flagged(files) == ["m1.py", "m4.py", "m6.py", "z.py"]


@pytest.mark.parametrize("comment", ["ignore[array-shape", "ignore(array-dtype)", "noqa"])
def test_a_malformed_comment_is_pointed_out(run, comment):
    result = run({"a.py": f"{WRONG}  # substrax: {comment}"}, "check")
    assert result.returncode == 1
    assert "a.py:2: this comment silences nothing" in result.stderr


def test_every_code_is_known_to_settings_and_comments(run):
    names = [code.value for code in Code]
    files = {"a.py": f"{WRONG}  # substrax: ignore[{', '.join(names)}]"}
    result = run(files | {"pyproject.toml": f"[tool.substrax]\nignore = {names}"}, "check")
    assert (result.returncode, result.stderr) == (0, "")


def test_a_misspelt_code_in_a_comment_is_pointed_out(run):
    result = run({"a.py": WRONG + "  # substrax: ignore[arrayshape]"}, "check")
    assert result.returncode == 1
    assert 'a.py:2: there is no code "arrayshape". Did you mean "array-shape"?' in result.stderr


def test_shapes(run):
    program = "import numpy as np\nfrom nowhere import f\nx = np.ones((2, 3), np.int32)\ny = f(x)"
    known, unknown = run({"a.py": program}, "shapes", "a.py").stdout.splitlines()
    assert known == "a.py:3: x: (2, 3) int32"
    assert unknown.startswith("a.py:4: y: unknown  # ")
    result = run({"a.ipynb": notebook("# Title", program)}, "shapes", "a.ipynb")
    assert result.stdout.startswith("a.ipynb:cell 2:3: x: (2, 3) int32\n")


@pytest.mark.parametrize("path", ["broken.py", "missing.py", "."])
def test_shapes_of_what_cannot_be_read(run, path):
    result = run({"broken.py": "def f(:"}, "shapes", path)
    assert (result.returncode, result.stdout) == (2, "")
    assert f"  {path}:" in result.stderr
