"""What the layers of all module systems share: weights, and the check of an input against them."""

from collections.abc import Sequence

from substrax._analysis.domain import comparing, dims, learning, promotion, values
from substrax._analysis.domain.dims import VARIADIC, Dim, Dims, show
from substrax._analysis.domain.mismatch import Mismatch
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.values import PYTHON_NONE, UNKNOWN, Array, Library, Object, Value
from substrax._analysis.libraries.rows import Arguments, as_array
from substrax._spec import dtypes
from substrax._spec.dtypes import Names

FLOAT32 = promotion.only("float32")
_CHANGE_THE_DTYPE = ("dtype", "param_dtype", "preferred_element_type", "promote_dtype")
DTYPE_OPTIONS = f"{' '.join(_CHANGE_THE_DTYPE)} **"


def width(made: Arguments, name: str) -> Size | None:
    """One of a layer's sizes. A message traces it to a setting if it is one, or else to the layer."""
    size = made.size(name)
    if size is None:
        return None
    is_named = size.is_setting and size.number is not None and size.origin is not None
    return size.set_at(size.origin if is_named else made.call.origin, as_setting=True)


def weight_dtype(made: Arguments) -> Names:
    return dtypes.GROUPS["Number"] if any(map(made.has, _CHANGE_THE_DTYPE)) else FLOAT32


def weight(made: Arguments, *shape: Dim) -> Array:
    return Array(dims.chained(shape), weight_dtype(made), Library.JAX)


def optional(made: Arguments, flag: str, value: Value, *, default: bool = True) -> Value:
    """A weight that is `None` unless a flag asks for it."""
    is_used = values.truth(made.get(flag, values.Constant(default)))
    return value if is_used else values.join(value, PYTHON_NONE) if is_used is None else PYTHON_NONE


def kept(made: Arguments, names: str, **defaults: Value) -> dict[str, Value]:
    """The options that a layer keeps as they are given."""
    return {name: made.get(name, defaults.get(name, PYTHON_NONE)) for name in names.split()}


def sized(**named: Size | None) -> dict[str, Value]:
    return {name: size or UNKNOWN for name, size in named.items()}


def slot(layer: Object, name: str) -> Value:
    return layer.slots.get(name, UNKNOWN)


def size_of(layer: Object, name: str) -> Size | None:
    return dims.size(layer.slots.get(name))


def axis_of(layer: Object, name: str, axis: int) -> Size | None:
    """A size of a weight as it is now, since code may have replaced it."""
    first, last = dims.ends(as_array(slot(layer, name)).dims)
    known = first if axis >= 0 else last
    return dims.size(known[axis]) if -len(known) <= axis < len(known) else None


def output(weights: Value, shape: Sequence[Dim], *inputs: Array) -> Array:
    own = as_array(weights).dtype
    if own != FLOAT32:
        return Array(dims.chained(shape), dtypes.GROUPS["Number"], Library.JAX)
    dtype = promotion.promoted([Array((), own, Library.JAX), *inputs], Library.JAX)
    return Array(dims.chained(shape), dtype, Library.JAX)


def at_least(call: Arguments, shape: Dims, rank: int) -> Dims:
    if dims.rank(shape) is not None and len(shape) < rank:
        problem = f"{call.name} needs {rank} or more axes, and gets {show(shape)}"
        raise dims.wrong_rank(problem, "Add the missing axis with [..., None]", shape)
    return dims.exposed(shape, 0, rank)


def takes(
    call: Arguments, name: str, features: Size | None, least_rank: int = 1, axis: int = -1
) -> Dims:
    """The shape of an input, which must have that many features."""
    shape = call.array(name).dims
    needed, [place] = dims.located(at_least(call, shape, least_rank), [axis], call.name)
    given = dims.size(needed[place])
    wanted = (*needed[:place], features, *needed[place + 1 :])
    if comparing.differ(given, features, at_boundary=True):
        shown = show((VARIADIC, features) if axis == -1 else wanted)
        fix = "Make the layer's input size the size of the features that reach it"
        raise Mismatch(f"{call.name} takes {shown}, and gets {show(shape)}", fix, given, features)
    learning.require_features(call.state, given, features)
    call.learn(name, wanted)
    return (*needed[:place], dims.better(given, features), *needed[place + 1 :])
