"""Every finding marked in `typecheck_cases` is made, and no other."""

from tests.support import checkers

CASES = checkers.ROOT / "typecheck_cases"


def assert_same(found, expected):
    extra = [each for each in found if each[:3] not in expected]
    missing = [each for each in expected if each not in checkers.places(found)]
    assert not extra and not missing, "\n".join(map(str, ["extra:", *extra, "missing:", *missing]))
    assert checkers.places(found) == expected


def test_under_mypy_with_the_plugin(tmp_path):
    assert_same(checkers.mypy(CASES, ".", "--cache-dir", tmp_path), checkers.marked(CASES))


def test_under_pyright_strict():
    assert_same(checkers.pyright(CASES), checkers.marked(CASES, "pyright finds"))
