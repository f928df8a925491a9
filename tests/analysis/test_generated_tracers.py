"""Generated programs need values as Python's, and jax says which of those values were traced."""

import math
import textwrap
import warnings
from itertools import islice
from random import Random

import jax
import jax.numpy as jnp
import numpy as np

from substrax._analysis.libraries import table
from substrax._spec.codes import Code
from tests.support import flow
from tests.support.judging import SCALE

SOURCES = (
    *("x.sum()", "x[0]", "jnp.max(x)", "x.argmax()", "n", "n", "default", "OUTER"),
    *("x.shape[0]", "len(x)", "x.ndim", "x.size", "np.ndim(x)", "jnp.ones(2).sum()"),
)
STEPS = (
    *("v = v + 1", "v = v * n", "v = abs(v)", "v = same(v)", "v = {'a': v, 'b': x}['a']"),
    *("v, _ = v, x", "v = [x, v][1]", "v = (lambda: v)()", "v = Box(v).held", "v = 2"),
    *("v = jnp.minimum(v, 2)", "v = jnp.stack([v, v]).shape[0]", "v = sum([v, 1])"),
    *("v = jax.lax.stop_gradient(v)", "v = v if x.ndim == 1 else x[0]", "v = same(v=v)"),
)
USES = (
    *("if v > 1:\n    x = -x", "while v > 99:\n    v = v - 99", "assert v > -1", "y = not v"),
    *("y = v > 0 and v < 9", "y = x if v else -x", "y = max(v, 1)", "y = int(v)", "y = float(v)"),
    *("y = bool(v)", "y = v.item()", "y = list(range(v))", "y = math.sqrt(v)", "y = np.exp(v)"),
    *("y = np.asarray(v)", "y = np.sum(v)", "y = np.shape(v)", "y = ([1] * 99)[v]"),
    *("y = np.ones(99)[v]", "y = jnp.ones(99)[v]", "y = jnp.zeros(v)", "y = jnp.arange(v)"),
    *("y = x[:v]", "y = x[x > v]", "y = jnp.where(x > v, x, 0)", "y = sign_of(v)"),
    *("if v is None:\n    x = -x", "y = isinstance(v, int)", "y = jnp.full(2, v)"),
)
CALLS = (
    *("jax.jit(f)(X, 2)", "jax.jit(f, static_argnums=1)(X, 2)", "jax.jit(lambda x: f(x, 2))(X)"),
    *("jax.jit(f, static_argnames='n')(X, n=2)", "jax.jit(f)(X, 2, 1)", "jax.grad(f)(X, 2)"),
    *("jax.value_and_grad(f)(X, 2)", "jax.jit(jax.grad(f))(X, 2)", "jax.checkpoint(f)(X, 2)"),
    *("jax.vmap(f, (0, None))(ROWS, 2)", "jax.vmap(f, (None, 0))(X, jnp.arange(2))"),
    "jax.vmap(jax.grad(f), (0, None))(ROWS, 2)",
    "jax.lax.scan(lambda c, x: (c, f(x, 2)), 0, ROWS)",
    "jax.lax.fori_loop(0, 2, lambda i, c: c + f(X, i), 0.0)",
)
PROGRAM = """
import math
OUTER, X, ROWS = 2, jnp.ones(3), jnp.ones((2, 3))
class Box:
    def __init__(self, held):
        self.held = held
def same(v):
    return v
def sign_of(v):
    return 1 if v > 0 else -1
def f(x, n, default=1):
{body}
    return x.sum()
{call}
"""
NUMPY_ARGUMENTS = ("x", "x, x", "x, 1", "x, (4,)", "[x, x]", "x, 1, 1", "x, x, x", "n", "n, n")


def raises(text):
    try:
        with warnings.catch_warnings(action="ignore"):
            exec(text, {"jax": jax, "jnp": jnp, "np": np, "math": math})
    except Exception:
        return True
    return False


def is_reported(text):
    return any(each.code == Code.TRACED_VALUE for each in flow.findings(text).values())


def programs(rng, count):
    """Only those that run with no transform, so that tracing is all that can fail."""
    while count:
        steps = rng.choices(STEPS, k=rng.randint(0, 3))
        lines = [f"v = {rng.choice(SOURCES)}", *steps, rng.choice(USES)]
        body = textwrap.indent("\n".join(lines), "    ")
        if not raises(PROGRAM.format(body=body, call="f(X, 2)")):
            count -= 1
            yield PROGRAM.format(body=body, call=rng.choice(CALLS))


def assert_agrees_with_jax(texts, least, recall):
    wrong = {text for text in texts if raises(text)}
    reported = {text for text in texts if is_reported(text)}
    assert not reported - wrong, "\n".join(sorted(reported - wrong))
    assert min(len(wrong), len(texts) - len(wrong)) >= least
    assert len(reported) >= recall * len(wrong), "\n".join(sorted(wrong - reported))


def test_a_generated_program_is_reported_only_if_jax_raises():
    assert_agrees_with_jax(list(programs(Random(0), 150 * SCALE)), least=30, recall=0.85)


def numpy_programs(name):
    """Calls with arguments that the function takes when they are not traced."""
    function = name.replace("numpy", "np", 1)
    text = f"def f(x, n):\n    {function}({{}})\n{{}}(jnp.eye(2), jnp.array(2))"
    taken = (each for each in NUMPY_ARGUMENTS if not raises(text.format(each, "f")))
    return [text.format(each, "jax.jit(f)") for each in islice(taken, SCALE)]


def test_a_numpy_function_is_reported_only_if_it_refuses_a_tracer():
    # Generator's rows are methods, which crash the interpreter when they are called unbound.
    names = [
        name
        for name in table.every_row()
        if name.startswith("numpy.") and ".Generator." not in name
    ]
    texts = [text for name in names for text in numpy_programs(name)]
    assert_agrees_with_jax(texts, least=15, recall=0.85)
