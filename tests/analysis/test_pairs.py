"""The cases are what they say: each right one runs, and each wrong one fails."""

import importlib

import jax
import pytest
from flax.errors import FlaxError

from tests.support.checkers import CASES

# In the others a wrong case breaks an annotation, which a plain call does not check.
MODELS = ("mlp", "cnn", "transformer", "linen", "equinox", "configs", "factories", "comments")
FAIL_WHEN_RUN = ("operations", "noise", "pytrees", *(f"model_{each}" for each in MODELS))


def run(module, function):
    """Tracing a model checks its shapes, and saves compiling it."""
    if "model" in module:
        jax.eval_shape(lambda: [function()][:0])
    else:
        function()


def functions(module, prefix, monkeypatch):
    monkeypatch.syspath_prepend(CASES)
    found = [v for k, v in vars(importlib.import_module(module)).items() if k.startswith(prefix)]
    assert found
    return found


@pytest.mark.parametrize(
    "module",
    [
        *(f"array_shape.{m}" for m in (*FAIL_WHEN_RUN, "annotations", "jaxtyped")),
        "array_dtype.dtypes",
        "array_annotation.loose",
    ],
)
def test_right_cases_run(module, monkeypatch):
    for function in functions(module, "right_", monkeypatch):
        run(module, function)


@pytest.mark.parametrize("module", FAIL_WHEN_RUN)
def test_wrong_cases_fail(module, monkeypatch):
    for function in functions(f"array_shape.{module}", "wrong_", monkeypatch):
        with pytest.raises((TypeError, ValueError, IndexError, AssertionError, FlaxError)):
            run(module, function)
            pytest.fail(f"{function.__name__} ran")
