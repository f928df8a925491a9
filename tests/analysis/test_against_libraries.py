"""Generated calls are analysed, and really run by NumPy or `jax.eval_shape`."""

import random

import pytest

from substrax._analysis.finding import Finding
from tests.support import expressions, judging

KINDS = {
    "numpy": (expressions.SHARED, 2000),
    "jax": (expressions.SHARED + expressions.JAX_ONLY * 2, 800),
}


@pytest.mark.parametrize("kind", KINDS)
def test_nothing_that_runs_is_flagged_and_every_claim_is_true(kind):
    templates, count = KINDS[kind]
    rng, wrong = random.Random(kind), []
    failed = caught = ran = known = 0
    for index in range(count * judging.SCALE):
        text = expressions.expression(rng, templates[index % len(templates)])
        arrays = judging.operands(rng, least_rank=0)
        runs, claim, false = judging.judge(text, arrays, kind, rng)
        wrong += false
        failed, caught = failed + (not runs), caught + isinstance(claim, Finding)
        ran, known = ran + runs, known + (runs and None not in getattr(claim, "dims", [None]))
    assert not wrong, f"{len(wrong)} wrong\n" + "\n".join(wrong[:40])
    # The rest fail for a dtype or an option, which we do not check.
    assert caught / failed > 0.65
    assert known / ran > 0.9
