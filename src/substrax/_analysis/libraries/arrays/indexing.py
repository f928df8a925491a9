"""Indexing and slicing, and the operations that pick or change elements by their index."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from substrax._analysis.domain import comparing, dims, joins, promotion, sizes, values
from substrax._analysis.domain.calls import Call, Operation
from substrax._analysis.domain.dims import Dim, Dims, Variadic, show
from substrax._analysis.domain.hazards import Update
from substrax._analysis.domain.mismatch import Mismatch, Unsure
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.values import (
    PYTHON_NONE,
    Array,
    Constant,
    Items,
    Library,
    List,
    Slice,
    Value,
)
from substrax._analysis.libraries import donation
from substrax._analysis.libraries.arrays.measuring import measured
from substrax._analysis.libraries.numerics import recording
from substrax._analysis.libraries.numerics.indices import (
    Effect,
    check_along,
    check_subscript,
    has_a_mode,
)
from substrax._analysis.libraries.rows import (
    BOTH,
    Arguments,
    Row,
    as_array,
    computed,
    require_dtype,
    words,
)

_WHOLE = Slice(PYTHON_NONE, PYTHON_NONE, PYTHON_NONE)
_USER = "The index"
_UPDATES = words("get set add subtract multiply mul divide power min max apply")


def sliced(length: Size | None, part: Slice) -> Size | None:
    """The length that a slice leaves of an axis."""
    given, length = (part.start, part.stop, part.step), length and comparing.resolved(length)
    if given[:2] == (PYTHON_NONE, PYTHON_NONE) and (
        part.step == PYTHON_NONE or sizes.number_of(part.step) in (1, -1)
    ):
        return length
    whole, numbers = sizes.number_of(length), [sizes.number_of(each) for each in given]
    if whole is not None and all(
        n is not None or v == PYTHON_NONE for n, v in zip(numbers, given, strict=True)
    ):
        count = len(range(whole)[slice(*numbers)]) if numbers[2] != 0 else None
        is_setting = bool(length and length.is_setting)
        return None if count is None else sizes.exactly(count).set_at(None, as_setting=is_setting)
    if part.step != PYTHON_NONE or length is None:
        return None
    start = sizes.ZERO if part.start == PYTHON_NONE else _position(length, part.start)
    stop = length if part.stop == PYTHON_NONE else _position(length, part.stop)
    if start is None or stop is None or not _is_within(length, start, stop):
        return None
    return sizes.subtract(stop, start)


def _position(length: Size, bound: Value) -> Size | None:
    size = values.as_size(bound)
    size = size and comparing.resolved(size)
    from_the_end = size is not None and all(factor < 0 for factor in size.terms.values())
    return sizes.add(length, size) if size and size.terms and from_the_end else size


def _is_within(length: Size, start: Size, stop: Size) -> bool:
    """Whether the bounds are sure to be in order, for an axis that is not tiny."""
    if start.number is not None and stop.number is not None:
        return 0 <= start.number <= stop.number <= comparing.bounds(length)[0]
    steps = (start, sizes.subtract(stop, start), sizes.subtract(length, stop))
    kept = steps[1]
    # `x[-3:]` has three elements only if `x` has.
    if kept is None or (not kept.symbols and comparing.bounds(length)[0] < (kept.number or 0)):
        return False
    return all(
        step is not None and all(f > 0 for p, f in step.terms.items() if p or not step.symbols)
        for step in steps
    )


def _as_index(item: Value) -> Value:
    """One entry of a subscript: a slice, `None`, `...` or an array, which may be a scalar."""
    item = joins.present(item)
    if isinstance(item, Slice | Size) or item in (PYTHON_NONE, values.ELLIPSIS):
        return item
    if not isinstance(item, Array | Items | List) and item != values.INT:
        raise Unsure
    array = as_array(item)
    if isinstance(item, Array):
        fix = "Convert it with astype(int)"
        require_dtype(array, promotion.INTEGER | promotion.BOOL, _USER, fix)
    is_mask = array.dtype == promotion.BOOL
    if (is_mask and not dims.known_rank(array.dims)) or not (
        is_mask or array.dtype <= promotion.INTEGER
    ):
        raise Unsure
    return array


def _width(item: Value) -> int:
    if isinstance(item, Array) and item.dtype == promotion.BOOL:
        return len(item.dims)
    return 0 if isinstance(item, Constant) else 1


def _whole_last_axes(array: Array, items: Sequence[Value]) -> int:
    """`x[:, None, :]` is `x[:, None, ..., :]`, which keeps what is known of the last axis."""
    first, last = dims.ends(array.dims)
    whole = takewhile(lambda each: each == _WHOLE, reversed(items))
    is_known_from_the_back = dims.rank(array.dims) is None and any(last) and not any(first)
    return min(len(list(whole)), len(last)) if is_known_from_the_back else 0


def indexed(array: Array, index: Value) -> Array:
    written = index.items if isinstance(index, Items) else (index,)
    items = [_as_index(item) for item in written]
    if items.count(values.ELLIPSIS) > 1:
        raise Unsure
    if values.ELLIPSIS not in items:
        items.insert(len(items) - _whole_last_axes(array, items), values.ELLIPSIS)
    cut = items.index(values.ELLIPSIS)
    front, back = sum(map(_width, items[:cut])), sum(map(_width, items[cut:]))
    shape = dims.exposed(array.dims, front, back)
    if front + back > len(shape):
        count = "an index" if front + back == 1 else f"{front + back} indices"
        problem = f"An array of shape {show(shape)} is given {count}"
        raise dims.wrong_rank(problem, "Give at most one index for each axis", shape)
    parts: list[Dims] = []
    start = 0
    for item in items:
        width = len(shape) - front - back if item == values.ELLIPSIS else _width(item)
        parts.append(_selected(array, item, shape[start : start + width]))
        start += width
    return array.part(_assembled(items, parts))


def _selected(array: Array, item: Value, axes: Dims) -> Dims:
    if isinstance(item, Slice):
        return (sliced(dims.size(axes[0]), item),)
    if isinstance(item, Array) and item.dtype == promotion.BOOL:
        dims.same(item.dims, axes, "A mask", "Give the mask the shape of the axes that it covers")
        return (None,)
    if isinstance(item, Size):
        _check_bounds(array, item.number, dims.size(axes[0]))
        return ()
    return item.dims if isinstance(item, Array) else (sizes.ADDED,) if item == PYTHON_NONE else axes


def _check_bounds(array: Array, index: int | None, length: Size | None) -> None:
    count = sizes.number_of(length)
    # JAX clamps an index that is out of range, so that code runs.
    if array.library is Library.NUMPY and index is not None and count is not None:  # noqa: SIM102
        if not -count <= index < count:
            problem = f"Index {index} is outside an axis of size {count} in {show(array.dims)}"
            raise Mismatch(problem, "Count from 0, or from -1 at the end", length)


def _assembled(items: Sequence[Value], parts: Sequence[Dims]) -> list[Dim]:
    """Arrays in an index broadcast together, in their place if adjacent and otherwise in front."""
    fancy = [index for index, item in enumerate(items) if isinstance(item, Array | Size)]
    picked: Dims = ()
    for index in fancy:
        picked = dims.broadcast(picked, parts[index], _USER)
    place = fancy[0] if fancy and fancy[-1] - fancy[0] == len(fancy) - 1 else 0
    plain = [() if index in fancy else part for index, part in enumerate(parts)]
    return [dim for part in (*plain[:place], picked, *plain[place:]) for dim in part]


def store(array: Array, index: Value, value: Value, user: str) -> None:
    """`array[index] = value`, and JAX's `.at[index].set(value)`."""
    target, given = indexed(array, index).dims, as_array(value).dims
    while len(given) > len(target) and not isinstance(given[0], Variadic):
        if (sizes.number_of(given[0]) or 1) != 1:
            break
        given = given[1:]  # Leading axes of size 1 are dropped.
    if sizes.ZERO not in target:  # JAX does not look at what it puts nowhere.
        dims.fit_into(given, target, user)


@dataclass(frozen=True, slots=True)
class At(values.Abstract):
    """JAX's `array.at`."""

    array: Array


@dataclass(frozen=True, slots=True)
class Updater(values.Abstract):
    """JAX's `array.at[index]`."""

    array: Array
    index: Value

    def method(self, name: str) -> Operation | None:
        def run(call: Call) -> Value:
            donation.read(call, [self.array])
            whole = call.after(self.array, self.index)
            if not has_a_mode(call):
                effect = Effect.CLAMPED if name == "get" else Effect.DROPPED
                check_subscript(call, self.array, self.index, effect)
            if name == "get":
                return recording.noted(
                    name, whole, computed(indexed(self.array, self.index), whole)
                )
            with contextlib.suppress(Unsure):
                given = next(iter(call.arguments), values.UNKNOWN)
                store(
                    self.array, self.index, values.UNKNOWN if name == "apply" else given, '".at[]"'
                )
            updated = computed(replace(self.array, library=Library.JAX), whole)
            return recording.noted(recording.UPDATE, whole, updated)

        update = None if name == "get" else Update.ELEMENTS
        return Operation(run, update=update) if name in _UPDATES else None


def _check_indices(call: Arguments, array: Array, shape: Dims, axis: int) -> None:
    if array.library is Library.JAX and not (call.has("mode") or call.has("fill_value")):
        check_along(call, "indices", shape, axis, Effect.FILLED)


def _take(call: Arguments) -> Value:
    array, indices = call.array("a"), as_array(call.get("indices"))
    if not call.has("axis"):
        _check_indices(call, array, (sizes.product_of(array.dims),), 0)
        return array.shaped(indices.dims)
    if not array.dims:
        raise Unsure
    shape, [axis] = dims.located(array.dims, [call.number("axis")], call.name)
    _check_indices(call, array, array.dims, call.number("axis"))
    return array.shaped((*shape[:axis], *indices.dims, *shape[axis + 1 :]))


def _take_along_axis(call: Arguments) -> Value:
    array, indices = call.array("arr"), call.array("indices")
    require_dtype(indices, promotion.INTEGER, call.name, "Convert the indices with astype(int)")
    axis = call.number("axis", -1)
    _check_indices(call, array, array.dims, axis)
    if dims.ranks_differ(array.dims, indices.dims):
        problem = f"{call.name} gets indices of shape {show(indices.dims)} for {show(array.dims)}"
        raise dims.wrong_rank(
            problem, "Give the indices as many axes as the array, with [..., None]", indices.dims
        )
    rank = dims.rank(array.dims) or dims.rank(indices.dims)
    if rank is not None:
        array = array.shaped(measured(call, call.get("arr"), ("_",) * rank))
        indices = indices.shaped(measured(call, call.get("indices"), ("_",) * rank))
    elif axis >= 0:
        raise Unsure
    else:
        indices = indices.shaped(dims.exposed(indices.dims, 0, -axis))
    shape, [place] = dims.located(array.dims, [axis], call.name)
    free = (*shape[:place], sizes.ONE, *shape[place + 1 :])
    result = dims.broadcast(free, indices.dims, call.name, (shape, indices.dims))
    # An axis that was added to the indices is there for this call, and not to be broadcast.
    return array.shaped([sizes.ONE if dim == sizes.ONE else dim for dim in result])


ROWS = (
    Row("take", "a indices axis * mode fill_value unique_indices indices_are_sorted", _take, BOTH),
    Row("take_along_axis", "arr indices axis mode fill_value", _take_along_axis),
)
