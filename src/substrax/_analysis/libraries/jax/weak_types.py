"""A Python float is weakly typed, and a compiled function tells it from an array of its dtype."""

from collections.abc import Collection
from contextlib import suppress

from substrax._analysis.domain import promotion, pytrees, sizes, values
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.mismatch import Mismatch
from substrax._analysis.domain.quiet import Quiet
from substrax._analysis.domain.values import Array, Identity, Library, Value
from substrax._analysis.libraries.jax import tracing
from substrax._analysis.libraries.jax.arguments import Place

_WRAPPING = ("jax.numpy.array", "jax.numpy.asarray", "jax.numpy.full")
_HALF, _SMALL = promotion.only("float16"), promotion.only("int8")


def note_row(name: str, call: Call, result: Value) -> None:
    """`jnp.array(0.0)` is as weakly typed as its argument."""
    if name in _WRAPPING and isinstance(result, Array) and result.identity and not call.keywords:
        count = 2 if name.endswith("full") else 1
        result.identity.is_weak = len(call.arguments) == count and _is_weak(call.arguments[-1])


def _is_weak(leaf: Value) -> bool:
    if isinstance(leaf, Array):
        return bool(leaf.identity and leaf.identity.is_weak)
    return values.is_real(leaf)


def _narrowed(leaf: Value) -> Value:
    """In a narrow dtype, which stays as it is beside numbers, and not beside arrays."""
    array = tracing.as_jax(leaf)
    if not _is_weak(leaf) or not isinstance(array, Array):
        return leaf
    dtype = _SMALL if array.dtype <= promotion.INTEGER else _HALF
    return Array(array.dims, dtype, Library.JAX, identity=Identity())


def _strong_results(
    function: Value, first: Call, call: Call, static: Collection[Place]
) -> list[bool]:
    """For each leaf of the result, whether it has met an array of floats."""
    again = call.given(first.arguments, first.keywords)
    probe = tracing.entering(
        again, lambda at, e: e if at in static else pytrees.mapped(_narrowed, e)
    )
    with call.host.state.trial(), call.host.inside(Quiet.EVERYTHING), suppress(Mismatch):
        return [
            isinstance(each, Array) and each.dtype <= promotion.FLOAT and "float32" in each.dtype
            for each in pytrees.flatten(probe.to(function))
        ]
    return []


def _starts_weakly(before: Value, after: Value) -> bool:
    """An integer that stays one stays weakly typed. What is only annotated may be an array."""
    if sizes.number_of(before) is not None:
        return isinstance(after, Array) and after.dtype <= promotion.FLOAT
    return _is_weak(before) and isinstance(before, Array | values.Constant)


def made_strong(
    function: Value, first: Call, result: Value, second: Call, static: Collection[Place]
) -> Place | None:
    """The argument in which the first call has a weak number, and the second its strong result."""
    outputs = [getattr(each, "identity", None) for each in pytrees.flatten(result)]
    places: list[Place] = [*range(len(first.arguments)), *first.keywords]
    for place in (each for each in places if each not in static):
        pairs = zip(*(pytrees.flatten(each.at(place)) for each in (first, second)), strict=False)
        fed_back = [
            outputs.index(after.identity)
            for before, after in pairs
            if _starts_weakly(before, after)
            if isinstance(after, Array) and after.identity and after.identity in outputs
        ]
        strong = _strong_results(function, first, second, static) if fed_back else []
        if len(strong) == len(outputs) and any(strong[index] for index in fed_back):
            return place
    return None
