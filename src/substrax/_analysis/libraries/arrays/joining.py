"""Operations that make one array of several, or several of one."""

from collections.abc import Sequence
from functools import reduce

from substrax._analysis.domain import comparing, dims, promotion, sizes, values
from substrax._analysis.domain.dims import VARIADIC, Dims, show
from substrax._analysis.domain.mismatch import Mismatch, Unsure
from substrax._analysis.domain.values import PYTHON_NONE, Array, Items, List, Slice, Value
from substrax._analysis.libraries.arrays.indexing import sliced
from substrax._analysis.libraries.arrays.rearranging import inserted
from substrax._analysis.libraries.rows import Arguments, Row, as_array
from substrax._spec.shapes import MOST_AXES


def _result(call: Arguments, arrays: Sequence[Array], shape: Dims) -> Array:
    library = call.library_for(*arrays)
    dtype = promotion.promoted_either_way(arrays, library)
    return Array(dims.chained(shape), call.dtype(dtype, library), library)


def _concatenated(shapes: Sequence[Dims], axis: int, user: str) -> Dims:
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
    arrays = call.arrays("arrays")
    shape = _concatenated([each.dims for each in arrays], call.number("axis", 0), call.name)
    return _result(call, arrays, shape)


def _stack(call: Arguments) -> Value:
    given = call.get("arrays")
    if values.items_of(given) and values.fixed_items(given) is None:
        arrays, count = [as_array(values.element_of(given))], None
    else:
        arrays = call.arrays("arrays")
        count = sizes.exactly(len(arrays))
    fix = "Make the shapes agree, or join along an existing axis with concatenate"
    shape = reduce(lambda a, b: dims.same(a, b, call.name, fix), (each.dims for each in arrays))
    return _result(call, arrays, inserted(shape, [call.number("axis", 0)], count, call.name))


def _hstack(call: Arguments) -> Value:
    arrays = call.arrays("tup")
    shapes = [each.dims if dims.known_rank(each.dims) else (sizes.ONE,) for each in arrays]
    return _result(call, arrays, _concatenated(shapes, int(len(shapes[0]) > 1), call.name))


def _vstack(call: Arguments) -> Value:
    arrays = call.arrays("tup")
    shapes = [(*[sizes.ONE] * (2 - dims.known_rank(each.dims)), *each.dims) for each in arrays]
    return _result(call, arrays, _concatenated(shapes, 0, call.name))


def _split(call: Arguments) -> Value:
    array, sections = call.array("ary"), call.get("indices_or_sections")
    shape, [axis] = dims.located(array.dims, [call.number("axis", 0)], call.name)
    whole, cuts = dims.size(dims.resolved(shape)[axis]), values.fixed_items(sections)

    def part(length: dims.Dim) -> Array:
        return array.shaped((*shape[:axis], length, *shape[axis + 1 :]))

    if cuts is not None:
        bounds = zip((PYTHON_NONE, *cuts), (*cuts, PYTHON_NONE), strict=True)
        return List(Items(tuple(part(sliced(whole, Slice(a, b, PYTHON_NONE))) for a, b in bounds)))
    count = sizes.number_of(sections)
    if count is None or not 0 < count <= MOST_AXES:
        return List(Items((VARIADIC,), part(None)))
    length = sizes.divide(whole, sizes.exactly(count))
    if length and not length.symbols and length.number is None:
        problem = f"{call.name} cannot cut axis {call.number('axis', 0)} of {show(array.dims)}"
        raise Mismatch(
            f"{problem} into {count} equal parts", "Use array_split for uneven parts", whole
        )
    return List(Items((part(length),) * count))


def _unstack(call: Arguments) -> Value:
    array = call.array("x")
    shape, [axis] = dims.located(array.dims, [call.number("axis", 0)], call.name)
    return Items((VARIADIC,), each=array.shaped((*shape[:axis], *shape[axis + 1 :])))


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
    Row("concatenate concat", "arrays axis * dtype", _concatenate),
    Row("stack", "arrays axis * dtype", _stack),
    Row("hstack", "tup * dtype", _hstack),
    Row("vstack", "tup * dtype", _vstack),
    Row("split", "ary indices_or_sections axis", _split),
    Row("unstack", "x * axis", _unstack),
)
