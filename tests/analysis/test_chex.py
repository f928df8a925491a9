"""chex's assertions are judged by chex itself, and teach what they have checked."""

import random

import chex
import pytest

from substrax._analysis.domain import dims
from substrax._analysis.finding import Finding
from substrax._analysis.libraries import table
from tests.support import expressions, flow, judging

CHOICES = {
    "like": ("{a}", "{b}", "{b}"),
    "pattern": (
        "{shape}",
        "{like}.shape",
        "(None, {size})",
        "(..., {size})",
        "[{size}, ..., None]",
    ),
    "kind": ("float", "int", "jnp.float32", "jnp.integer", "bool", "'uint8'"),
}
TEMPLATES = (
    *("shape({a}, {pattern})", "shape([{a}, {b}], {pattern})", "rank({a}, {n})"),
    *("shape([{a}, {b}], [{pattern}, {pattern}])", "rank([{a}, {b}], [{n}, {n}])"),
    *("size({a}, {size})", "type([{a}, {b}], {kind})", "axis_dimension({a}, {axis}, {size})"),
    *("equal({a}.shape, {like}.shape)", "equal({a}.ndim, {n})", "equal_shape([{a}, {like}])"),
    *("equal_shape([{a}, {b}], dims={axes})", "equal_shape_prefix([{a}, {b}], {size})"),
    *("equal_shape_suffix([{a}, {b}, {c}], {size})", "equal_rank([{a}, {b}])"),
    *("equal_size([{a}, {b}])", "trees_all_equal_shapes({a}, {b})"),
)


@pytest.mark.parametrize("template", TEMPLATES)
def test_what_fails_is_reported_and_what_is_learned_is_true(template):
    rng, failed, caught = random.Random(template), 0, 0
    for _ in range(30 * judging.SCALE):
        text = f"(chex.assert_{expressions.expression(rng, template, CHOICES)}, a, b)"
        runs, claim, wrong = judging.judge(text, judging.operands(rng, 0), "jax", rng)
        assert not wrong, wrong[0]
        failed, caught = failed + (not runs), caught + isinstance(claim, Finding)
    assert caught >= 0.9 * failed


def test_every_assertion_has_a_row():
    assert {f"chex.{e}" for e in vars(chex) if e.startswith("assert_")} <= table.every_row().keys()


@pytest.mark.parametrize(
    ("check", "shape"),
    [
        ("assert_shape([x], (2, None, 3))", "(2, ?, 3)"),
        ("assert_rank([x, y], [2, 1])", "(?, ?)"),
        ("assert_equal_shape([jnp.ones((2, 3)), y, x])", "(2, 3)"),
        ("assert_equal_shape_suffix([x, jnp.ones((2, 3))], 1)", "(..., 3)"),
        ("assert_axis_dimension(x, 0, 4)", "(4, ...)"),
    ],
)
def test_a_pass_teaches_the_shape(check, shape):
    assert dims.show(flow.outcome(f"def f(x, y):\n  chex.{check}\n  reveal_type(x)").dims) == shape


@pytest.mark.parametrize(
    "check",
    [
        "assert_equal_shape([x, y])",
        "assert_shape(x, y.shape)",
        "assert_equal(x.shape, y.shape)",
        "assert_is_broadcastable(x.shape, y.shape)",
        "assert_trees_all_equal_shapes({'a': x}, {'a': y})",
    ],
)
def test_code_may_rely_on_an_assertion(check):
    text = "def f(x: JaxArray[Shape['n'], Float], y: JaxArray[Shape['m'], Float]):\n  {}\n  x + y"
    assert flow.findings(text.format("pass"))
    assert not flow.findings(text.format(f"chex.{check}"))


def test_an_unknown_value_may_be_a_list_of_arrays():
    assert not flow.findings("def f(xs):\n  chex.assert_rank(xs, 1)\n  xs[0][0]")
