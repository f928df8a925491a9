"""Annotations that nothing checks are often wrong, and code that runs must not pay for each use."""

import textwrap

from substrax._analysis.api import analyse
from substrax._analysis.project.source import Source
from tests.support.cases import INSTALLED

HEAD = "import jax, jax.numpy as jnp\nfrom jaxtyping import Array, Float, jaxtyped\n"


def found(**modules):
    sources = {n: Source(n, n, HEAD + textwrap.dedent(text)) for n, text in modules.items()}
    reports = (analyse(each, sources.get, INSTALLED) for each in sources.values())
    return [(each.path, each.span.line - 2, each.message) for r in reports for each in r.findings]


def test_one_that_fits_neither_the_body_nor_the_calls_is_the_one_finding():
    [(_, line, message)] = found(
        main="""\
        def project(
            x: Float[Array, "in features"],
            matrix: Float[Array, "m n"],
        ):
            return x @ matrix
        project(jnp.ones(3), jnp.ones((3, 2)))
        project(jnp.ones(4), jnp.ones((4, 2)))
        """
    )
    assert line == 2
    assert "fits neither" in message


def test_a_result_that_breaks_its_annotation_is_not_taken_to_keep_it():
    [(_, line, _)] = found(
        main="""\
        def doubled(x: Float[Array, "n"]) -> Float[Array, "n"]:
            return jnp.stack([x, x])
        doubled(jnp.ones(3))[1, 2]
        """
    )
    assert line == 2


def test_a_finding_that_rests_on_an_annotation_names_it():
    [(_, _, message)] = found(
        main="""\
        def loaded(path) -> Float[Array, "3"]:
            return path.read()
        loaded(None) + jnp.ones(4)
        """
    )
    assert '3 is from the annotation of "loaded" on line 3' in message


def test_a_finding_about_a_scalar_names_the_annotation_that_makes_it_one():
    messages = found(
        main="""\
        def first(step: Float[Array, ""]):
            return step[0]
        def length(inputs: tuple[Float[Array, "n"], Float[Array, ""]]):
            features, start = inputs
            return start.shape[0]
        """
    )
    assert [each.partition(": ")[2] for _, _, each in messages] == [
        '() is from the annotation of "step" on line 3',
        '() is from the annotation of "inputs" on line 5',
    ]


LAYER = """\
class Scale:
    {}
    def __call__(self, x: Float[Array, "batch time dim"]):
        return {}
"""
CALLER = 'from layers import Scale\ndef flat(x: Float[Array, "rows dim"]):\n  return Scale()(x)'


def test_another_modules_method_is_judged_by_its_body_unless_its_annotation_is_checked():
    assert not found(layers=LAYER.format("", "2 * x"), main=CALLER)
    assert found(layers=LAYER.format("", "x[:, :, 0]"), main=CALLER)
    assert found(layers=LAYER.format("@jaxtyped(typechecker=None)", "2 * x"), main=CALLER)


def test_a_parameter_that_is_called_a_float_may_be_an_array():
    assert not found(main="def count(weights: float):\n  return jnp.squeeze(weights).shape[0]")


def test_a_field_that_is_called_an_integer_may_be_mapped():
    assert not found(main="def each(steps: int):\n  return jax.vmap(jnp.sin)(steps + 1)")
