"""jax confirms each case: a wrong twin does what its docstring says, and a right one does not."""

import importlib
import runpy

import jax
import numpy as np
import pytest

from tests.support.checkers import CASES, HAZARDS
from tests.support.hazards import cases

# Equinox only warns of an array in a static field.
pytestmark = pytest.mark.filterwarnings("error:A JAX array is being set as static")

RAISING = [each for each in cases("wrong") if each.outcome.startswith("Raises ")]
SILENT = [each for each in cases("wrong") if each not in RAISING]


@pytest.fixture(autouse=True)
def importable(monkeypatch):
    monkeypatch.syspath_prepend(CASES)


def run(case):
    if case.is_script:
        return runpy.run_path(str(case.path), run_name="__main__")
    module = importlib.import_module(f"{case.folder}.{case.path.stem}")
    return jax.block_until_ready(getattr(module, case.name)())


def error_of(case):
    try:
        run(case)
    except Exception as error:
        return error
    return None


def gives_equal_results(case):
    first, second = run(case)
    return jax.tree.all(jax.tree.map(np.array_equal, first, second))


def gives_results_in_one_order(case):
    first, second = run(case)
    return np.array_equal(np.argsort(first), np.argsort(second))


def reuses_a_key(case):
    run(case)
    with jax.debug_key_reuse(True):
        return isinstance(error_of(case), jax.errors.KeyReuseError)


def has_a_loss(case):
    return run(case) > 1e-6


def gives_only_zeros(case):
    return not any(np.any(each) for each in jax.tree.leaves(run(case)))


def gives_a_nan(case):
    return any(np.isnan(each).any() for each in jax.tree.leaves(run(case)))


def compiles_again(case):
    """A case gives what its function has noted each time that jax traced it."""
    result = run(case)
    return len(result["traces"] if case.is_script else result) > 1


HARMS = {
    "Zero": gives_only_zeros,
    "NaN": gives_a_nan,
    "Retraces": compiles_again,
    "Equal": gives_equal_results,
    "Correlated": gives_results_in_one_order,
    "Reuses": reuses_a_key,
    "Nonzero": has_a_loss,
}


@pytest.mark.parametrize("case", RAISING, ids=str)
def test_only_the_wrong_twin_raises(case):
    run(case.twin())
    error, expected = error_of(case), case.outcome.removeprefix("Raises ").rstrip(".").split(" or ")
    assert {each.__name__ for each in type(error).__mro__} & {*expected}, repr(error)


@pytest.mark.parametrize("case", SILENT, ids=str)
def test_only_the_wrong_twin_does_harm(case):
    does_harm = HARMS[case.outcome.partition(":")[0]]
    assert does_harm(case)
    assert not does_harm(case.twin())


@pytest.mark.parametrize("case", cases("quiet"), ids=str)
def test_what_only_looks_wrong_runs(case):
    assert error_of(case) is None


def test_each_rule_has_twins_and_quiet_cases():
    assert {each.twin() for each in cases("wrong")} == {
        each._replace(outcome=None) for each in cases("right")
    }
    for kind in ("wrong", "quiet"):
        assert {each.folder for each in cases(kind)} == {*HAZARDS}
