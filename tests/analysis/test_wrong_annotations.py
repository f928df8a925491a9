"""Annotations that nothing checks are often wrong, and code that runs must not pay for each use."""

import json
import textwrap

from substrax._analysis.api import analyse
from substrax._analysis.project.source import Source
from tests.support import checkers
from tests.support.cases import INSTALLED

ANNOTATION = "array-annotation"
HEAD = "import jax, jax.numpy as jnp\nfrom jaxtyping import Array, Float, jaxtyped\n"


def findings(**modules):
    sources = {n: Source(n, n, HEAD + textwrap.dedent(text)) for n, text in modules.items()}
    return [e for each in sources.values() for e in analyse(each, sources.get, INSTALLED).findings]


def found(**modules):
    return [(each.path, each.span.line - 2, each.code) for each in findings(**modules)]


LAYER = """\
class Scale:
    {}
    def __call__(self, x: Float[Array, "batch time dim"]):
        return {}
"""
CALLER = "from layers import Scale\nScale()(jnp.ones((2, 3)))"


def test_one_that_another_module_shows_wrong_belongs_on_the_annotation():
    [finding] = findings(layers=LAYER.format("", "2 * x"), main=CALLER)
    assert (finding.code, finding.home.path, finding.home.span.line) == (ANNOTATION, "layers", 5)


def test_the_command_gives_it_once_and_there(tmp_path):
    texts = {"layers.py": LAYER.format("", "2 * x"), "a.py": CALLER, "b.py": CALLER}
    checkers.write(tmp_path, {name: HEAD + text for name, text in texts.items()})
    for _ in ("cold", "warm"):
        result = checkers.run("substrax", "check", "--format=json", cwd=tmp_path)
        assert [json.loads(result.stdout)[key] for key in ("file", "line")] == ["layers.py", 5]


def test_a_body_that_fails_on_what_was_computed_is_a_mistake_whatever_is_declared():
    both = found(layers=LAYER.format("", "x[:, :, 0]"), main=CALLER)
    assert sorted(each[2] for each in both) == [ANNOTATION, "array-shape"]


def test_an_enforced_annotation_fails_at_the_call():
    layers = LAYER.format("@jaxtyped(typechecker=None)", "2 * x")
    assert found(layers=layers, main=CALLER) == [("main", 2, "array-shape")]


def test_a_parameter_that_is_called_a_float_may_be_an_array():
    assert not found(main="def count(weights: float):\n  return jnp.squeeze(weights).shape[0]")


def test_a_field_that_is_called_an_integer_may_be_mapped():
    assert not found(main="def each(steps: int):\n  return jax.vmap(jnp.sin)(steps + 1)")


def test_one_that_is_true_is_not_blamed_alone_for_the_claim_of_another():
    main = """\
    def one(x, f) -> Float[Array, "1"]:
        return f(x)
    def many(xs: Float[Array, "n d"], f) -> Float[Array, "n"]:
        return jax.vmap(lambda x: one(x, f))(xs)
    """
    [finding] = findings(main=main)
    assert "disagree" in finding.message
