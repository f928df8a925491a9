"""Every finding marked in `typecheck_cases` is made, and no other."""

import pytest

from substrax._analysis.project.ignores import Ignores
from substrax._spec.codes import Code
from tests.support import cases, checkers
from tests.support.checkers import CASES, UNTYPED_CASES


def without_training(found):
    """Programs that use jax are strictly typed only with the stubs, as `stubs/` tests them."""
    return [each for each in found if not each.file.startswith(("training/", *UNTYPED_CASES))]


@pytest.mark.parametrize("name", sorted(str(e.relative_to(CASES)) for e in CASES.rglob("*.py")))
def test_in_process(name):
    report = cases.report_on(name)
    assert not report.faults
    comments = Ignores((CASES / name).read_text("utf-8"))
    heard = (e for e in report.findings if not comments.by_type_ignore(e.code, [e.span.line]))
    found = [checkers.Found(name, each.span.line, each.code, each.message) for each in heard]
    marked = [each for each in checkers.marked(CASES, pattern=name) if each[2] in Code]
    checkers.assert_same(sorted(found), marked)


def test_under_mypy_with_the_plugin(tmp_path):
    found = checkers.mypy(CASES, ".", "--cache-dir", tmp_path)
    ours = [each for each in found if each.code in Code]
    checkers.assert_same(sorted({*ours, *without_training(found)}), checkers.marked(CASES))


def test_under_pyright_strict():
    found = without_training(checkers.pyright(CASES))
    checkers.assert_same(found, checkers.marked(CASES, "pyright finds"))
