"""Cost follows length, and no text makes the analysis fail."""

import random
import sys

import jaxtyping
import numpy as np
import pytest

from substrax._analysis import api
from substrax._spec import shapes
from substrax._spec.codes import Code
from tests.support import flow

STEPS = {
    "chain": "  x{n} = x{m} @ jnp.ones((4, 4))",
    "branches": "  if c:\n    x{n} = x{m} + 1\n  else:\n    x{n} = x{m}",
    "loops": "  x{n} = x{m}\n  for _ in c:\n    if c: break\n    x{n} = x{n} * 2",
    "attempts": "  try:\n    x{n} = x{m}\n  except KeyError:\n    x{n} = x{m} * 2",
    "closures": "  def g{n}(y): return y + x{m}\n  x{n} = g{n}(x{m})",
    "returns": "  x{n} = x{m}\n  if c: return {n}",
    "lists": "  x{n} = x{m}; t = [t, x{n}]; t.append(x{n}); c(t)",
    "growing formulas": "  x{n} = x{m}; a = a * (b + {n}); t = (t, t); a == b",
}


def calls_made(text):
    count = 0

    def note(_frame, event, _argument):
        nonlocal count
        count += event in ("call", "c_call")

    sys.setprofile(note)
    try:
        return flow.findings(text), count
    finally:
        sys.setprofile(None)


@pytest.mark.parametrize("step", STEPS.values(), ids=STEPS)
def test_work_grows_in_step_with_a_function(step):
    counts = []
    for length in (50, 500):
        body = "\n".join(step.format(n=n, m=n - 1) for n in range(1, length + 1))
        text = (
            f"def f(a: int, b: int, c, t):\n  x0 = jnp.ones(4)\n{body}\n  x{length} + jnp.ones(5)"
        )
        found, count = calls_made(text)
        assert list(found) == [text.count("\n") + 1]
        counts.append(count)
    assert counts[1] < 12 * counts[0]


def test_nested_loops_and_branching_calls_are_not_exponential():
    loops = "".join(f"{' ' * (n + 1)}for i{n} in c:\n" for n in range(18))
    calls = "".join(f"def g{n}(x): return {' + '.join([f'g{n + 1}(x)'] * 5)}\n" for n in range(30))
    text = f"{calls}def f(c):\n x = g0(jnp.ones(2))\n{loops}{' ' * 19}jnp.ones(2) + jnp.ones(3)"
    found, count = calls_made(text)
    assert len(found) == 1
    assert count < 8_000_000


def test_code_too_deep_to_follow_leaves_the_rest_checked():
    chain = "".join(f"a{n + 1} = a{n}\n" for n in range(2000))
    source = flow.source(f"def f(): return a2000\n{chain}jnp.ones(2) + jnp.ones(3)")
    report = api.analyse(source, lambda _: None)
    assert [[each.span.line for each in e] for e in (report.faults, report.findings)] == [
        [2],
        [2003],
    ]


@pytest.mark.parametrize(
    "constant",
    [
        "10 ** 10 ** 9",
        "[0] * 10 ** 10",
        "1 << 10 ** 10",
        "'ab' * 10 ** 10",
        "2.5 ** 10 ** 9",
        "list(range(10 ** 15))",
        "[[[0] * 200] * 200] * 200",
        "f'{1:{10 ** 10}}'",
        "np.ones(10 ** 9).tolist()",
        "[*np.ones(10 ** 9)]",
        "[(a, b, c, d) for a in r for b in r for c in r for d in r for e in r for f in r]",
        "'a'.replace('a', 'a' * 999).replace('a', 'a' * 999).replace('a', 'a' * 999)",
    ],
)
def test_a_huge_constant_is_not_worked_out(constant):
    found, count = calls_made(f"r = range(12)\nx = {constant}\njnp.ones(2) + jnp.ones(3)")
    assert list(found) == [3]
    assert count < 2_000_000


def test_a_repeated_call_is_answered_once_so_that_the_budget_reaches_the_mistake():
    calls = "".join(f"def g{n}(x): return g{n + 1}(x) + g{n + 1}(x)\n" for n in range(25))
    assert list(flow.findings(f"{calls}def g25(x): return x\ng0(jnp.ones(2)) + jnp.ones(3)")) == [
        27
    ]


def texts(seed, pieces, count=1500):
    rng = random.Random(seed)
    return ["".join(rng.choices(pieces, k=rng.randrange(7))) for _ in range(count)]


def test_a_shape_string_is_refused_exactly_when_the_runtime_refuses_it():
    for text in texts(0, [*"1203*-, n[]_é\n\0٣", "...", "9" * 20, ", ", ", "]):
        found = flow.findings(f"x: NDArray[Shape[{text!r}]]")
        try:
            shapes.parse([text])
        except shapes.SpecError:
            assert found[1].code == Code.ARRAY_SPEC, text
        else:
            assert not found, text


def test_no_shape_that_jaxtyping_takes_is_refused():
    refused = 0
    for text in texts(1, [*"12ab#*_?=+-(),{}é\0", "...", " ", " ", "//"]):
        found = flow.findings(f"import jaxtyping as j\ndef f(x: j.Float[j.Array, {text!r}]): x + x")
        if found:
            refused += 1
            with pytest.raises(ValueError):
                jaxtyping.Float[np.ndarray, text]
                pytest.fail(repr(text))
    assert refused > 100


def test_an_einsum_formula_is_refused_only_if_numpy_refuses_it():
    refused = 0
    for text in texts(2, [*"ijk, .é-", "ij", "jk", "ij,", "->", "->", "..."], 3000):
        call = f"np.einsum({text!r}, np.ones((2, 3)), np.ones((3, 1)))"
        if flow.findings(call):
            refused += 1
            with pytest.raises(ValueError):
                eval(call)
                pytest.fail(repr(text))
    assert refused > 100


def zoo(count):
    model = (
        "import jax.numpy as jnp\n"
        "def layer(held): return held[0] * 2\n"
        "def tower(n):\n  x = jnp.ones(n)\n"
        "  for _ in range(12):\n    for _ in range(12):\n      for _ in range(6): layer([x])\n"
        "  return x\n"
    )
    variants = (f"def size_{n}(): return tower({n}) + jnp.ones(3)\n" for n in range(3, 3 + count))
    return model + "".join(variants)


def test_each_of_many_factories_is_checked():
    assert len(flow.findings(zoo(9))) == 8


def test_a_spent_budget_is_named_and_starves_no_later_statement():
    loops = "".join(f"{' ' * n}for i{n} in range(12):\n" for n in (1, 2, 3))
    build = f"def build():\n{loops}" + "    x = 1\n" * 9
    use = "def f():\n build()\n return same(jnp.ones(2)) + jnp.ones(3)"
    report = api.analyse(flow.source(f"{build}def same(x): return x\n{use}"), lambda _: None)
    assert [each.span.line for each in report.findings] == [18]
    assert "10,000 statements" in report.coverage.spent[-1].message


def test_coverage_counts_each_operation_once_and_names_what_lost_it():
    text = "import m\ndef f(x): return x * 2\nf(jnp.ones(2))\ny = jnp.sin(m.load())\nz = y + 1"
    operations, known, [loss], _ = api.analyse(flow.source(text), lambda _: None).coverage
    assert (operations, known, loss.line, loss.what, loss.operations) == (5, 3, 5, '"m.load"', 2)
