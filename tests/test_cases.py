"""Every finding marked in `typecheck_cases` is made, and no other."""

from substrax._spec.codes import Code
from tests.support import checkers
from tests.support.checkers import CASES, UNTYPED_CASES


def without_training(found):
    """Programs that use jax are strictly typed only with the stubs, as `stubs/` tests them."""
    return [each for each in found if not each.file.startswith(("training/", *UNTYPED_CASES))]


def test_under_mypy_with_the_plugin(tmp_path):
    found = checkers.mypy(CASES, ".", "--cache-dir", tmp_path)
    ours = [each for each in found if each.code in Code]
    checkers.assert_same(sorted({*ours, *without_training(found)}), checkers.marked(CASES))


def test_under_pyright_strict():
    found = without_training(checkers.pyright(CASES))
    checkers.assert_same(found, checkers.marked(CASES, "pyright finds"))
