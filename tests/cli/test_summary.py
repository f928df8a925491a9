import shutil

from tests.cli.notebooks import notebook
from tests.support import checkers

TOP = "import numpy as np, elsewhere\nx = np.ones(3)\n"
WRONG = "x + np.ones(4)"
DEEP = "".join(f"def f{n}(x): return f{n + 1}(x)\n" for n in range(45))


def test_silenced_findings_are_counted_by_what_silences_them(command, tmp_path):
    files = {
        "a.py": f"{TOP}{WRONG}  # substrax: ignore\n{WRONG}  # type: ignore\n{WRONG}",
        "b.py": f"# mypy: ignore-errors\n{TOP}{WRONG}",
        "c.py": TOP + WRONG,
        "broken.py": "f(",
        "typings/substrax-stubs.json": "{}",
        "typings/jax-stubs/__init__.pyi": "",
        "pyproject.toml": '[tool.substrax.per-file-ignores]\n"c.py" = ["array"]',
    }
    checkers.write(tmp_path, files)
    assert command("check")[1].splitlines()[-3:-1] == [
        "1 finding in 1 file",
        "  3 files checked; 4 findings silenced (3 by comments, 1 by settings)",
    ]
    _, out, _ = command("check", "a.py", "b.py", "c.py", "--ignore=ALL")
    assert "5 findings silenced (5 by settings)" in out
    assert len(command("check", "--format=json")[1].splitlines()) == 1


def test_it_is_the_same_cold_warm_and_on_two_cores(command, run, tmp_path):
    files = {
        "a.ipynb": notebook(TOP, "w = elsewhere.load()\ny = x + w\nz = np.tanh(y)"),
        "deep.py": f"{DEEP}{TOP}f0(x)\n",
    }
    checkers.write(tmp_path, files)
    cold = command("check")
    assert cold[1].splitlines() == [
        "No findings",
        "  2 files checked",
        "  Shapes known in 50% of 4 array operations; "
        'most lost (2) at a.ipynb:cell 2:1: "elsewhere.load"',
        "  Checked only in part: the budget of 40 nested calls was spent at "
        "deep.py:1, deep.py:2, deep.py:3 and 3 more",
    ]
    assert command("check") == cold
    shutil.rmtree(tmp_path / ".substrax_cache")
    padded = {name: text + " " * 40_000 for name, text in files.items()}  # Worth two processes.
    assert run(padded, "check").stdout == cold[1]
