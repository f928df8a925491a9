"""Generated programs split, fold and sample keys, and jax shows which keys were drawn from."""

from functools import reduce
from itertools import count
from random import Random
from textwrap import indent
from types import SimpleNamespace

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax._src.random import prng

from substrax._analysis.libraries.jax import keys
from substrax._spec.codes import Code
from tests.support import flow
from tests.support.judging import SCALE

PROGRAM = """
from jax import lax, random
def noise(key, size):
    return random.normal(key, (size,))
def halves(key):
    first, second = random.split(key)
    return first, second
def main(key, flag):
    draws = []
    a, b, c = random.split(key, 3)
{body}
    return draws
"""
# `k` and `j` are two of the keys. Each statement has a `size` and `data` of its own, so that no
# draw is the deliberate repeat of another.
RENEWING = (
    "{k}, sub = random.split({k})\ndraws.append(random.normal(sub, ({size},)))",
    "{k}, sub = halves({k})\ndraws.append(noise(sub, {size}))",
    "keys = random.split({k})\n{k} = keys[0]\ndraws.append(noise(keys[1], {size}))",
    "{k}, {j} = random.split({k})",
    "{k} = random.fold_in({k}, {data})",
    "{k}, {j} = {j}, {k}",
    "for i in range(2):\n    draws.append(noise(random.fold_in({k}, {data} + i), {size}))\n"
    "{k} = random.fold_in({k}, {data} + 2)",
)
CONSUMING = (
    "draws.append(random.normal({k}, ({size},)))",
    "draws.append(noise({k}, {size}))",
    "held = {{'key': {k}}}\ndraws.append(noise(held['key'], {size}))",
    "_, sub = random.split({k})\ndraws.append(noise(sub, {size}))",
    "for sub in random.split({k}):\n    draws.append(noise(sub, {size}))",
    "draws.extend(jax.vmap(lambda key: noise(key, {size}))(random.split({k})))",
    "draws.extend(jax.vmap(lambda x: x * noise({k}, {size}))(jnp.ones(2)))",
    "draws.extend(lax.scan(lambda x, _: (x, noise({k}, {size})), 0, length=2)[1])",
    "draws.append(noise(random.fold_in({k}, {data}), {size}))",
    "{j} = {k}",
    "draws.append(noise(random.fold_in({k}, 1), {size}))",
    "draws.append(noise(random.split({k}, 3)[2], {size}))",
    "draws.append(random.randint({k}, ({size},), 0, 9))",
    "draws.append(random.permutation({k}, {size}))",
)


def statement(rng, numbers, depth):
    if depth and rng.random() < 0.3:
        first, second = (indent(block(rng, numbers, 2, depth - 1), "    ") for _ in range(2))
        forms = ("for _ in range(2):\n{}", "if flag:\n{}", "if flag:\n{}\nelse:\n{}")
        return rng.choice(forms).format(first, second)
    (k, j), number = rng.sample("abc", 2), next(numbers)
    form = rng.choice(rng.choice((RENEWING, CONSUMING)))
    return form.format(k=k, j=j, size=2 + number, data=100 + 10 * number)


def block(rng, numbers, most, depth):
    return "\n".join(statement(rng, numbers, depth) for _ in range(rng.randint(most // 2, most)))


@pytest.fixture
def drawn_from(monkeypatch):
    """Runs a function, and gives the data of each key that reaches jax's source of bits."""
    seen, real = [], prng.random_bits

    def logged(key, *arguments, **options):
        data = jax.random.key_data(key)
        jax.debug.callback(lambda e: seen.extend(map(bytes, np.reshape(e, (-1, 2)))), data)
        return real(key, *arguments, **options)

    def drawn_from(function, *arguments):
        seen.clear()
        function(*arguments)
        jax.effects_barrier()
        return seen[:]

    monkeypatch.setattr(prng, "random_bits", logged)
    jax.clear_caches()
    yield drawn_from
    jax.clear_caches()


def reuses_a_key(drawn_from, text, flag):
    """Two samplers that are given one key count, though one of them may only split it."""
    given, scope = [], {"jax": jax, "jnp": jnp}
    exec(text, scope)

    def noting(sampler):
        return lambda key, *rest: (given.append(bytes(np.asarray(key))), sampler(key, *rest))[1]

    inner = {name: noting(getattr(jax.random, name)) for name in ("randint", "permutation")}
    scope["random"] = SimpleNamespace(**vars(jax.random) | inner)
    seen = drawn_from(scope["main"], jax.random.PRNGKey(0), flag) + given
    # A draw that `vmap` does not map is made once, and handed to each example.
    return len(set(seen)) < len(seen) or "lambda x: x * noise" in text


def is_reported(text):
    return any(each.code == Code.KEY_REUSE for each in flow.findings(text).values())


def test_a_generated_program_is_reported_only_if_it_reuses_a_key(drawn_from):
    rng = Random(0)
    bodies = [block(rng, count(), most=5, depth=1) for _ in range(70 * SCALE)]
    texts = {PROGRAM.format(body=indent(body, "    ")) for body in bodies}
    wrong = {
        text for text in texts if any(reuses_a_key(drawn_from, text, e) for e in (True, False))
    }
    reported = {text for text in texts if is_reported(text)}
    assert not reported - wrong, "\n".join(sorted(reported - wrong))
    assert min(len(wrong), len(texts - wrong)) >= 20
    assert len(reported) >= 0.85 * len(wrong), "\n".join(sorted(wrong - reported))


PARAMETERS = {"randint": ((3,), 0, 5), "permutation": (5,), "ball": (2,), "binomial": (5, 0.5)}
PARAMETERS |= {"dirichlet": (jnp.ones(3),)}
PARAMETERS |= dict.fromkeys(("beta", "f", "double_sided_maxwell"), (2.0, 2.0))


@pytest.mark.slow
@pytest.mark.parametrize("name", keys.INSIDE)
def test_a_sampler_draws_from_the_paths_that_the_table_says(drawn_from, name):
    root = jax.random.PRNGKey(7)
    seen = drawn_from(getattr(jax.random, name), root, *PARAMETERS.get(name, (2.0,)))
    for path in keys.INSIDE[name]:
        assert bytes(np.asarray(reduce(jax.random.fold_in, path, root))) in seen


def test_two_samplers_that_meet_across_turns_are_both_named():
    text = """
def main(key, steps):
    draws = []
    for _ in range(steps):
        key, subkey = jax.random.split(key)
        draws += [jax.random.choice(key, 9, (4,)), jax.random.uniform(subkey, (4,))]
    return draws
"""
    [finding] = flow.findings(text).values()
    assert '"uniform" shares a stream with "choice"' in finding.message
