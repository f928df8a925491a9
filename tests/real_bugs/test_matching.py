"""Which findings count for a bug."""

import json

import pytest

from tests.real_bugs.bugs import SETS, bugs_in, held_out_repositories
from tests.real_bugs.checking import PEERS, by_substrax
from tests.real_bugs.matching import Finding, about, gone
from tests.real_code.repositories import HELD_OUT
from tests.support import checkers

PARENT = """
    @jit
    def step(x):
        y = wrong(x)
        return y

    def other(x):
        return x
    z = step(
        1)
    """
FIX = PARENT.replace("@jit", "import more\n    @jit").replace("wrong(x)", "right(\n        x)")


@pytest.fixture
def folders(tmp_path):
    checkers.write(tmp_path, {"parent/a.py": PARENT, "fix/a.py": FIX})
    return tmp_path / "parent", tmp_path / "fix"


def at(line, code="array-shape", message="bad", related=()):
    return Finding("a.py", line, code, message, related)


def test_a_finding_is_about_a_bug_if_it_is_in_its_function_or_names_it(folders):
    near = [at(1), at(3), at(4), at(8, related=(("a.py", 3),))]
    far = [at(7), at(8, related=(("b.py", 3),)), at(3)._replace(file="b.py")]
    assert about(near + far, folders[0], {"a.py": [3]}) == near


def test_outside_a_function_only_the_statement_counts(folders):
    assert about([at(7), at(8)], folders[0], {"a.py": [9]}) == [at(8)]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ([at(3)], [], [at(3)]),
        ([at(3)], [at(4, code="key-reuse")], [at(3)]),
        ([at(3)], [at(9, message="other")], [at(3)]),
        ([at(3)], [at(5, message="reworded")], []),
        ([at(4)], [at(6, message="reworded")], []),
        ([at(3, message="see line 2")], [at(9, message="see line 3")], []),
        ([at(3), at(7)], [at(9)], [at(3)]),
        ([at(3), at(3, message="stays")], [at(4, message="stays")], [at(3)]),
    ],
)
def test_a_finding_is_gone_unless_it_was_shifted_reworded_or_moved(
    folders, before, after, expected
):
    assert gone(before, after, *folders) == expected


@pytest.mark.parametrize("check", [by_substrax, *PEERS.values()])
def test_each_checker_is_read_with_lines_counted_through_a_notebook(tmp_path, check):
    cells = [
        ("code", "import absent\nimport jax.numpy as jnp"),
        ("markdown", "Some\nprose"),
        ("code", "x = jnp.ones(2) + jnp.ones(3); y: int = ''"),
    ]
    unrun = {"metadata": {}, "outputs": [], "execution_count": None}
    notebook = {"nbformat": 4, "nbformat_minor": 4, "metadata": {}}
    notebook["cells"] = [
        {"cell_type": kind, "source": text} | (unrun if kind == "code" else {"metadata": {}})
        for kind, text in cells
    ]
    checkers.write(tmp_path, {"a.ipynb": json.dumps(notebook)})
    assert [each[:2] for each in check(tmp_path, ["a.ipynb"])] == [("a.ipynb", 3)]


def test_the_sets_are_split_by_the_rule():
    tuning, held_out = map(bugs_in, SETS)
    chosen = held_out_repositories(tuning + held_out)
    assert {each.repository for each in held_out} == chosen
    assert not {each.repository for each in tuning} & (chosen | {each.name for each in HELD_OUT})
