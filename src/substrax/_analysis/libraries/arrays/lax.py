"""`jax.lax`'s operations on the structure of an array."""

from collections.abc import Sequence

from substrax._analysis.domain import dims, promotion, sizes, values
from substrax._analysis.domain.dims import Dim, Dims, show
from substrax._analysis.domain.mismatch import Mismatch, Unsure
from substrax._analysis.domain.values import PYTHON_NONE, Array, Items, List, Slice, Value
from substrax._analysis.libraries.arrays.indexing import sliced
from substrax._analysis.libraries.arrays.measuring import of_rank
from substrax._analysis.libraries.arrays.signatures import checked, described
from substrax._analysis.libraries.rows import Arguments, Row, as_array, as_shape, require_dtype

_LAX = ("jax.lax",)
_SAME = checked("operand: ... -> ... :same")


def _items(call: Arguments, name: str) -> Sequence[Value]:
    items = values.fixed_items(call.get(name))
    if items is None:
        raise Unsure
    return items


def _require_within(call: Arguments, part: Dims, whole: Dims) -> None:
    for i, j in dims.paired(part, whole):
        small, large = dims.size(part[i]), dims.size(whole[j])
        if (sizes.number_of(sizes.subtract(small, large)) or 0) > 0:
            problem = f"{call.name} cannot fit {show(part)} into {show(whole)}"
            raise Mismatch(
                problem, "No axis of the part may be longer than the array's", small, large
            )


def _check_starts(call: Arguments) -> None:
    if (starts := values.fixed_items(call.get("start_indices"))) is not None:
        of_rank(call, "operand", len(starts), f"{len(starts)} start indices")


def _dynamic_slice(call: Arguments) -> Value:
    _check_starts(call)
    array, part = call.array("operand"), call.shape("slice_sizes")
    if dims.rank(part) is not None:
        _require_within(call, part, of_rank(call, "operand", len(part), f"the sizes {show(part)}"))
    return array.shaped(part)


def _dynamic_update_slice(call: Arguments) -> Value:
    _check_starts(call)
    array, update = call.array("operand"), call.array("update").dims
    if dims.ranks_differ(array.dims, update):
        problem = f"{call.name} cannot fit {show(update)} into {show(array.dims)}"
        raise dims.wrong_rank(problem, "Give the update as many axes as the array", update)
    _require_within(call, update, array.dims)
    return array


def _with_axis(call: Arguments, new: Dims) -> Array:
    array = call.array("operand")
    shape, [axis] = dims.located(array.dims, [call.number("axis", 0)], call.name)
    result = (*shape[:axis], *new, *shape[axis + 1 :])
    if new:
        _require_within(call, result, shape)
    return array.shaped(result)


def _dynamic_slice_in_dim(call: Arguments) -> Value:
    return _with_axis(call, (call.size("slice_size"),))


def _index_in_dim(call: Arguments) -> Value:
    return _with_axis(call, (sizes.ONE,) if call.flag("keepdims", default=True) else ())


def _slice_in_dim(call: Arguments) -> Value:
    array = call.array("operand")
    shape, [axis] = dims.located(array.dims, [call.number("axis", 0)], call.name)
    part = _slice_of(call.get("start_index"), call.get("limit_index"), call.get("stride"))
    return array.shaped((*shape[:axis], sliced(dims.size(shape[axis]), part), *shape[axis + 1 :]))


def _slice_of(start: Value, stop: Value, step: Value) -> Slice:
    return Slice(start, stop, PYTHON_NONE if step == sizes.ONE else step)


def _slice(call: Arguments) -> Value:
    starts, limits = _items(call, "start_indices"), _items(call, "limit_indices")
    steps = _items(call, "strides") if call.has("strides") else [PYTHON_NONE] * len(starts)
    shape = of_rank(call, "operand", len(starts), f"{len(starts)} start indices")
    parts = zip(shape, map(_slice_of, starts, limits, steps), strict=False)
    return call.array("operand").shaped([sliced(dims.size(dim), part) for dim, part in parts])


def _padded(dim: Dim, config: Value) -> Dim:
    widths = [dims.size(each) for each in as_shape(config)]
    if len(widths) != 3 or (dim == sizes.ZERO and widths[2] != sizes.ZERO):
        return None
    inside = sizes.multiply(sizes.subtract(dims.size(dim), sizes.ONE), widths[2])
    return sizes.add(sizes.add(dims.size(dim), inside), sizes.add(widths[0], widths[1]))


def _pad(call: Arguments) -> Value:
    config = _items(call, "padding_config")
    shape = of_rank(call, "operand", len(config), f"{len(config)} triples of widths")
    return call.array("operand").shaped([*map(_padded, shape, config)])


def _broadcast(call: Arguments) -> Value:
    array = call.array("operand")
    return array.shaped((*call.shape("sizes"), *array.dims))


def _broadcast_to_rank(call: Arguments) -> Value:
    array = call.array("x")
    missing = min(call.number("rank") - dims.known_rank(array.dims), 64)
    return array.shaped((*[sizes.ONE] * missing, *array.dims))


def _collapse(call: Arguments) -> Value:
    array = call.array("operand")
    stop = call.number("stop_dimension") if call.has("stop_dimension") else None
    low, high, _ = slice(call.number("start_dimension"), stop).indices(dims.known_rank(array.dims))
    merged = sizes.product_of(array.dims[low:high])
    return array.shaped((*array.dims[:low], merged, *array.dims[high:]))


def _select(call: Arguments) -> Value:
    cases = [as_array(each) for each in call.call.arguments[1:]]
    if not cases or call.call.is_open or call.call.keywords:
        raise Unsure
    fix = "Pass the condition first, and then the cases"
    require_dtype(call.array("pred"), promotion.BOOL | promotion.INTEGER, call.name, fix)
    if any((each.dtype == promotion.BOOL) != (cases[0].dtype == promotion.BOOL) for each in cases):
        for each in cases:
            require_dtype(each, promotion.BOOL, f"With a case of bools, {call.name}", fix)
    fix = "It does not broadcast. Use jnp.where, or broadcast_to"
    shape, chooser = cases[0].dims, call.array("pred").dims
    is_mapped = any(each.repeats and not each.stages for each in call.call.host.traces)
    if is_mapped and chooser and not any(any(dims.ends(each.dims)) for each in cases):
        # vmap stretches scalar cases to a condition that it maps.
        return Array(dtype=promotion.promoted_either_way(cases, call.library), library=call.library)
    others = [each.dims for each in cases[1:]]
    for other in [*others, chooser] if any(dims.ends(chooser)) else others:
        shape = dims.same(shape, other, call.name, fix)
    return Array(shape, promotion.promoted_either_way(cases, call.library), call.library)


def _split(call: Arguments) -> Value:
    lengths = [values.as_size(each) for each in _items(call, "sizes")]
    return List(Items(tuple(_with_axis(call, (each,)) for each in lengths)))


def _sort(call: Arguments) -> Value:
    if not isinstance(call.get("operand"), Array):
        raise Unsure  # It may be a tuple of arrays.
    return _SAME(call)


def _of_shape(call: Arguments) -> Value:
    return Array(call.shape("shape"), call.dtype(call.array("operand").dtype), call.library)


def _iota(call: Arguments) -> Value:
    return Array((call.size("size"),), call.dtype(promotion.NUMERIC), call.library)


def _gather(call: Arguments) -> Value:
    return call.array("operand").shaped(dims.UNKNOWN)


_NEGATIVE = "* allow_negative_indices"

ROWS = (
    Row("dynamic_slice", f"operand start_indices slice_sizes {_NEGATIVE}", _dynamic_slice, _LAX),
    Row(
        "dynamic_slice_in_dim",
        f"operand start_index slice_size axis {_NEGATIVE}",
        _dynamic_slice_in_dim,
        _LAX,
    ),
    Row(
        "dynamic_index_in_dim index_in_dim",
        f"operand index axis keepdims {_NEGATIVE}",
        _index_in_dim,
        _LAX,
    ),
    Row(
        "dynamic_update_slice",
        f"operand update start_indices {_NEGATIVE}",
        _dynamic_update_slice,
        _LAX,
    ),
    Row(
        "dynamic_update_slice_in_dim",
        f"operand update start_index axis {_NEGATIVE}",
        _dynamic_update_slice,
        _LAX,
    ),
    Row("dynamic_update_index_in_dim", f"operand update index axis {_NEGATIVE}", _SAME, _LAX),
    Row("slice", "operand start_indices limit_indices strides", _slice, _LAX),
    Row("slice_in_dim", "operand start_index limit_index stride axis", _slice_in_dim, _LAX),
    Row("pad", "operand padding_value padding_config", _pad, _LAX),
    Row("broadcast", "operand sizes", _broadcast, _LAX),
    Row("broadcast_in_dim", "operand shape broadcast_dimensions", _of_shape, _LAX),
    Row(
        "broadcast_like",
        "a|arr b|like_arr",
        checked("b: ... -> ... :any"),
        _LAX,
        reads_elements=False,
    ),
    Row("broadcast_to_rank", "x rank", _broadcast_to_rank, _LAX),
    Row("collapse", "operand start_dimension stop_dimension", _collapse, _LAX),
    Row("select select_n", "pred|which * **", _select, _LAX, chooses=True),
    Row("split", "operand sizes axis", _split, _LAX),
    Row("sort", "operand dimension is_stable num_keys", _sort, _LAX),
    Row(
        "sort_key_val",
        "a|keys b|values * **",
        checked("a: ..., b: ... -> ... :same, ... :any"),
        _LAX,
    ),
    Row("rev", "operand dimensions", _SAME, _LAX),
    Row("cumsum cumprod cummax cummin cumlogsumexp", "operand axis reverse", _SAME, _LAX),
    Row(
        "scatter scatter_add scatter_sub scatter_mul scatter_min scatter_max scatter_apply",
        "operand * **",
        _SAME,
        _LAX,
    ),
    Row("gather index_take", "operand|src * **", _gather, _LAX),
    Row("convert_element_type", "operand dtype|new_dtype", _SAME, _LAX, is_lazy=True),
    Row("bitcast_convert_type", "operand dtype|new_dtype", checked("-> * :any"), _LAX),
    Row("iota", "dtype size", _iota, _LAX),
    Row("broadcasted_iota", "dtype shape dimension", _of_shape, _LAX),
    Row("rng_uniform", "operand|a b shape", _of_shape, _LAX),
    Row("rng_bit_generator", "state|key * **", checked("state: ... -> ... :same, * :int"), _LAX),
    Row("shape_as_value", "shape", checked("-> ? :int"), _LAX),
    Row("approx_max_k approx_min_k", "a|operand k", checked("a: ... n -> ... k, ... k :int"), _LAX),
    Row("batch_matmul", "a|lhs b|rhs", checked("a: ... m n, b: ... n k -> ... m k :number"), _LAX),
    Row("ragged_dot", "a|lhs b|rhs * **", described("a: m k, b: g k n -> m n :number"), _LAX),
)
