"""A row's parameters are those of the real function, and no argument is passed over."""

import inspect
import pkgutil
from itertools import takewhile

import jax
import numpy as np
import pytest

from substrax._analysis.domain.values import Array, Unknown
from substrax._analysis.libraries import table
from substrax._analysis.libraries.classes import LibraryClass
from tests.support import judging

ARRAYS = (np.ndarray, type(jax.numpy.zeros(())))


def signature(function, *, is_method=False):
    """None for what is written in C and declares none."""
    if inspect.isclass(function) and inspect.isfunction(function.__init__):
        function, is_method = function.__init__, True
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):
        return None
    return parameters[is_method or [each.name for each in parameters[:1]] == ["self"] :]


def real_ones(name, row):
    """Each as its name, our parameters and its own."""
    if name.startswith("array."):
        # The array itself is first in both.
        own = row.parameters.partition(" ")[2]
        for cls in ARRAYS:
            method = getattr(cls, name.removeprefix("array."), None)
            yield f"{cls.__name__}.{name}", own, signature(method, is_method=True)
        return
    try:
        real = pkgutil.resolve_name(name)
    except (ImportError, AttributeError):
        return  # A row serves several modules and versions, of which some lack the name.
    cls = row.rule if isinstance(row.rule, LibraryClass) else None
    if name.startswith("pathlib.") and inspect.isfunction(real):  # The row has the path first.
        yield name, row.parameters.partition(" ")[2], signature(real, is_method=True)
    elif not (cls and cls.is_abstract):
        yield name, row.parameters, signature(real)
    for each, method in cls.methods.items() if cls else ():
        if inspect.isfunction(function := getattr(real, each, None)):
            yield f"{name}.{each}", method.parameters, signature(function, is_method=True)


def differences(ours, real):
    spellings = [each.removeprefix("?").split("|") for each in ours.split()]
    positional = takewhile(lambda names: names[0] not in ("*", "**"), spellings)
    by_position = [each for each in real if each.kind <= each.POSITIONAL_OR_KEYWORD]
    by_name = {e.name for e in real if e.kind in (e.POSITIONAL_OR_KEYWORD, e.KEYWORD_ONLY)}
    for names, parameter in zip(positional, by_position, strict=False):
        if parameter.name not in names and by_name & {parameter.name, *names}:
            yield f"{'|'.join(names)} stands where {parameter.name} does"
    # Only with "*" does a row say that it is true whatever else it is given.
    if ["**"] in spellings and ["*"] not in spellings:
        takes_any = any(each.kind is each.VAR_KEYWORD for each in real)
        if not takes_any and (dropped := by_name.difference(*spellings)):
            yield f"** drops {sorted(dropped)}"


def test_each_row_has_the_real_parameters():
    rows = table.every_row()
    compared = [e for name, row in rows.items() for e in real_ones(name, row) if e[2]]
    wrong = [f"{name}: {e}" for name, ours, real in compared for e in differences(ours, real)]
    assert len(compared) > 1800
    assert not wrong, "\n".join(wrong)


@pytest.mark.parametrize(
    ("call", "kind"),
    [
        ("nn.Dense(3, kernel_init=f)(x)", Array),
        ("nn.Dense(3, dot_general=f)(x)", Unknown),
        ("nn.Dense(3, True, None, None, None, f)(x)", Unknown),
        ("nnx.Linear(5, 3, dot_general=f, rngs=f)(x)", Unknown),
        ("eqx.nn.Linear(2, 3, key=f)(x[0], enable=f)", Unknown),
        ("np.zeros(3, like=f)", Unknown),
        ("jax.jit(jnp.sin, inline=True)(x)", Array),
        ("jax.jit(jnp.sin, f)(x)", Unknown),
        ("np.matmul(x, x.T[:1], f)", Unknown),
    ],
)
def test_an_argument_that_is_not_modelled_makes_the_result_unknown(call, kind):
    claim = judging.probed(f"def g(f):\n  x = jnp.ones((4, 2))\n  jax.probe({call})")
    assert type(claim) is kind
