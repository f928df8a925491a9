"""Each function of the array libraries has a row, and each row is judged by calls that run."""

import importlib
import inspect
import pkgutil
import pydoc
import random
from pathlib import Path

import jax.scipy
import pytest

from substrax._analysis.domain.values import Unknown
from substrax._analysis.libraries import table
from tests.support import expressions, judging, library_calls
from tests.support.operations_page import families

FAMILIES = (
    *("Constructors", "Elementwise", "Products", "Reductions", "Rearranging", "Indexing"),
    *("Joining and splitting", "Shapes and dtypes", "Searching, sets and polynomials"),
    *("Linear algebra", "Signals and images", "Special functions and densities", "Sampling"),
    *("Structure in lax", "Losses"),
)
MODULES = (
    *("jax.numpy", "jax.numpy.linalg", "jax.numpy.fft", "jax.lax", "jax.lax.linalg", "jax.nn"),
    *("jax.random", "jax.image", "optax.losses"),
    *(each.name for each in pkgutil.walk_packages(jax.scipy.__path__, "jax.scipy.")),
)
# Those that hold values are tested with their own examples.
ELSEWHERE = ("dask", "zarr", "numpy.random", "numpy.memmap", "jax.ShapeDtypeStruct")
SPELLINGS = {"jax.numpy": "jnp", "numpy": "np", "flax.nnx": "nnx", "flax.linen": "nn"}
# They need values, which `jax.eval_shape` does not have.
CONCRETE = (
    "block_until_ready",
    "array_repr",
    "array_str",
    "compress",
    "mask_indices",
    "trim_zeros",
)
MOST_TRIES = 60


def required(name):
    try:
        parameters = inspect.signature(pydoc.locate(name)).parameters.values()
    except (TypeError, ValueError):
        return 1
    return sum(e.default is e.empty and e.kind <= e.POSITIONAL_OR_KEYWORD for e in parameters) or 1


def calls(qualified, rng):
    home, _, name = qualified.rpartition(".")
    name_in_jax = f"jax.numpy.{name}" if home == "array" else f"jax.{qualified}"
    count = required(name_in_jax if home.startswith(("array", "numpy")) else qualified)
    if home == "optax":
        qualified = f"optax.losses.{name}"
        count = max(required(qualified), 2)
    function = next(
        (qualified.replace(k, v, 1) for k, v in SPELLINGS.items() if qualified.startswith(k)),
        qualified,
    )
    options = library_calls.templates(qualified, count)
    start = rng.randrange(len(options))
    for index in range(start, start + MOST_TRIES * judging.SCALE):
        arguments = expressions.expression(rng, options[index % len(options)])
        first, _, rest = arguments.partition(", ")
        is_method = home == "array"
        if not is_method or "(" not in first or first.endswith(")"):
            yield f"{first}.{name}({rest})" if is_method else f"{function}({arguments})"


def judged(qualified):
    """Whether a call ran of which something was claimed, and what was false."""
    rng, wrong, told = random.Random(qualified), [], 0
    is_numpy = qualified.startswith("numpy")
    for index, text in enumerate(calls(qualified, rng)):
        arrays = judging.operands(rng, least_rank=index % 2)
        if index % 3:
            dtype = "int32" if index % 6 == 5 else "float32"
            arrays = {name: (shape, dtype) for name, (shape, _) in arrays.items()}
        kind = "numpy" if is_numpy or (qualified.startswith("array") and index % 2) else "jax"
        kind = "eager" if kind == "jax" and qualified.endswith(CONCRETE) else kind
        runs, claim, false = judging.judge(text, arrays, kind, rng, VIEWS)
        wrong += false
        told += runs and not isinstance(claim, Unknown)
        if told >= (3 if is_numpy else 1) * judging.SCALE:
            break
    return told, wrong[:1]


VIEWS = (judging.exact, judging.vague, judging.named)


@pytest.mark.parametrize("family", FAMILIES)
def test_each_row_is_reached_and_true(family):
    rows = families()[family]
    names = {f"{home}.{name}" for row in rows for home in row.homes for name in row.names.split()}
    verdicts = {name: judged(name) for name in sorted(names) if not name.startswith(ELSEWHERE)}
    wrong = [each for _, false in verdicts.values() for each in false]
    unreached = [name for name, (told, _) in verdicts.items() if not told]
    if judging.IS_OLDER_JAX:
        unreached = []
    assert not wrong + unreached, "\n".join([*wrong, f"Not reached: {unreached}"])


def public_functions():
    for module in map(importlib.import_module, MODULES):
        for name, each in vars(module).items():
            if name.islower() and name[0] != "_" and callable(each) and not inspect.isclass(each):
                yield f"{module.__name__.removesuffix('.losses')}.{name}"


def test_few_public_functions_have_no_row():
    names = set(public_functions())
    listed = Path(__file__).with_name("functions_without_a_row.txt").read_text("utf-8").split()
    assert names - table.every_row().keys() <= set(listed)
    assert not table.every_row().keys() & listed
    assert len(names - table.every_row().keys()) <= 0.05 * len(names)
