"""Generated patterns, right and wrong, are judged by einops itself."""

import random

import pytest

from substrax._analysis.domain import dims
from substrax._analysis.finding import Finding
from tests.support import flow, judging

NOISE = (
    "1",
    "()",
    "2",
    "0",
    "...",
    "(",
    ")",
    "q",
    "i",
    "_",
    "_i",
    "..",
    "*",
    "->",
    "(...)",
    "2i",
    ",",
)


def grouped(rng, parts):
    axes = []
    while parts:
        count = rng.choice((1, 1, 2))
        axes.append(f"({' '.join(parts[:count])})" if count > 1 else parts[0])
        parts = parts[count:]
    return axes


def spoiled(rng, words):
    words = list(words)
    if rng.random() < 0.2:
        place = rng.randint(0, len(words))
        words[place : place + rng.randint(0, 1)] = [rng.choice(NOISE)]
    return " ".join(words)


def plain(rng, shape, run="..."):
    names = list("ijklm"[: len(shape)])
    if rng.random() < 0.4 or run == "*":
        start = rng.randint(0, len(names))
        names[start : rng.randint(start, len(names))] = [run]
    return names


def transform(rng, function, arrays):
    is_list = rng.random() < 0.15
    left = plain(rng, (2,) * is_list + arrays["a"][0])
    parts, keywords = list(left), ""
    if left and left[-1] != "..." and rng.random() < 0.5:
        left[-1] = f"({left[-1]} h)"
        parts.append("h")
        keywords = rng.choice((", h=2", ", h=3", ", h=a.shape[-1]", ", h=1", ""))
    rng.shuffle(parts)
    if function == "reduce":
        parts = parts[rng.randint(0, 2) :]
        keywords = f", {rng.choice(('sum', 'max', 'any', 'min'))!r}{keywords}"
    if function == "repeat":
        parts.insert(rng.randint(0, len(parts)), new := rng.choice(("r", "3", "1")))
        keywords += ", r=4" * (new == "r")
    pattern = f"{spoiled(rng, left)} -> {spoiled(rng, grouped(rng, parts))}"
    return f"einops.{function}({'[a, b]' if is_list else 'a'}, {pattern!r}{keywords})"


def einsum(rng, _, arrays):
    a, b = (plain(rng, arrays[name][0]) for name in "ab")
    result = sorted({each for each in a + b if each == "..." or rng.random() < 0.6})
    return f"einops.einsum(a, b, '{spoiled(rng, a)}, {spoiled(rng, b)} -> {spoiled(rng, result)}')"


def parse_shape(rng, _, arrays):
    return f"einops.parse_shape(a, {spoiled(rng, plain(rng, arrays['a'][0]))!r})"


def packing(rng, function, arrays):
    words = plain(rng, arrays["a"][0], "*")
    packed = f"einops.pack([a, b], {spoiled(rng, words)!r})"
    if function == "pack":
        return packed
    shapes = rng.choice((f"{packed}[1]", f"{packed}[1]", "[(), (-1,)]", "[(2,), (2, 2)]"))
    return f"einops.unpack({packed}[0], {shapes}, {spoiled(rng, words)!r})"


MAKERS = {
    **dict.fromkeys(("rearrange", "reduce", "repeat"), transform),
    **{"einsum": einsum, "parse_shape": parse_shape, "pack": packing, "unpack": packing},
}


@pytest.mark.parametrize("function", MAKERS)
def test_what_einops_refuses_is_reported_and_nothing_else(function):
    rng, wrong, missed = random.Random(function), [], []
    for _ in range(200 * judging.SCALE):
        arrays = {n: (shape, "float32") for n, (shape, _) in judging.operands(rng, 0).items()}
        text = MAKERS[function](rng, function, arrays)
        runs, claim, false = judging.judge(text, arrays, "numpy", rng)
        wrong += false
        missed += [f"{text} {arrays}"] * (not runs and not isinstance(claim, Finding))
    assert not wrong, "\n".join(wrong[:9])
    # NumPy's einsum alone refuses to sum over `...`, and a size of -1 is not worked out.
    assert len(missed) <= 12 * judging.SCALE * (function in ("einsum", "unpack")), missed[:9]


def test_a_pattern_tells_the_rank_of_an_unknown_array():
    found = flow.findings("""\
        def f(x, heads):
            y = einops.rearrange(x, "b n (h d) -> b h n d", h=heads)
            return x.sum(axis=3)
        def g(x, heads):
            y = einops.rearrange(x, "b n (h d) -> b h n d", h=heads)
            return einops.rearrange(y, "b n d -> b (n d)")
        def h(x, w):
            y = jnp.einsum("bij,jk->bik", x, w)
            return w.sum(axis=2)
        """)
    assert sorted(found) == [3, 6, 9]


def test_heads_that_are_split_and_joined_have_the_first_size():
    claim = flow.outcome("""\
        def f(x: JaxArray[Shape["b", "n", "width"]]):
            y = einops.rearrange(x, "b n (h d) -> b h n d", h=8)
            reveal_type(einops.rearrange(y, "b h n d -> b n (h d)"))
        """)
    assert dims.show(claim.dims) == "(b, n, width)"


def test_a_tensor_of_pytorch_is_not_taken_for_an_array():
    assert not flow.findings("""\
        import torch
        def f(x):
            return einops.rearrange(x, "b c h w -> b (h w) c").transpose(1, 2)
        """)
