"""Operations that make one array of several, or several of one."""

from collections.abc import Sequence
from functools import reduce

from substrax._analysis.domain import comparing, dims, joins, promotion, sizes, values
from substrax._analysis.domain.dims import VARIADIC, Dims, show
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
from substrax._analysis.libraries.arrays.indexing import sliced
from substrax._analysis.libraries.arrays.rearranging import inserted
from substrax._analysis.libraries.rows import FUNCTIONS, Arguments, Row, as_array, broadcast_all
from substrax._spec.shapes import MOST_AXES


def _result(call: Arguments, arrays: Sequence[Array], shape: Dims) -> Array:
    library = call.library_for(*arrays)
    dtype = promotion.promoted_either_way(arrays, library)
    return Array(dims.chained(shape), call.dtype(dtype, library), library)


def concatenated(shapes: Sequence[Dims], axis: int, user: str) -> Dims:
    problem = f"{user} cannot join {' and '.join(map(show, shapes))} along axis {axis}"
    fix = "All the other axes must be equal. Check the axis, or make the sizes agree"
    for shape in shapes[1:]:
        if dims.ranks_differ(shapes[0], shape):
            raise dims.wrong_rank(problem, fix, shapes[0], shape)
    rank = next((len(each) for each in shapes if dims.rank(each) is not None), None)
    ranked = shapes if rank is None else [dims.merged(each, (None,) * rank) for each in shapes]
    found = [dims.located(each, [axis], user) for each in ranked]
    others = [(*shape[:place], None, *shape[place + 1 :]) for shape, [place] in found]
    try:
        result = reduce(lambda a, b: dims.same(a, b, user, fix), others)
    except Mismatch as mismatch:
        raise Mismatch(problem, fix, *mismatch.sizes) from None
    result, [place] = dims.located(result, [axis], user)
    total = reduce(sizes.add, (dims.size(shape[place]) for shape, [place] in found))
    return (*result[:place], total, *result[place + 1 :])


def _concatenate(call: Arguments) -> Value:
    given, axis = call.get("arrays"), call.number("axis", 0)
    series = values.items_of(given)
    if series is None or dims.rank(series.items) is not None:
        arrays = call.arrays("arrays")
        return _result(call, arrays, concatenated([each.dims for each in arrays], axis, call.name))
    array = as_array(joins.element_of(given))
    shape, [place] = dims.located(array.dims, [axis], call.name)
    return _result(call, [array], (*shape[:place], None, *shape[place + 1 :]))


def _append(call: Arguments) -> Value:
    arrays = [as_array(call.get(name)) for name in ("arr", "values")]
    if not call.has("axis"):
        return _result(call, arrays, (sizes.add(*(sizes.product_of(e.dims) for e in arrays)),))
    return _result(
        call, arrays, concatenated([e.dims for e in arrays], call.number("axis"), call.name)
    )


def common_shape(arrays: Sequence[Array], user: str) -> Dims:
    fix = "Make the shapes agree, or join along an existing axis with concatenate"
    return reduce(lambda a, b: dims.same(a, b, user, fix), (each.dims for each in arrays))


def _stack(call: Arguments) -> Value:
    given = call.get("arrays")
    if values.items_of(given) and values.fixed_items(given) is None:
        arrays, count = [as_array(joins.element_of(given))], None
    else:
        arrays = call.arrays("arrays")
        count = sizes.exactly(len(arrays))
    shape = common_shape(arrays, call.name)
    return _result(call, arrays, inserted(shape, [call.number("axis", 0)], count, call.name))


def _hstack(call: Arguments) -> Value:
    arrays = call.arrays("tup")
    shapes = [each.dims if dims.known_rank(each.dims) else (sizes.ONE,) for each in arrays]
    return _result(call, arrays, concatenated(shapes, int(len(shapes[0]) > 1), call.name))


def _vstack(call: Arguments) -> Value:
    arrays = call.arrays("tup")
    shapes = [(*[sizes.ONE] * (2 - dims.known_rank(each.dims)), *each.dims) for each in arrays]
    return _result(call, arrays, concatenated(shapes, 0, call.name))


def _columns(call: Arguments) -> Value:
    """`column_stack` joins along axis 1, and `dstack` along axis 2."""
    arrays, axis = call.arrays("tup"), 2 if call.function == "dstack" else 1
    shapes = [(*[sizes.ONE] * (axis - dims.known_rank(each.dims)), *each.dims) for each in arrays]
    shapes = [(*each, sizes.ONE) if len(each) == axis else each for each in shapes]
    return _result(call, arrays, concatenated(shapes, axis, call.name))


def _split_axis(call: Arguments) -> int:
    if call.function == "hsplit":
        return int(dims.known_rank(call.array("ary").dims) > 1)
    return call.number("axis", 2 if call.function == "dsplit" else 0)


def _part(whole: Size | None, start: Value, stop: Value) -> Size | None:
    """Cuts that are not numbers are taken to be in order and inside the axis."""
    found = sliced(whole, Slice(start, stop, PYTHON_NONE))
    cuts = [each for each in (start, stop) if each != PYTHON_NONE]
    if found or not all(isinstance(e, Size) and min([0, *e.terms.values()]) == 0 for e in cuts):
        return found
    if not any(isinstance(each, Size) and each.symbols for each in cuts):
        return None
    end = whole if stop == PYTHON_NONE else dims.size(stop)
    return sizes.subtract(end, dims.size(start) or sizes.ZERO)


def _split(call: Arguments) -> Value:
    array, sections = call.array("ary"), call.get("indices_or_sections")
    shape, [axis] = dims.located(array.dims, [_split_axis(call)], call.name)
    whole, cuts = dims.size(dims.resolved(shape)[axis]), values.fixed_items(sections)

    def part(length: dims.Dim) -> Array:
        return array.shaped((*shape[:axis], length, *shape[axis + 1 :]))

    if cuts is not None:
        bounds = zip((PYTHON_NONE, *cuts), (*cuts, PYTHON_NONE), strict=True)
        return List(Items(tuple(part(_part(whole, a, b)) for a, b in bounds)))
    count = sizes.number_of(sections)
    if count is None or not 0 < count <= MOST_AXES:
        return List(Items((VARIADIC,), part(None)))
    length = sizes.divide(whole, sizes.exactly(count))
    if call.function == "array_split" and sizes.number_of(length) is None:
        starts = [sizes.add(whole, sizes.exactly(count - 1 - index)) for index in range(count)]
        return List(Items(tuple(part(sizes.floor_divide(e, sizes.exactly(count))) for e in starts)))
    if length and not length.symbols and length.number is None:
        problem = f"{call.name} cannot cut axis {_split_axis(call)} of {show(array.dims)}"
        raise Mismatch(
            f"{problem} into {count} equal parts", "Use array_split for uneven parts", whole
        )
    return List(Items((part(length),) * count))


def _unstack(call: Arguments) -> Value:
    array = call.array("x")
    shape, [axis] = dims.located(array.dims, [call.number("axis", 0)], call.name)
    each, count = array.shaped((*shape[:axis], *shape[axis + 1 :])), sizes.number_of(shape[axis])
    return Items((each,) * count) if count and count <= MOST_AXES else Items((VARIADIC,), each)


def _several(call: Arguments) -> list[Array]:
    dims.known_rank(tuple(e if isinstance(e, dims.Variadic) else None for e in call.rest))
    return [Array(as_array(e).dims, library=call.library_for(as_array(e))) for e in call.rest]


def _broadcast_arrays(call: Arguments) -> Value:
    arrays = _several(call)
    shape = broadcast_all(arrays, call.name)
    return _sequence(call, [each.shaped(shape) for each in arrays])


def _meshgrid(call: Arguments) -> Value:
    arrays, indexing = _several(call), values.text_of(call.get("indexing", Constant("xy")))
    shape = [sizes.product_of(each.dims) for each in arrays]
    if indexing != "ij":
        shape[:2] = shape[1::-1] if indexing else [None] * len(shape[:2])
    return _sequence(call, [each.shaped(shape) for each in arrays])


def _sequence(call: Arguments, arrays: Sequence[Array]) -> Value:
    return List(Items(tuple(arrays))) if call.library is Library.JAX else Items(tuple(arrays))


def unpacked(array: Array, count: int) -> Array:
    """What `a, b = array` gives to each."""
    if not array.dims:
        raise Unsure
    length = dims.size(dims.exposed(array.dims, 1, 0)[0])
    if comparing.differ(length, sizes.exactly(count)):
        problem = f"An array of shape {show(array.dims)} is unpacked into {count} names"
        raise Mismatch(problem, "Unpacking runs over the first axis", length)
    return array.part(dims.exposed(array.dims, 1, 0)[1:])


ROWS = (
    Row("concatenate concat", "arrays axis * dtype", _concatenate, is_lazy=True),
    Row("stack", "arrays axis * dtype", _stack),
    Row("hstack", "tup * dtype", _hstack),
    Row("vstack", "tup * dtype", _vstack),
    Row("split array_split hsplit vsplit dsplit", "ary indices_or_sections axis", _split),
    Row("unstack", "x axis", _unstack, (*FUNCTIONS, "jax.lax")),
    Row("concatenate", "arrays|operands axis|dimension", _concatenate, ("jax.lax",), is_lazy=True),
    Row("stack", "arrays|operands axis", _stack, ("jax.lax",)),
    Row("append", "arr values axis", _append),
    Row("column_stack dstack", "tup", _columns),
    Row("broadcast_arrays", "*", _broadcast_arrays),
    Row("meshgrid", "* indexing", _meshgrid),
)
