"""Runs an expression for real, and judges what the analysis says of it."""

import math
import os
import warnings

import chex
import einops
import equinox as eqx
import jax
import jax.numpy as jnp
import jax.scipy.cluster.vq
import jax.scipy.sparse.linalg
import numpy as np
import optax
import pytest
from flax import linen as nn
from flax import nnx

from substrax._analysis.domain import comparing, dims, values
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.values import Array
from substrax._analysis.finding import Finding
from substrax._analysis.libraries import table
from substrax._analysis.libraries.rows import Row
from tests.support import flow

SCALE = int(os.environ.get("SUBSTRAX_FUZZ", "1"))
# It lacks some of the functions that have a row.
IS_OLDER_JAX = jax.__version_info__ < (0, 12, 1)
NAMES = {2: "two", 3: "three", 4: "four", 6: "six"}
DTYPES = ("float32",) * 5 + ("int32", "int32", "uint8", "bool", "float16", "float64", "complex64")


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
    """The result in a list, with only a shape and a dtype for JAX's arrays. Empty if it fails."""
    scope = {"jax": jax, "jnp": jnp, "np": np, "nn": nn, "nnx": nnx, "optax": optax}
    scope |= {"chex": chex, "einops": einops, "eqx": eqx, "xp": np if kind == "numpy" else jnp}
    results = []

    def run(given):
        results.append(jax.tree.map(_abstract, eval(text, scope | given)))

    try:
        with warnings.catch_warnings(action="ignore"), jax.enable_x64(x64):
            if kind in ("numpy", "eager"):
                ones = scope["xp"].ones
                return [eval(text, scope | {n: ones(*each) for n, each in arrays.items()})]
            structs = {n: jax.ShapeDtypeStruct(*each) for n, each in arrays.items()}
            jax.eval_shape(run, structs)
    except Exception:
        return []
    return results


def _abstract(leaf):
    return jax.ShapeDtypeStruct(leaf.shape, leaf.dtype) if isinstance(leaf, jax.Array) else leaf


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
    source = f"def f({parameters}):\n  xp = {module}\n  r = {text}\n  jax.probe(r)"
    return probed(source), source


def probed(source):
    """The finding, or what `jax.probe` is given. `reveal_type` says nothing of a tuple or layer."""
    given = []
    probe = Row("probe", "r", lambda call: given.append(call.get("r")) or values.PYTHON_NONE)
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(table.package_of("jax").rows, "jax.probe", probe)
        return flow.outcome(source) or next(iter(given), values.UNKNOWN)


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
    return max(sum(terms), 0) if size.symbols else size.number


def _fits(claimed, shape):
    pairs = [(value_of(claimed[i]), shape[j]) for i, j in dims.paired(claimed, shape)]
    return not dims.ranks_differ(claimed, shape) and all(a in (None, b) for a, b in pairs)


def is_true_of(claim, real):
    claim = values.current(claim)
    if isinstance(claim, Array):
        real = real if hasattr(real, "dtype") else np.asarray(real)
        return _fits(claim.dims, real.shape) and str(real.dtype).partition("<")[0] in claim.dtype
    if isinstance(claim, values.Object):
        known = {name: each for name, each in claim.slots.items() if name[0] != "_"}
        if claim.cls.stands_for(claim) is not claim:
            return is_true_of(claim.cls.stands_for(claim), real.get_value())
        return all(is_true_of(each, getattr(real, name)) for name, each in known.items())
    if isinstance(claim, values.Constant):
        return claim.value == real
    if row := values.items_of(claim):
        if not isinstance(real, tuple | list | nnx.List) or dims.ranks_differ(row.items, real):
            return False
        return all(is_true_of(row.items[i], real[j]) for i, j in dims.paired(row.items, real))
    if isinstance(claim, values.Dict):
        entries = {key.value: each for key, each in claim.content.entries.items()}
        return entries.keys() == real.keys() and all(is_true_of(entries[k], real[k]) for k in real)
    return value_of(claim) in (None, real) if isinstance(claim, Size) else True


def _shown(claim):
    if isinstance(claim, Array):
        return f"{dims.show(claim.dims)} {sorted(claim.dtype)[:5]}"
    if isinstance(claim, values.Object):
        return str({name: _shown(each) for name, each in claim.slots.items()})
    row = values.items_of(claim)
    return str([_shown(each) for each in row.items] if row else claim)


def judge(text, arrays, kind, rng, views=(exact, vague, vague, named)):
    """Whether it runs, what is claimed when all is declared, and each thing said that is false."""
    x64 = any(dtype == "float64" for _, dtype in arrays.values())
    real, claims, wrong = really(text, arrays, kind, x64), [], []
    for describe in views if real else views[:1]:
        claim, source = analysed(text, arrays, kind, describe, rng)
        claims.append(claim)
        if real and isinstance(claim, Finding):
            # Code that runs is still wrong if it fails for other sizes of those names.
            if describe is not named or really(text, resized(arrays), kind, x64):
                wrong.append(f"{source}\n  {claim.message}")
        elif real and not is_true_of(claim, *real):
            found = jax.tree.map(lambda e: f"{np.shape(e)} {getattr(e, 'dtype', e)}", real)
            wrong.append(f"{source}\n  {_shown(claim)} for {found}")
    return bool(real), claims[0], wrong
