import json

import pytest

from substrax._analysis.api import analyse
from substrax._analysis.project import notebooks
from tests.cli.notebooks import notebook


def read(*cells):
    return notebooks.read("__main__", "/a.ipynb", notebook(*cells).encode())


@pytest.mark.parametrize(
    ("cell", "python"),
    [
        ("%matplotlib inline\n!ls 'a\nx?\n??x\nnp.*load*?", "pass\n" * 4 + "pass"),
        ("if x:\n    !ls", "if x:\n    pass"),
        ("x = !ls\na, b = %timeit -o f()", "x = get_ipython()\na, b = get_ipython()"),
        ("!pip install \\\n  jax\nx = 1", "pass\n\nx = 1"),
        ("pip install jax\ncd ..", "pass\npass"),
        ("%time x = f(\n  1)", "pass; x = f(\n  1)"),
        ("%%time\nx = 1", "pass\nx = 1"),
        ("%%timeit -n 1\nx = 1", "pass\nx = 1\nx = get_ipython()"),
        ("\n%%bash\necho 'a", ""),
        ("  x = 1\n  y = 2", "if True:\n  x = 1\n  y = 2"),
        ("f(x)['a'].sum?\nx??  # help", "pass\npass"),
        ("files: list = !ls", "files: list = get_ipython()"),
        ('cd "My Drive"\nhistory 1-5', "pass\npass"),
        ("#@title Setup\n%%bash\necho 'a", ""),
        (">>> if x:\n...     y = 1", "if True:\n    if x:\n        y = 1"),
    ],
)
def test_magics(cell, python):
    source = read(cell)
    assert (source.text.rstrip(), source.problems) == (python, ())


@pytest.mark.parametrize(
    "cell",
    [
        "x = (a\n% b\n!= c)",
        "x = a \\\n  % b",
        'x = """\n!ls\n%time\nwhy?\n"""',
        "x = 1  # why?",
        "x = 'a = !b'",
        'x = """why?\n"""',
        "time -= 1\nrun = 2",
        "await f()",
    ],
)
def test_python_stays_as_it_is(cell):
    source = read(cell)
    assert (source.text.rstrip(), source.problems) == (cell, ())


@pytest.mark.parametrize(
    ("magic", "lost"),
    [("%run a.py", "x = y"), ("%store -r y z", "y"), ("%%capture x", "x"), ("%%sh --out y", "y")],
)
def test_what_a_magic_may_assign_is_unknown(magic, lost):
    assert f"\n{lost} = get_ipython()\n" in read("x = y = 1", magic).text


def test_null_metadata_and_cells_of_other_languages():
    document = json.loads(notebook("SELECT * FROM x", "y = 1"))
    document["metadata"] = {"kernelspec": None}
    document["cells"][0]["metadata"] = {"vscode": {"languageId": "sql"}}
    source = notebooks.read("__main__", "/a.ipynb", json.dumps(document).encode())
    assert (source.text.strip(), source.problems) == ("y = 1", ())


def test_lines_are_named_within_their_cell():
    source = read("# Title", "a = 1", "%%bash\nls", "!ls\nb = 2")
    assert source.line_name(source.body[-1].lineno) == "line 2 of cell 4"


def test_what_a_broken_cell_assigns_is_unknown():
    source = read("x = 1", "y = 2\nx = f(", "z = x")
    assert source.text.split() == [
        "x",
        "=",
        "1",
        "x",
        "=",
        "y",
        "=",
        "get_ipython()",
        "z",
        "=",
        "x",
    ]
    assert [each[1:] for each in source.problems] == [(2, 2)]


@pytest.mark.parametrize("content", [b"", b"[]", b'{"worksheets": []}', b'{"cells": [1]}', b"\xff"])
def test_what_is_no_notebook(content):
    (problem,) = notebooks.read("__main__", "/a.ipynb", content).problems
    assert problem.message.startswith("not a notebook")


START = "import numpy as np\nx = np.ones(3)\nxs = [x]"
FITS_FOUR = "x + np.ones(4)"


def found(source):
    assert source.problems == ()
    places = (source.place(each.span.line) for each in analyse(source, lambda _: None).findings)
    return [(each.cell, each.line) for each in places]


@pytest.mark.parametrize(
    "cell",
    [
        "%%capture\n%%time\nx = np.ones(4)",
        "%%time\n  x = np.ones(4)",
        "%%time\n>>> x = np.ones(4)",
        "%%capture --no-stderr x\nx = np.ones(3)",
        "%%capture\n%%bash --out=x\necho 'a",
        "%%prun -q -s time x = np.ones(4)\npass",
        "%%memit\nx = np.ones(4)",
        "%%R -o x\nf <- 1",
        "%time for i in range(2): x = np.ones(4)",
        "%time with a: \\\n  x = np.ones(4)",
        "%time %time x = np.ones(4)",
        "%time --no-raise-error x = x + np.ones(5)",
        "%%time --no-raise-error\nx = x + np.ones(5)",
        "%prun -l 3 x = np.ones(4)",
        "%debug -b a.py:3 x = np.ones(4)",
        "y = %time x = np.ones(4)",
        "time x = np.ones(4)",
        "%timeit -n1 -v x f()",
        "%%timeit -v x\nf()",
        "%memit x = np.ones(4)",
        f"x = np.ones(3)\n%run other.py\n{FITS_FOUR}",
        "if a:\n    %run other.py\nelse:\n    %store -r x",
    ],
)
def test_a_variable_that_a_magic_assigns_has_not_its_old_shape(cell):
    assert found(read(START, cell, FITS_FOUR)) == []


@pytest.mark.parametrize(
    "cell",
    [
        "%%capture\n%%writefile a.py\nx = np.ones(4)",
        "%%time\n\n%%capture\n%%bash\necho x; ls -l",
        "%%!\necho 'x",
        "%%time?\ny = 1",
        "%timeit x = np.ones(4)",
        "%pip install x",
        "%store x",
        "%time y = x",
        "!echo {x}",
        "x?",
    ],
)
def test_other_magics_leave_it_known(cell):
    assert found(read(START, cell, FITS_FOUR)) == [(3, 1)]


@pytest.mark.parametrize(
    ("cell", "lines"),
    [
        (f"%%timeit -n1 -r 1 x = np.ones(4)\n{FITS_FOUR}", []),
        (f"%%timeit for x in others: pass\n{FITS_FOUR}", []),
        (f"%%timeit -n1 x = np.ones(5)\n{FITS_FOUR}", [2]),
        (f"%%capture\n%%time\n{FITS_FOUR}", [3]),
        (f"%prun -q {FITS_FOUR}", [1]),
        (f"{FITS_FOUR}\n%run other.py", [1]),
        ("%timeit xs.insert(0, np.ones(4))\nxs[0] + np.ones(4)", []),
    ],
)
def test_the_code_of_a_magic_is_checked(cell, lines):
    assert found(read(START, cell)) == [(2, each) for each in lines]


@pytest.mark.parametrize(
    ("tag", "cell", "expected"),
    [
        ("raises-exception", FITS_FOUR, [(3, 1)]),
        ("raises-exception", "f(", [(3, 1)]),
        ("raises-exception", "1 / 0\nx = np.ones(5)", []),
        ("skip-execution", "x = np.ones(5)", []),
        ("hide-input", FITS_FOUR, [(2, 1), (3, 1)]),
    ],
)
def test_a_cell_that_may_fail_or_is_not_run(tag, cell, expected):
    document = json.loads(notebook(START, cell, FITS_FOUR))
    document["cells"][1]["metadata"] = {"tags": [tag]}
    assert found(notebooks.read("__main__", "/a.ipynb", json.dumps(document).encode())) == expected
