"""Operations that keep an array's elements and change its axes."""

from collections.abc import Callable, Sequence
from fractions import Fraction

from substrax._analysis.domain import comparing, dims, learning, sizes, values
from substrax._analysis.domain.dims import VARIADIC, Dim, Dims, Variadic, show
from substrax._analysis.domain.mismatch import Mismatch, Unsure
from substrax._analysis.domain.sizes import Kind, Size
from substrax._analysis.domain.values import Items, Library, Value
from substrax._analysis.libraries.arrays.measuring import fitted, measured
from substrax._analysis.libraries.rows import (
    BOTH,
    FUNCTIONS,
    LINALG,
    METHOD,
    Arguments,
    Row,
    as_shape,
    having,
    number,
)


def _spread_arguments(call: Arguments, name: str) -> Value:
    """A method takes a shape or an order of axes as one tuple, or as several arguments."""
    if call.rest:
        return Items(tuple(call.call.arguments[1:]))
    return call.get(name)


def _shared_run(source: Dims, target: Dims) -> Variadic | None:
    """The named axes that are in both shapes, and so have no bearing on the count."""
    runs = (dim for dim in source if isinstance(dim, Variadic) and dim is not VARIADIC)
    return next((run for run in runs if run in target), None)


def _reshape(call: Arguments) -> Value:
    array, target = call.array("a"), as_shape(_spread_arguments(call, "shape"))
    free = [index for index, dim in enumerate(target) if (sizes.number_of(dim) or 0) < 0]
    problem = f"{call.name} cannot turn {show(array.dims)} into {show(target)}"
    if len(free) > 1:
        raise Mismatch(problem, "Only one size can be -1")
    target = dims.resolved(target)
    shared = _shared_run(array.dims, target)
    had = [dim for dim in dims.resolved(array.dims) if not shared or dim is not shared]
    asked = [e for i, e in enumerate(target) if i not in free and (not shared or e is not shared)]
    total, taken = sizes.product_of(had), sizes.product_of(asked)
    left = sizes.divide(total, taken)
    is_wrong = _is_uneven(left) if free else comparing.differ(total, taken)
    counts = f"{total} elements {'do not divide by' if free else 'are not'} {taken}"
    if not is_wrong and (parts := _uneven_parts(had, [*asked, *[None] * len(free)])):
        is_wrong, counts = True, f"{parts[0]} elements do not divide by {parts[1]}"
    if is_wrong:
        culprits = [dims.size(dim) for dim in array.dims if dim not in target][-2:]
        raise Mismatch(f"{problem}, as {counts}", "Keep the number of elements the same", *culprits)
    if not free:
        learning.require_equal(call.state, total, taken)
    marked = (sizes.ADDED if dim == sizes.ONE else dim for dim in target)
    return array.shaped([left if index in free else dim for index, dim in enumerate(marked)])


def _uneven_parts(*shapes: Sequence[Dim]) -> tuple[Size, Size] | None:
    """The count of a shape that is known, and a factor of the other's that does not divide it."""
    for known, other in (shapes, shapes[::-1]):
        whole = sizes.product_of(known)
        part = sizes.product_of(dim for dim in other if isinstance(dim, Size))
        ratio = sizes.divide(whole, part)
        if whole and part and ratio and not ratio.symbols and _is_uneven(ratio):
            return whole, part
    return None


def _is_uneven(left: Size | None) -> bool:
    if left is None or len(left.terms) != 1:
        return False
    [factor] = left.terms.values()
    if not isinstance(factor, Fraction) or not left.symbols:
        return isinstance(factor, Fraction)
    # `(n,)` into `(-1, 2)` asks for an even `n`. Of an undeclared axis, any can be asked.
    declared = all(symbol.kind is Kind.ANY for symbol in left.symbols)
    return factor.numerator > 1 and declared and not comparing.was_tested(left)


def _ravel(call: Arguments) -> Value:
    array = call.array("a")
    return array.shaped([sizes.product_of(array.dims)])


def _transpose(call: Arguments) -> Value:
    array, given = call.array("a"), _spread_arguments(call, "axes")
    if given == values.PYTHON_NONE:
        return array.shaped(dims.unnamed(array.dims[::-1]))
    order = [number(each) for each in values.fixed_items(given) or (given,)]
    # PyTorch's method of this name swaps two axes, so the rank of what may be a tensor stays open.
    is_doubtful = len(order) == 2 and bool(call.rest) and array.library is not Library.JAX
    blank = ("_",) * len(order)
    shape = fitted(array.dims, blank) if is_doubtful else measured(call, call.get("a"), blank)
    count = len(order)
    if dims.rank(shape) != count or sorted(axis + count * (axis < 0) for axis in order) != [
        *range(count)
    ]:
        problem = f"{call.name} cannot order the axes of {show(array.dims)} as {show(order)}"
        raise dims.wrong_rank(problem, "Name each axis once", array.dims)
    return array.shaped([shape[axis] for axis in order])


def _swapped(call: Arguments, axes: list[int]) -> Value:
    array = call.array("a")
    shape, [first, second] = dims.located(array.dims, axes, call.name)
    result = list(shape)
    result[first], result[second] = shape[second], shape[first]
    return array.shaped(result)


def _swapaxes(call: Arguments) -> Value:
    return _swapped(call, [call.number("axis1"), call.number("axis2")])


def _matrix_transpose(call: Arguments) -> Value:
    return _swapped(call, [-1, -2])


def _moveaxis(call: Arguments) -> Value:
    array, sources, targets = call.array("a"), call.numbers("source"), call.numbers("destination")
    shape, places = dims.located(array.dims, sources + targets, call.name)
    moves = dict(zip(places[len(sources) :], places, strict=False))
    if len(sources) != len(targets) or len(set(moves.values())) < len(sources):
        raise Unsure
    staying = (dim for index, dim in enumerate(shape) if index not in moves.values())
    moved = [shape[moves[i]] if i in moves else next(staying) for i in range(len(shape))]
    return array.shaped(moved)


def inserted(shape: Dims, axes: list[int], new: Dim, user: str) -> Dims:
    """The shape with `new` at each of these places of the result."""
    if dims.rank(shape) is not None:
        count = len(shape) + len(axes)
        if outside := [axis for axis in axes if not -count <= axis < count]:
            problem = f"{user} cannot add axis {outside[0]} to shape {show(shape)}"
            raise dims.wrong_rank(problem, "Count axes from 0, or from -1 at the end", shape)
        axes = [axis % count for axis in axes]
    if len({axis < 0 for axis in axes}) > 1 or len(set(axes)) < len(axes):
        raise Unsure
    for axis in sorted(axes, key=abs):
        shape = dims.exposed(shape, max(axis, 0), max(-axis - 1, 0))
        place = axis if axis >= 0 else len(shape) + axis + 1
        shape = (*shape[:place], new, *shape[place:])
    return shape


def _expand_dims(call: Arguments) -> Value:
    array = call.array("a")
    return array.shaped(inserted(array.dims, call.numbers("axis"), sizes.ADDED, call.name))


def _squeeze(call: Arguments) -> Value:
    array = call.array("a")
    if not call.has("axis"):
        if any(sizes.number_of(dim) is None for dim in array.dims):
            return array.shaped(dims.UNKNOWN)
        return array.shaped([dim for dim in array.dims if dim != sizes.ONE])
    if not array.dims:
        raise Unsure
    shape, places = dims.located(array.dims, call.numbers("axis"), call.name)
    for size in (dims.size(shape[place]) for place in places):
        if comparing.differ(size, sizes.ONE):
            problem = f"{call.name} cannot drop an axis of size {size} from {show(array.dims)}"
            raise Mismatch(
                problem, "Only an axis of size 1 can be dropped. Index or reduce it", size
            )
    return array.shaped([dim for index, dim in enumerate(shape) if index not in places])


def _broadcast_to(call: Arguments) -> Value:
    array, target = call.array("array"), call.shape("shape")
    dims.fit_into(array.dims, target, call.name)
    return array.shaped(target)


def _at_least(count: int) -> Callable[[Arguments], Value]:
    def rule(call: Arguments) -> Value:
        array = call.array("a")
        return array.shaped((*[sizes.ONE] * (count - dims.known_rank(array.dims)), *array.dims))

    return rule


def _at_least_3d(call: Arguments) -> Value:
    array = call.array("a")
    rank = dims.known_rank(array.dims)
    if rank >= 3:
        return array.shaped(array.dims)
    return array.shaped((*[sizes.ONE] * (2 - rank), *array.dims, sizes.ONE))


def _triangle(call: Arguments) -> Value:
    array = call.array("m")
    # NumPy makes a matrix of a vector.
    return array if len(dims.ends(array.dims)[1]) > 1 else array.shaped((VARIADIC, None, None))


def _tile(call: Arguments) -> Value:
    array, counts = call.array("A"), call.shape("reps")
    rank = max(dims.known_rank(array.dims), dims.known_rank(counts))
    padded = [(*[sizes.ONE] * rank, *each)[len(each) :] for each in (array.dims, counts)]
    return array.shaped([sizes.product_of(pair) for pair in zip(*padded, strict=True)])


def _repeat(call: Arguments) -> Value:
    array, times = call.array("a"), dims.size(call.get("repeats"))
    shape: dims.Dims = (sizes.product_of(array.dims),)
    axis = 0
    if call.has("axis") and array.dims:
        shape, [axis] = dims.located(array.dims, [call.number("axis")], call.name)
    length = sizes.product_of([shape[axis], times])
    if call.has("total_repeat_length"):
        length = dims.size(call.get("total_repeat_length"))
    return array.shaped((*shape[:axis], length, *shape[axis + 1 :]))


def _pad(call: Arguments) -> Value:
    array, widths = call.array("array"), call.get("pad_width")
    sides = values.fixed_items(widths) or (widths,)
    pairs = [values.fixed_items(each) for each in sides]
    if len(pairs) > 1 and all(pairs):
        array = array.shaped(measured(call, call.get("array"), ("_",) * len(pairs)))
    rank = dims.known_rank(array.dims)
    if all(isinstance(each, Size) for each in sides):
        pairs = [sides]
    if len(pairs) not in (1, rank) and all(pairs):
        problem = f"{call.name} has {len(pairs)} pairs of widths for shape {show(array.dims)}"
        raise dims.wrong_rank(problem, "Give one (before, after) for each axis", array.dims)
    if not all(pair and len(pair) <= 2 for pair in pairs):
        return array.shaped([None] * rank)
    extra = [sizes.add(values.as_size(p[0]), values.as_size(p[-1])) for p in pairs if p]
    grown = zip(array.dims, extra * rank, strict=False)
    return array.shaped([sizes.add(dims.size(dim), more) for dim, more in grown])


ROWS = having(
    Row("reshape", "a shape|newshape order", _reshape, is_lazy=True),
    Row("reshape", "a shape *", _reshape, (METHOD,), is_lazy=True),
    Row("ravel", "a order", _ravel, BOTH),
    Row("flatten", "a order", _ravel, (METHOD,)),
    Row("transpose", "a axes", _transpose, is_lazy=True),
    Row("permute_dims", "a axes", _transpose),
    Row("transpose", "a axes *", _transpose, (METHOD,), is_lazy=True),
    Row("matrix_transpose", "a", _matrix_transpose, FUNCTIONS + LINALG),
    Row("swapaxes", "a axis1 axis2", _swapaxes, BOTH),
    Row("moveaxis", "a source destination", _moveaxis, is_lazy=True),
    Row("expand_dims", "a axis", _expand_dims),
    Row("squeeze", "a axis", _squeeze, BOTH, is_lazy=True),
    Row("broadcast_to", "array shape", _broadcast_to, is_lazy=True),
    Row("atleast_1d", "a", _at_least(1)),
    Row("atleast_2d", "a", _at_least(2)),
    Row("tril triu", "m k", _triangle),
    Row("tile", "A|operand reps", _tile, (*FUNCTIONS, "jax.lax")),
    Row("repeat", "a repeats axis * total_repeat_length", _repeat, BOTH),
    Row("pad", "array pad_width mode **", _pad),
    Row("atleast_3d", "a", _at_least_3d),
    Row("reshape", "a|operand shape|new_sizes dimensions", _reshape, ("jax.lax",), is_lazy=True),
    Row("transpose", "a|operand axes|permutation", _transpose, ("jax.lax",), is_lazy=True),
    Row("expand_dims", "a|array axis|dimensions", _expand_dims, ("jax.lax",)),
    Row("squeeze", "a|array axis|dimensions", _squeeze, ("jax.lax",), is_lazy=True),
    rearranges=True,
)
