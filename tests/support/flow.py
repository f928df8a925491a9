"""Runs the shape analysis on source text. It needs no mypy, so thousands of programs are quick."""

import textwrap

from substrax.mypy.shapes.clash import Clash
from substrax.mypy.shapes.flow import program
from substrax.mypy.shapes.flow.source import Source

IMPORTS = (
    "import jax, jax.numpy as jnp, numpy as np, optax; from flax import nnx; "
    "from substrax.arrays import Float, JaxArray, NDArray, Shape\n"
)


def findings(text):
    """A clash or a revealed array for each line that has one, counted from 1."""
    found = program.findings_in(Source("case", IMPORTS + textwrap.dedent(text)), lambda _: None)
    for each in found:
        if isinstance(each.about, Exception) and not isinstance(each.about, Clash):
            raise each.about
    return {each.node.lineno - 1: each.about for each in found}
