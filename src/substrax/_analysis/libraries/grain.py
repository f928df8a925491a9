"""The record of Grain, whose datasets are known by one of their elements."""

from substrax._analysis.domain import joins, pytrees, sizes, values
from substrax._analysis.domain.dims import VARIADIC
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.values import (
    INT,
    Array,
    Library,
    Name,
    Object,
    Value,
)
from substrax._analysis.libraries.arrays.package import PACKAGE as NUMPY
from substrax._analysis.libraries.classes import LibraryClass, Method
from substrax._analysis.libraries.layers import size_of, slot
from substrax._analysis.libraries.package import Package
from substrax._analysis.libraries.rows import Arguments, Row, as_array, computed, forwarding

_ENDLESS = values.Constant("endless")


def _dataset(call: Arguments, element: Value, length: Value | None) -> Value:
    return Object(_DATASET, call.call.origin, {"_element": element, "_length": length or INT})


def _source(call: Arguments) -> Value:
    source = call.get("source")
    length = call.call.of(Name("builtins.len"), source)
    if isinstance(source, Object):
        element = call.call.of(call.call.host.attribute(source, "__getitem__"), INT)
    else:
        element = joins.element_of(source)
    return _dataset(call, element, length)


def _range(call: Arguments) -> Value:
    return _dataset(call, INT, None if call.has("stop") or call.has("step") else call.size("start"))


def _same(dataset: Object, _: Arguments) -> Value:
    return dataset


def _of_unknown_length(dataset: Object, call: Arguments) -> Value:
    return _dataset(call, slot(dataset, "_element"), None)


def _repeat(dataset: Object, call: Arguments) -> Value:
    length = sizes.multiply(size_of(dataset, "_length"), call.size("num_epochs"))
    return _dataset(call, slot(dataset, "_element"), length if call.has("num_epochs") else _ENDLESS)


def _map(dataset: Object, call: Arguments) -> Value:
    transform = call.get("transform")
    if isinstance(transform, Object):
        transform = call.call.host.attribute(transform, "map")
    return _dataset(
        call, call.call.of(transform, slot(dataset, "_element")), slot(dataset, "_length")
    )


def _rows_in_a_batch(dataset: Object, call: Arguments) -> Size | None:
    """Unless it is dropped, the last batch may be short."""
    size, length = call.size("batch_size"), slot(dataset, "_length")
    whole, each = sizes.number_of(length), sizes.number_of(size)
    is_even = length == _ENDLESS or (whole and each and whole % each == 0)
    return size if is_even or values.truth(call.get("drop_remainder")) else None


def _batch(dataset: Object, call: Arguments) -> Value:
    rows, length = _rows_in_a_batch(dataset, call), slot(dataset, "_length")

    def stacked(leaf: Value) -> Value:
        if not isinstance(leaf, Array) and not values.is_real(leaf):
            return values.Unknown(getattr(leaf, "reason", None))
        array = as_array(leaf)
        library = Library.EITHER if array.library is Library.JAX else Library.NUMPY
        return computed(Array((rows, *array.dims), array.dtype, library), call.call.given([], {}))

    count = length if length == _ENDLESS else sizes.floor_divide(size_of(dataset, "_length"), rows)
    return _dataset(call, pytrees.mapped(stacked, slot(dataset, "_element")), count)


def _element(dataset: Object, _: Arguments) -> Value:
    """Each is new, so what is done to one is not done to the others."""
    return pytrees.mapped(_unnamed, slot(dataset, "_element"))


def _unnamed(leaf: Value) -> Value:
    if isinstance(leaf, Array):
        return leaf.shaped(leaf.dims)
    return values.Unknown(leaf.reason) if isinstance(leaf, values.Unknown) else leaf


def _item(dataset: Object, call: Arguments) -> Value:
    if isinstance(call.get("index"), values.Slice):
        return _of_unknown_length(dataset, call)
    if not values.is_whole(call.get("index")):
        raise Unsure
    return _element(dataset, call)


_METHODS = {
    **dict.fromkeys(("shuffle", "seed", "to_iter_dataset", "mp_prefetch"), ("* **", _same)),
    "filter": ("transform", _of_unknown_length),
    "repeat": ("num_epochs * reseed_each_epoch", _repeat),
    "map": ("transform", _map),
    "batch": ("batch_size drop_remainder", _batch),
    "__getitem__": ("index", _item),
}
_DATASET: LibraryClass = LibraryClass(
    "MapDataset",
    "",
    lambda _: {},
    {name: Method(*each, computes=False) for name, each in _METHODS.items()}
    | {
        "__iter__": Method(
            "", lambda own, call: pytrees.Lazy((VARIADIC,), _element(own, call)), computes=False
        ),
        "__len__": Method("", lambda own, _: size_of(own, "_length") or INT, computes=False),
    },
)
_HOMES = ("grain.MapDataset", "grain.python.MapDataset")

ROWS = forwarding(
    Row("source", "source", _source, _HOMES), Row("range", "start stop step", _range, _HOMES)
)

PACKAGE = Package({"Grain": ROWS}, builds_on=[NUMPY])
