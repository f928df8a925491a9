"""`rearrange`, `reduce`, `repeat`, `einsum`, `parse_shape`, `pack` and `unpack`."""

from collections.abc import Hashable
from functools import reduce

from substrax._analysis.domain import comparing, dims, promotion, sizes, values
from substrax._analysis.domain.calls import UNKNOWN_KEYWORDS
from substrax._analysis.domain.dims import VARIADIC, Dim, Dims, Variadic, show
from substrax._analysis.domain.mismatch import Mismatch, Unsure
from substrax._analysis.domain.values import INT, Array, Constant, Dict, Entries, Items, List, Value
from substrax._analysis.libraries.arrays import einsum, joining
from substrax._analysis.libraries.einops import patterns
from substrax._analysis.libraries.einops.matching import (
    Lengths,
    length_of,
    match,
    reading,
    require_array,
    shape_under,
)
from substrax._analysis.libraries.einops.patterns import RUN, Side
from substrax._analysis.libraries.rows import Arguments, Row, as_array, as_shape
from substrax._spec import dtypes

_POLICIES = {
    **dict.fromkeys(("min", "max", "mean", "rearrange", "repeat"), promotion.kept),
    **dict.fromkeys(("sum", "prod"), promotion.summed),
    **dict.fromkeys(("any", "all"), promotion.boolean),
}


def _given_lengths(call: Arguments) -> Lengths:
    own = ["tensor", "pattern", UNKNOWN_KEYWORDS]
    if call.function == "reduce":
        own.append("reduction")
    given = {k: values.as_size(v) for k, v in call.call.keywords.items() if k not in own}
    # The reshape underneath works out a size of -1.
    return {k: None if (sizes.number_of(v) or 0) < 0 else v for k, v in given.items()}


def _built(side: Side, lengths: Lengths, run: Dims) -> Dims:
    lengths = lengths | {RUN: sizes.product_of(run)}
    shape: list[Dim] = []
    for axis in side.axes:
        if isinstance(axis, Variadic):
            shape += run
        else:
            length = sizes.product_of(length_of(part, lengths) for part in axis)
            shape.append(sizes.ADDED if length == sizes.ONE and not axis[1:] else length)
    return dims.chained(shape)


def _operation(call: Arguments) -> str:
    reduction = values.text_of(call.get("reduction"))
    if reduction is not None and reduction not in _POLICIES:
        fix = "Use min, max, sum, mean, prod, any, all or a function"
        raise Mismatch(f"{call.name} has no reduction {reduction!r}", fix)
    return reduction if reduction in ("rearrange", "repeat") else call.function


def _transform(call: Arguments) -> Value:
    tensor, given = call.get("tensor"), _given_lengths(call)
    with reading(call, call.get("pattern")) as pattern:
        sized = None if call.call.is_open else given
        left, right = patterns.parse(pattern, _operation(call), sized)
    require_array(call, tensor)
    if isinstance(tensor, List) and values.fixed_items(tensor):
        joining.common_shape(call.arrays("tensor"), call.name)
    shape = shape_under(call, tensor, left.term, pattern)
    lengths = match(call, left, shape, given, pattern)
    array = as_array(tensor)
    policy = _POLICIES.get(values.text_of(call.get("reduction")) or call.function)
    # With no axis to reduce, the array is left as it is.
    dtype = policy(array.dtype, array.library) | array.dtype if policy else dtypes.ALL
    built = _built(right, lengths, dims.under_variadic(left.axes, shape))
    return Array(built, dtype, promotion.library_of([array]))


def _einsum(call: Arguments) -> Value:
    if len(call.rest) < 2 or call.call.is_open:
        raise Unsure
    *tensors, last = call.rest
    with reading(call, last) as pattern:
        inputs, output = patterns.halves(pattern)
        sides = [patterns.parse_side(e, blanks=True, repeats=True) for e in inputs.split(",")]
        terms = [patterns.plain_term(side) for side in sides]
        result = patterns.plain_term(patterns.parse_side(output, blanks=True))
    require_array(call, tensors[0])
    shape = einsum.contracted(call, pattern, terms, result, tensors)
    arrays = [as_array(each) for each in tensors]
    return einsum.summed_product(arrays, shape, promotion.library_of(arrays[:1]))


def _parse_shape(call: Arguments) -> Value:
    with reading(call, call.get("pattern")) as pattern:
        side = patterns.parse_side(pattern, blanks=True)
        if any(isinstance(axis, tuple) and len(axis) > 1 for axis in side.axes):
            raise patterns.Refused("it has axes in brackets", "Write one name for each axis")
    if RUN in side.names and VARIADIC not in side.axes:
        raise Unsure
    require_array(call, call.get("x"))
    lengths = match(call, side, shape_under(call, call.get("x"), side.term, pattern), {}, pattern)
    names = [name for name in side.parts if patterns.is_name(name)]
    entries: dict[Hashable, Value] = {Constant(name): lengths.get(name) or INT for name in names}
    return Dict(Entries(entries))


def _as_tuple(shape: Dims) -> Items:
    return Items(tuple(dim or INT for dim in shape), INT)


def _pack(call: Arguments) -> Value:
    with reading(call, call.get("pattern")) as pattern:
        term = patterns.packing_term(pattern)
    tensors, place = values.fixed_items(call.get("tensors")), term.index(VARIADIC)
    require_array(call, call.get("tensors"))
    if not tensors:
        return Items((Array((None,) * len(term)), List(values.ANY_ITEMS)))
    shapes = [shape_under(call, each, term, pattern) for each in tensors]
    runs = [dims.under_variadic(term, shape) for shape in shapes]
    flat = [
        (*shape[:place], sizes.product_of(run), *shape[len(shape) - len(term) + place + 1 :])
        for shape, run in zip(shapes, runs, strict=True)
    ]
    arrays = [as_array(each) for each in tensors]
    library = promotion.library_of(arrays[:1])
    dtype = promotion.promoted_either_way(arrays, library)
    packed = Array(joining.concatenated(flat, place, call.name), dtype, library)
    return Items((packed, List(Items(tuple(map(_as_tuple, runs))))))


def _unpack(call: Arguments) -> Value:
    with reading(call, call.get("pattern")) as pattern:
        term = patterns.packing_term(pattern)
    require_array(call, call.get("tensor"))
    shape = shape_under(
        call, call.get("tensor"), [str(e).replace("...", "_") for e in term], pattern
    )
    array, place = as_array(call.get("tensor")), term.index(VARIADIC)
    front, back = shape[:place], shape[place + 1 :]
    given = values.fixed_items(call.get("packed_shapes"))
    if not given:
        return List(Items((VARIADIC,), array.shaped((*front, VARIADIC, *back))))
    runs = [
        tuple(None if (sizes.number_of(dim) or 0) < 0 else dim for dim in as_shape(each))
        for each in given
    ]
    total = reduce(sizes.add, map(sizes.product_of, runs))
    if comparing.differ(total, dims.size(shape[place])) and sizes.ZERO not in (*shape, *runs[-1]):
        problem = f"{call.name} cannot cut {show(shape)} into {' and '.join(map(show, runs))}"
        fix = "The shapes must add up to the axis under *"
        raise Mismatch(problem, fix, total, dims.size(shape[place]))
    return List(Items(tuple(array.shaped((*front, *run, *back)) for run in runs)))


_EINOPS = ("einops",)

ROWS = (
    Row("rearrange repeat", "tensor pattern **", _transform, _EINOPS),
    Row("reduce", "tensor pattern reduction **", _transform, _EINOPS),
    Row("einsum", "*", _einsum, _EINOPS),
    Row("parse_shape", "x pattern", _parse_shape, _EINOPS),
    Row("pack", "tensors pattern", _pack, _EINOPS),
    Row("unpack", "tensor packed_shapes pattern", _unpack, _EINOPS),
)
