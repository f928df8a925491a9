"""Runs the analysis on source text. It needs no mypy, so thousands of programs are quick."""

import textwrap

from substrax._analysis import api
from substrax._analysis.domain.events import Fault, Revealed
from substrax._analysis.interpreter import checking
from substrax._analysis.project.source import Source
from tests.support.cases import INSTALLED

IMPORTS = (
    "import jax, jax.numpy as jnp, numpy as np, optax, chex, einops, equinox as eqx; "
    "from flax import linen as nn, nnx; "
    "from substrax.arrays import Float, JaxArray, NDArray, Shape\n"
)


def source(text):
    return Source("case", "case.py", IMPORTS + textwrap.dedent(text))


def findings(text):
    """The finding on each line that has one, counted from 1."""
    report = api.analyse(source(text), lambda _: None, INSTALLED)
    assert not report.faults, report.faults
    return {each.span.line - 1: each for each in report.findings}


def outcome(text):
    """The first finding, or else the value that `reveal_type` is given, or else None."""
    recording = checking.record(source(text), lambda _: None, INSTALLED)
    for each in recording.of(Fault):
        raise each.about.error
    found = [each for rule in api.RULES for each in rule.findings(recording, None)]
    return next(iter([*found, *(each.about.value for each in recording.of(Revealed))]), None)
