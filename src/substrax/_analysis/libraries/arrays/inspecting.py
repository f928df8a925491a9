"""Functions that tell something of an array or a dtype, as one of Python's own values."""

from substrax._analysis.domain import dims, identities, joins, promotion, sizes, values
from substrax._analysis.domain.calls import Call, Operation
from substrax._analysis.domain.dims import VARIADIC, Dims
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.values import INT, Array, Dtype, Items, Library, List, Value
from substrax._analysis.libraries.rows import (
    FUNCTIONS,
    METHOD,
    Arguments,
    Row,
    always,
    as_shape,
    broadcast_all,
    computed,
    having,
    require_one_element,
)
from substrax._spec import dtypes

_SCALARS = (
    (promotion.BOOL, values.BOOL),
    (promotion.INTEGER, INT),
    (frozenset({"float16", "float32", "float64"}), values.FLOAT),
)


def _as_tuple(shape: Dims) -> Items:
    return Items(tuple(dim or INT for dim in shape), INT)


def _shape(call: Arguments) -> Value:
    array = joins.present(call.get("a"))
    if not isinstance(array, Array):
        return _as_tuple(call.array("a").dims)
    return _as_tuple(identities.measure(call.state, array, array.dims, call.call.origin))


def _ndim(call: Arguments) -> Value:
    rank = dims.rank(call.array("a").dims)
    return INT if rank is None else sizes.exactly(rank)


def _size(call: Arguments) -> Value:
    shape = call.array("a").dims
    if not call.has("axis"):
        return sizes.product_of(shape) or INT
    shape, places = dims.located(shape, call.numbers("axis"), call.name)
    return sizes.product_of(shape[place] for place in places) or INT


def _broadcast_shapes(call: Arguments) -> Value:
    if call.call.is_open:
        raise Unsure
    return _as_tuple(broadcast_all([Array(as_shape(each)) for each in call.rest], call.name))


def component(array: Array, call: Call) -> Value:
    """`array.real` and `array.imag`."""
    dtype = promotion.real(array.dtype, array.library)
    return computed(Array(array.dims, dtype, array.library), call)


def _dtype(call: Arguments) -> Value:
    return Dtype(call.array("x").dtype)


def _limits(call: Arguments) -> Value:
    is_float = call.function == "finfo"
    limit = Array((), promotion.FLOAT, Library.NUMPY) if is_float else INT
    names = "min max eps epsneg tiny smallest_normal resolution" if is_float else "min max"
    attributes: dict[str, Value] = dict.fromkeys(names.split(), limit)
    return Operation(lambda _: None, attributes=attributes | {"bits": INT})


def _scalar(array: Array) -> Value:
    return next((kind for names, kind in _SCALARS if array.dtype <= names), values.UNKNOWN)


def _item(call: Arguments) -> Value:
    if not call.rest:
        require_one_element(call.array("a"), call.name, "Reduce it first, or use tolist")
    return _scalar(call.array("a"))


def _tolist(call: Arguments) -> Value:
    array = call.array("a")
    if dims.ends(array.dims) == ((), ()) and array.dims:
        raise Unsure
    each = _scalar(array) if dims.rank(array.dims) in (0, 1) else values.UNKNOWN
    return List(Items((VARIADIC,), each)) if array.dims else each


ROWS = (
    *having(
        Row("shape", "a", _shape),
        Row("ndim", "a", _ndim),
        Row("size", "a axis", _size),
        Row("broadcast_shapes", "*", _broadcast_shapes, (*FUNCTIONS, "jax.lax")),
        Row("finfo iinfo", "type|dtype|int_type", _limits),
        Row(
            "iscomplexobj isrealobj isscalar iterable issubdtype isdtype can_cast",
            "* **",
            always(values.BOOL),
        ),
        Row("result_type promote_types", "* **", always(Dtype(dtypes.ALL))),
        Row("dtype", "x|dtype", _dtype, ("jax.lax",)),
        Row("array_repr array_str", "* **", always(values.STRING)),
        reads_elements=False,
    ),
    Row("item", "a *", _item, (METHOD,)),
    Row("tolist", "a", _tolist, (METHOD,)),
)
