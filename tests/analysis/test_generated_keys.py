"""Generated programs split, fold and sample keys, and jax says which of them used one twice."""

from itertools import count
from random import Random
from textwrap import indent

import jax
import jax.numpy as jnp
import numpy as np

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
)


def statement(rng, numbers, depth):
    if depth and rng.random() < 0.3:
        first, second = (indent(block(rng, numbers, 2, depth - 1), "    ") for _ in range(2))
        forms = ("for _ in range(2):\n{}", "if flag:\n{}", "if flag:\n{}\nelse:\n{}")
        return rng.choice(forms).format(first, second)
    (k, j), number = rng.sample("abc", 2), next(numbers)
    form = rng.choice(rng.choice((RENEWING, CONSUMING)))
    # Data from 100 up, because folding in a small number gives one of the keys of a split.
    return form.format(k=k, j=j, size=2 + number, data=100 + 10 * number)


def block(rng, numbers, most, depth):
    return "\n".join(statement(rng, numbers, depth) for _ in range(rng.randint(most // 2, most)))


def reuses_a_key(text, flag):
    scope = {"jax": jax, "jnp": jnp}
    exec(text, scope)
    try:
        with jax.debug_key_reuse(True):
            draws = scope["main"](jax.random.key(0), flag)
    except jax.errors.KeyReuseError:
        return True
    # jax overlooks a key that vmap closes over, and a repeated fold_in. Draws from one key begin
    # alike, whatever their size.
    return len({np.asarray(each)[:2].tobytes() for each in draws}) < len(draws)


def is_reported(text):
    return any(each.code == Code.KEY_REUSE for each in flow.findings(text).values())


def test_a_generated_program_is_reported_only_if_it_reuses_a_key():
    rng = Random(0)
    bodies = [block(rng, count(), most=5, depth=1) for _ in range(80 * SCALE)]
    texts = {PROGRAM.format(body=indent(body, "    ")) for body in bodies}
    wrong = {text for text in texts if reuses_a_key(text, True) or reuses_a_key(text, False)}
    reported = {text for text in texts if is_reported(text)}
    assert not reported - wrong, "\n".join(sorted(reported - wrong))
    assert min(len(wrong), len(texts - wrong)) >= 20
    assert len(reported) >= 0.85 * len(wrong), "\n".join(sorted(wrong - reported))
