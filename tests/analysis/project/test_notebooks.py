import json

import pytest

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


def test_empty_files_null_metadata_and_cells_of_other_languages():
    assert notebooks.read("__main__", "/a.ipynb", b"").problems == ()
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


@pytest.mark.parametrize("content", [b"[]", b'{"worksheets": []}', b'{"cells": [1]}', b"\xff"])
def test_what_is_no_notebook(content):
    (problem,) = notebooks.read("__main__", "/a.ipynb", content).problems
    assert problem.message.startswith("not a notebook")
