"""Indices that are sure to lie past their axis, for which JAX raises nothing."""

from enum import StrEnum

from substrax._analysis.domain import comparing, computations, dims, joins, promotion, sizes, values
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.dims import Dim, Dims
from substrax._analysis.domain.numerics import Numbers, PastTheAxis
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.values import (
    PYTHON_NONE,
    Array,
    Items,
    Library,
    Passing,
    Unknown,
    Value,
)
from substrax._analysis.libraries.numerics import bounds, recording
from substrax._analysis.libraries.rows import Arguments, require_dtype


class Effect(StrEnum):
    CLAMPED = "JAX reads the nearest element in its place"
    FILLED = "JAX fills in NaN or an extreme integer"
    NAN = "the result is NaN"
    DROPPED = "JAX drops the update"
    ZEROS = "that row is all zeros"


# Elsewhere a negative index is the usual mark of padding.
_COUNTS_FROM_THE_END = (Effect.CLAMPED, Effect.FILLED)


def has_a_mode(call: Call) -> bool:
    """Whether the code may have said what such an index is to do."""
    return call.is_open or not call.keywords.keys().isdisjoint(("mode", "fill_value"))


def _outside(index: Value, length: Size, effect: Effect) -> tuple[str, tuple[Numbers, ...]] | None:
    count, found = length.number, bounds.of(index)
    if count is not None and count < 0:  # The call is refused, which is reported as such.
        return None
    if count and found:
        is_low = found.low < -count and effect in _COUNTS_FROM_THE_END
        worst = found.high if found.high >= count else found.low if is_low else None
        return None if worst is None else (str(worst), found.sources)
    size = comparing.resolved(index) if isinstance(index, Size) and not count else None
    excess = sizes.number_of(sizes.subtract(size, length))
    return (str(size), ()) if excess is not None and excess >= 0 and length.symbols else None


def check(call: Call, index: Value, axis: Dim, effect: Effect, user: str) -> None:
    length = dims.size(axis)
    length = length and comparing.resolved(length)
    # A branch of `cond` is traced even where its condition rules the index out.
    if length is None or length.declared or any(each.chooses for each in call.host.traces):
        return
    if outside := _outside(joins.present(index), length, effect):
        call.host.record(
            PastTheAxis(user, outside[0], str(length), effect, outside[1], length.origin)
        )


def _width(item: Value) -> int | None:
    """How many axes an entry of a subscript takes, if that is known."""
    if isinstance(item, Array):
        return 1 if item.dtype <= promotion.INTEGER else None
    is_one = isinstance(item, values.Slice) or values.is_whole(item)
    return 0 if item == PYTHON_NONE else 1 if is_one else None


def check_subscript(call: Call, array: Array, index: Value, effect: Effect) -> None:
    if array.library is not Library.JAX and effect is Effect.CLAMPED:
        return
    items = [joins.present(each) for each in (index.items if type(index) is Items else (index,))]
    front, back = dims.ends(array.dims)
    sides: list[tuple[list[Value], Dims]] = [(items, front)]
    if values.ELLIPSIS in items:
        sides.append((items[::-1], back[::-1]))
    for entries, axes in sides:
        place = 0
        for item in entries:
            width = _width(item)
            if width is None or place + width > len(axes):
                break
            if width:
                check(call, item, axes[place], effect, "The subscript")
            place += width


def taken(call: Call, owner: Array | Unknown, index: Value, part: Value) -> Value:
    """`owner[index]`, with what it was computed from."""
    items = index.items if type(index) is Items else (index,)
    if isinstance(owner, Array):
        check_subscript(call, owner, index, Effect.CLAMPED)
    else:
        # No container takes one of jax's floats: it is neither an integer nor hashable.
        for each in items:
            if isinstance(each, Array) and each.library is Library.JAX:
                allowed = promotion.INTEGER | promotion.BOOL
                require_dtype(each, allowed, "The index", "Convert it with astype(int)")
    identity = computations.identity_of(part)
    if identity and identity.scope:  # As a part of its owner, it is one value whenever it is read.
        return part
    # An unknown container may hold what has changed since.
    is_array = isinstance(owner, Array) or any(
        e == PYTHON_NONE or type(e) is values.Slice for e in items
    )
    part = recording.noted(
        recording.INDEX, call, part, Passing.THROUGH if is_array else Passing.OPEN
    )
    bounds.follow(part)
    return part


def check_along(call: Arguments, index: str, shape: Dims, axis: int, effect: Effect) -> None:
    """`index` names the parameter that holds the indices."""
    front, back = dims.ends(shape)
    known = front if axis >= 0 else back
    if -len(known) <= axis < len(known):
        check(call.call, call.get(index), known[axis], effect, call.name)
