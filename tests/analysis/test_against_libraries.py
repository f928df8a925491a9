"""Generated calls are analysed, and really run by NumPy or `jax.eval_shape`."""

import math
import os
import random
import warnings

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
from flax import nnx

from substrax._analysis.domain import comparing, dims
from substrax._analysis.domain.values import Array
from substrax._analysis.finding import Finding
from tests.support import expressions, flow

SCALE = int(os.environ.get("SUBSTRAX_FUZZ", "1"))
NAMES = {2: "two", 3: "three", 4: "four", 6: "six"}
DTYPES = ("float32",) * 5 + ("int32", "int32", "uint8", "bool", "float16", "float64", "complex64")
KINDS = {
    "numpy": (expressions.SHARED, 2000),
    "jax": (expressions.SHARED + expressions.JAX_ONLY * 2, 800),
    "layers": (expressions.LAYERS, 160),
}


def operands(rng, least_rank):
    first = tuple(
        rng.choices(
            (1, 2, 3, 3, 4, 6), k=rng.randint(least_rank, least_rank + 2) + (rng.random() < 0.7)
        )
    )
    others = [first, first[::-1], first[1:], first[:-1], (*first[:-1], 1), (*first[-1:], 2)]
    shapes = [first, rng.choice(others), rng.choice(others)]
    return {name: (shape, rng.choice(DTYPES)) for name, shape in zip("abc", shapes, strict=True)}


def really(text, arrays, kind, x64):
    """The shape and dtype of the result, or None if the call fails."""
    scope = {"jax": jax, "jnp": jnp, "np": np, "nnx": nnx, "optax": optax}

    def run(given):
        return eval(text, scope | {"xp": np if kind == "numpy" else jnp} | given)

    try:
        with warnings.catch_warnings(action="ignore"), jax.enable_x64(x64):
            if kind == "numpy":
                result = np.asarray(run({n: np.ones(*each) for n, each in arrays.items()}))
            else:
                result = jax.eval_shape(lambda: run({n: jnp.ones(*e) for n, e in arrays.items()}))
    except Exception:
        return None
    return result.shape, str(result.dtype).partition("<")[0]


def exact(_, shape):
    return list(shape)


def vague(rng, shape):
    axes = [rng.choice((size, size, "*")) for size in shape]
    start = rng.randint(0, len(axes))
    return (
        axes
        if rng.random() < 0.4 or not shape
        else [*axes[:start], "...", *axes[rng.randint(start, len(axes)) :]]
    )


def named(_, shape):
    return [NAMES.get(size, size) for size in shape]


def resized(arrays):
    """The same arrays with another size for each name, none of them a number in a template."""
    other = dict(zip(NAMES, (7, 11, 13, 17), strict=True))
    return {name: (tuple(other.get(n, n) for n in e[0]), e[1]) for name, e in arrays.items()}


def analysed(text, arrays, kind, describe, rng):
    holder, module = ("NDArray", "np") if kind == "numpy" else ("JaxArray", "jnp")
    parameters = ", ".join(
        f"{name}: {holder}[Shape{describe(rng, shape) or ['']}"
        + ("]" if describe is vague and rng.random() < 0.3 else f", '{dtype}']")
        for name, (shape, dtype) in arrays.items()
    )
    source = f"def f({parameters}):\n  xp = {module}\n  r = {text}\n  reveal_type(r)"
    found = flow.outcome(source)
    return found if isinstance(found, Finding | Array) else None, source


def value_of(size):
    """None if the size is not known."""
    numbers = {name: number for number, name in NAMES.items()}
    size = size and comparing.resolved(size)
    for symbol in size.symbols if size else ():
        if symbol.operands and None not in (parts := [value_of(e) for e in symbol.operands]):
            numbers[symbol.name] = parts[0] // parts[1]
    if size is None or any(symbol.name not in numbers for symbol in size.symbols):
        return None
    terms = (f * math.prod(numbers[s.name] for s in product) for product, f in size.terms.items())
    # A named axis is taken to be longer than what is cut from it.
    return max(sum(terms), 0)


def is_true_of(claim, shape, dtype):
    pairs = [(value_of(claim.dims[i]), shape[j]) for i, j in dims.paired(claim.dims, shape)]
    fits = not dims.ranks_differ(claim.dims, shape) and all(a in (None, b) for a, b in pairs)
    return fits and dtype in claim.dtype


@pytest.mark.parametrize("kind", KINDS)
def test_nothing_that_runs_is_flagged_and_every_claim_is_true(kind):
    templates, count = KINDS[kind]
    rng, wrong = random.Random(kind), []
    failed = caught = ran = known = 0
    for index in range(count * SCALE):
        text = expressions.expression(rng, templates[index % len(templates)])
        arrays = operands(rng, least_rank=int(kind == "layers"))
        x64 = any(dtype == "float64" for _, dtype in arrays.values())
        real = really(text, arrays, kind, x64)
        for describe in (exact, vague, vague, named):
            claim, source = analysed(text, arrays, kind, describe, rng)
            if real and isinstance(claim, Finding):
                # Code that runs is still wrong if it fails for other sizes of those names.
                if describe is not named or really(text, resized(arrays), kind, x64):
                    wrong.append(f"{source}\n  {claim.message}")
            elif real and claim and not is_true_of(claim, *real):
                wrong.append(
                    f"{source}\n  {dims.show(claim.dims)} {sorted(claim.dtype)[:5]} for {real}"
                )
            if describe is exact:
                failed, caught = failed + (not real), caught + isinstance(claim, Finding)
                ran += bool(real)
                known += bool(real and claim and None not in getattr(claim, "dims", [None]))
    assert not wrong, f"{len(wrong)} wrong\n" + "\n".join(wrong[:40])
    # The rest fail for a dtype or an option, which we do not check.
    assert caught / failed > 0.65
    assert known / ran > 0.9
