"""The attributes and methods of an array."""

from collections.abc import Callable

from substrax._analysis.domain import dims, identities, provenance, sizes
from substrax._analysis.domain.calls import Call, Operation
from substrax._analysis.domain.values import INT, UNKNOWN, Array, Dtype, Items, Library, Value
from substrax._analysis.libraries import applying, refusing, table, tensors
from substrax._analysis.libraries.arrays import indexing, inspecting
from substrax._analysis.libraries.numerics import recording
from substrax._analysis.libraries.rows import METHOD, computed, may_be_the_same


def _transposed(array: Array, call: Call) -> Value:
    shape = dims.exposed(array.dims, 0, 2)
    result = computed(array.shaped((*shape[:-2], *shape[:-3:-1])), call)
    return recording.noted("transpose", call, result)


def _reversed(array: Array, call: Call) -> Value:
    result = array.shaped(dims.unnamed(array.dims[::-1]))
    made = computed(result, call, may_be_given=may_be_the_same(array, result))
    return recording.noted("transpose", call, made)


def _resize(array: Array, call: Call) -> Value:
    identities.reshape_in_place(call.host.state, array)
    return UNKNOWN


def _rank(array: Array, _: Call) -> Value:
    rank = dims.rank(array.dims)
    return (
        INT if rank is None else sizes.exactly(rank).resting_on(provenance.annotation_of([array]))
    )


def _shape(array: Array, call: Call) -> Value:
    shape = identities.measure(call.host.state, array, array.dims, call.origin)
    return Items(tuple(dim or INT for dim in shape), INT, array.seen_as(shape))


ATTRIBUTES: dict[str, Callable[[Array, Call], Value]] = {
    "shape": _shape,
    "ndim": _rank,
    "size": lambda array, _: sizes.product_of(array.dims) or INT,
    "dtype": lambda array, _: Dtype(array.dtype),
    "T": _reversed,
    "mT": _transposed,
    "at": lambda array, _: indexing.At(array),
    "real": inspecting.component,
    "imag": inspecting.component,
    "itemsize": lambda _, __: INT,
    "nbytes": lambda _, __: INT,
    "resize": _resize,
    # What is annotated as an array may be an `nnx.Param`, or one of Dask's.
    "value": lambda array, _: array,
    "get_value": lambda array, _: Operation(lambda _: array),
    "compute": lambda array, _: Operation(lambda _: array),
}


def attribute(array: Array, name: str, place: Call) -> Value | None:
    """`place` is a call with no arguments, made where the attribute is read."""
    if name in ATTRIBUTES:
        return ATTRIBUTES[name](array, place.after(array))
    qualified = f"{METHOD}.{name}"
    if table.row(qualified) is None:
        return None

    def run(call: Call) -> Value:
        for hook in table.hooks(call.host):
            hook.on_call(qualified, call.after(array))
        if refusing.is_refused(qualified, call.after(array), table.checks(call.host, qualified)):
            return UNKNOWN
        return applying.apply(qualified, call.after(array))

    method = Operation(run, (array,))
    return tensors.method(name, method) if array.library is Library.EITHER else method
