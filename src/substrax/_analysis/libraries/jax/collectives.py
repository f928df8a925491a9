"""`shard_map`, and the operations over an axis that a transform has named."""

from collections.abc import Callable
from dataclasses import replace

from substrax._analysis.domain import dims, promotion, pytrees, sizes, values
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.values import UNKNOWN, Array, Items, Library, Unknown, Value
from substrax._analysis.libraries.jax import sharding, tracing
from substrax._analysis.libraries.jax.sharding import Partition
from substrax._analysis.libraries.jax.tracing import JAX_AND_NNX, transform
from substrax._analysis.libraries.rows import Arguments, Row, Rule, computed, forwarding

type Scale = Callable[[Size | None, Size | None], Size | None]


def _scaled(call: Call, mesh: Value, scale: Scale) -> Callable[[Value, Value], Value]:
    def leaf(partition: Value, array: Value) -> Value:
        if partition == values.PYTHON_NONE:
            return array
        if not isinstance(partition, Partition) or not sharding.check(call, partition, mesh):
            return UNKNOWN
        if not isinstance(array, Array):
            return Unknown(array.reason) if isinstance(array, Unknown) else UNKNOWN
        if not sharding.fits(call, partition, mesh, array, is_even=scale is sizes.floor_divide):
            return UNKNOWN
        shape = dims.exposed(array.dims, len(partition.entries), 0)
        counts = list(sharding.shards(partition, mesh))
        front = (scale(dims.size(dim), count) for dim, count in zip(shape, counts, strict=False))
        return array.shaped((*front, *shape[len(counts) :]))

    return leaf


def _shard_map(made: Arguments, function: Value, call: Call) -> Value:
    if call.is_open or made.has("axis_names") or made.has("auto") or not made.has("in_specs"):
        raise Unsure
    mesh = made.get("mesh") if made.has("mesh") else sharding.ambient(call)
    trace = tracing.begin(made, call, axes=sharding.axes_of(mesh))
    specs = made.get("in_specs")
    inside = pytrees.mapped_with_prefix(
        _scaled(call, mesh, sizes.floor_divide),
        values.items_of(specs) or specs,
        Items(tuple(call.arguments)),
    )
    if not isinstance(inside, Items):
        raise Unsure
    shards = [tracing.arrays_traced(each, trace) for each in inside.items]
    result = tracing.run(trace, call.given(shards, {}), function)
    whole = _scaled(call, mesh, sizes.multiply)
    return tracing.returned(pytrees.mapped_with_prefix(whole, made.get("out_specs"), result), call)


def require_axis(call: Call, user: str, axis_name: Value) -> None:
    traces = call.host.traces
    if any(each.axes is None or each.is_dry for each in traces):
        return
    # A function that is checked by itself may be called under any `vmap`, but seldom two `pmap`s.
    is_outermost = any(each.is_compiled and each.repeats for each in traces)
    if not call.host.is_whole_program and not is_outermost:
        return
    bound = [name for each in traces for name in each.axes or ()]
    if missing := [name for name in sharding.names_in(axis_name) or () if name not in bound]:
        there = f", only {', '.join(map(repr, bound))}" if bound else ""
        problem = f"{user} is over the axis {missing[0]!r}, which no transform binds here{there}"
        fix = f"Call it under pmap or vmap with axis_name={missing[0]!r}, or under shard_map"
        sharding.refuse(call, problem, fix, traces[-1].origin if traces else None)


def _collective(change: Callable[[Arguments, Array], Array]) -> Rule:
    def rule(call: Arguments) -> Value:
        require_axis(call.call, call.name, call.get("axis_name"))

        def leaf(each: Value) -> Value:
            if not isinstance(each, Array):
                return Unknown(getattr(each, "reason", None))
            # What is summed over the axis of a `vmap` is no longer traced by it.
            result = replace(change(call, each), library=Library.JAX)
            # Of a constant, jax works out the result at once.
            return computed(result, call.call.given([], {}), may_be_given=each.trace is None)

        return pytrees.mapped(leaf, call.get("x"))

    return rule


def _kept(_: Arguments, array: Array) -> Array:
    return Array(array.dims, array.dtype | promotion.NUMERIC)


def _gathered(call: Arguments, array: Array) -> Array:
    axis = call.number("axis", 0)
    if call.flag("tiled") or axis < 0:
        return Array(dtype=array.dtype)
    shape = dims.exposed(array.dims, axis, 0)
    return array.shaped((*shape[:axis], None, *shape[axis:]))


def _axis_index(call: Arguments) -> Value:
    require_axis(call.call, call.name, call.get("axis_name"))
    return Array((), promotion.INTEGER, Library.JAX)


def _axis_size(call: Arguments) -> Value:
    require_axis(call.call, call.name, call.get("axis_name"))
    return values.INT


_LAX = ("jax.lax",)
_SHARD_MAP = "function|f mesh in_specs out_specs * axis_names auto check_vma check_rep graph"

ROWS = (
    *forwarding(
        Row("shard_map", _SHARD_MAP, transform(_shard_map), JAX_AND_NNX),
        Row(
            "psum pmean pmax pmin ppermute pshuffle pcast",
            "x axis_name * **",
            _collective(_kept),
            _LAX,
        ),
        Row(
            "all_gather",
            "x axis_name * axis tiled axis_index_groups to",
            _collective(_gathered),
            _LAX,
        ),
        Row(
            "psum_scatter all_to_all pswapaxes",
            "x axis_name * **",
            _collective(lambda _, array: Array(dtype=array.dtype)),
            _LAX,
        ),
        Row("axis_size", "axis_name", _axis_size, _LAX),
    ),
    Row("axis_index", "axis_name", _axis_index, _LAX),
)
