"""Operations that make an array from sizes, from lists or after the pattern of another."""

from collections.abc import Callable

from substrax._analysis.domain import dims, promotion, sizes, values
from substrax._analysis.domain.calls import Operation
from substrax._analysis.domain.dims import Dims
from substrax._analysis.domain.mismatch import Mismatch, Unsure
from substrax._analysis.domain.promotion import FLOAT64, INT64, only
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.values import Array, Items, Library, List, Value
from substrax._analysis.libraries import effects
from substrax._analysis.libraries.arrays.elementwise import ACTIVATIONS
from substrax._analysis.libraries.arrays.rearranging import inserted
from substrax._analysis.libraries.numerics import indices
from substrax._analysis.libraries.python import literals
from substrax._analysis.libraries.rows import FUNCTIONS, Arguments, Row, as_array, as_shape
from substrax._spec import dtypes
from substrax._spec.dtypes import Names

_LAZY = (*FUNCTIONS, "dask.array")


def made(call: Arguments, shape: Dims, default: Names) -> Array:
    for dim in shape:
        if (sizes.number_of(dim) or 0) < 0:
            problem = f"{call.name} is given the negative size {dim}"
            raise Mismatch(problem, "Only reshape works out a size of -1")
    dtype = call.dtype(default)
    is_numpy = call.library is Library.NUMPY and call.has("dtype") and "object" in dtype
    return Array(
        dims.UNKNOWN if is_numpy and _dtype_takes_axes(call) else shape, dtype, call.library
    )


def _dtype_takes_axes(call: Arguments) -> bool:
    """A structure or an object takes whole rows of a list, and a sub-array dtype adds axes."""
    dtype = call.get("dtype")
    is_sub_array = (values.text_of(dtype) or "f")[0] in "(0123456789"
    is_pair = isinstance(dtype, Items)
    return is_sub_array or is_pair or values.items_of(call.get("a")) is not None


def _filled(call: Arguments) -> Value:
    return made(call, call.shape("shape"), FLOAT64)


def _description(call: Arguments) -> Value:
    """It stands for an array, and is none of either library's."""
    return Array(call.shape("shape"), call.dtype(FLOAT64, Library.EITHER))


def _full(call: Arguments) -> Value:
    fill = as_array(call.get("fill_value"))
    return made(call, call.shape("shape"), fill.dtype)


def _like(call: Arguments) -> Value:
    array = call.array("a")
    shape = call.shape("shape") if call.has("shape") else array.dims
    return Array(shape, call.dtype(array.dtype, array.library), array.library)


def _converted(call: Arguments) -> Value:
    array = as_array(call.get("a"))
    return made(call, array.dims, array.dtype)


def _stored(call: Arguments) -> Value:
    data = as_array(call.get("data"))
    return made(call, call.shape("shape") if call.has("shape") else data.dims, data.dtype)


def _mapped_file(call: Arguments) -> Value:
    """With no shape, it is as long as the file."""
    shape = call.shape("shape") if call.has("shape") else (None,)
    array = made(call, shape, only("uint8"))
    return (
        Array(reason=call.call.origin)
        if len(array.dtype) > 1 and _dtype_takes_axes(call)
        else array
    )


def _count(*bounds: float) -> int:
    """Only for whole floats, where no rounding can add an element."""
    if any(each != int(each) for each in bounds):
        raise ValueError
    return len(range(*map(int, bounds)))


def _arange(call: Arguments) -> Value:
    given = [call.get(name) for name in ("start", "stop", "step") if call.has(name)]
    if not given:
        raise Unsure
    count = (
        literals.calculated(_count, *given)
        if call.has("stop") or not call.has("step")
        else values.UNKNOWN
    )
    if isinstance(count, Size) and any(isinstance(each, values.Constant) for each in given):
        return made(call, (count,), promotion.promoted([*map(as_array, given)], call.library))
    start, stop = (
        (call.get("start"), call.get("stop"))
        if call.has("stop")
        else (values.PYTHON_NONE, given[0])
    )
    first = sizes.ZERO if start == values.PYTHON_NONE else values.as_size(start)
    length = sizes.subtract(values.as_size(stop), first)
    if call.has("step") or (sizes.number_of(length) or 0) < 0:
        length = _steps(length, call.size("step", sizes.ONE))
    return made(call, (length,), promotion.promoted([*map(as_array, given)], call.library))


def _steps(length: Size | None, step: Size | None) -> Size | None:
    span, stride = sizes.number_of(length), sizes.number_of(step)
    if span is not None and stride:
        return sizes.exactly(max(0, -(-span // stride)))
    if length is None or step is None or min([0, *step.terms.values(), *length.terms.values()]) < 0:
        return None
    exact = sizes.divide(length, step)
    is_whole = exact is not None and all(isinstance(e, int) for e in exact.terms.values())
    return (
        exact
        if is_whole
        else sizes.floor_divide(sizes.add(length, sizes.subtract(step, sizes.ONE)), step)
    )


def _linspace(call: Arguments) -> Value:
    bounds = [as_array(call.get(name)) for name in ("start", "stop")]
    shape = dims.broadcast(bounds[0].dims, bounds[1].dims, call.name)
    plain = all(each.library is Library.PYTHON for each in bounds)
    count = call.size("num", sizes.exactly(50))
    shape = inserted(shape, [call.number("axis", 0)], count, call.name)
    if call.flag("retstep"):
        raise Unsure
    return made(call, shape, FLOAT64 if plain else dtypes.GROUPS["Inexact"])


def _eye(call: Arguments) -> Value:
    return made(call, (call.size("N"), call.size("M" if call.has("M") else "N")), FLOAT64)


def _one_hot(call: Arguments) -> Value:
    axes, count = [call.number("axis", -1)], call.size("num_classes")
    indices.check_along(call, "x", (count,), 0, indices.Effect.ZEROS)
    return made(call, inserted(call.array("x").dims, axes, count, call.name), FLOAT64)


def _drawn_by_numpy(default: Names) -> Callable[[Arguments], Value]:
    def rule(call: Arguments) -> Value:
        # With no size it returns one of Python's own numbers.
        if not isinstance(call.get("size"), Items | List | Size):
            raise Unsure
        return made(call, call.shape("size"), default)

    return rule


def _rand(call: Arguments) -> Value:
    return made(call, as_shape(Items(tuple(call.rest))), FLOAT64) if call.rest else values.FLOAT


def _generator(home: str) -> Callable[[Arguments], Value]:
    def rule(_: Arguments) -> Value:
        names = [name for series in ROWS if home in series.homes for name in series.names.split()]
        methods = {name: values.Name(f"{home}.{name}") for name in (*names, *effects.DRAWS)}
        return Operation(lambda _: None, attributes=methods)

    return rule


def _choice(call: Arguments) -> Value:
    if not values.is_whole(call.get("a")) or not isinstance(call.get("size"), Items | List | Size):
        raise Unsure
    return made(call, call.shape("size"), INT64)


def _scalar_type(call: Arguments) -> Value:
    dtype = promotion.held_by(only(call.name.strip('"')), call.library)
    return Array(as_array(call.get("x")).dims, dtype, call.library)


def permutation(call: Arguments) -> Value:
    if values.is_whole(call.get("x")):
        return made(call, (call.size("x"),), INT64)
    array = call.array("x")
    if dims.ends(array.dims) == ((), ()):
        raise Unsure
    return array


_DASK = ("dask.array",)
_LEGACY, _GENERATOR = ("numpy.random",), ("numpy.random.Generator",)
_NUMPY_RANDOM = (*_LEGACY, *_GENERATOR, "dask.array.random")

ROWS = (
    Row("zeros ones empty", "shape dtype * chunks name", _filled, _LAZY),
    Row("full", "shape fill_value dtype * chunks name", _full, _LAZY),
    Row(
        "zeros_like ones_like empty_like",
        "a|x|prototype dtype * shape chunks",
        _like,
        _LAZY,
        is_flat=True,
        reads_elements=False,
    ),
    Row("full_like", "a fill_value dtype * shape", _like, is_flat=True, reads_elements=False),
    Row(
        "full_like",
        "a fill_value * dtype shape chunks",
        _like,
        _DASK,
        is_flat=True,
        reads_elements=False,
    ),
    Row("array", "a|object dtype", _converted),
    Row("asarray", "a|object dtype", _converted, is_lazy=True),
    Row("array", "a|x dtype", _converted, _DASK),
    Row("asarray", "a * dtype", _converted, _DASK),
    Row("from_array", "a|x chunks name", _converted, _DASK),
    Row("arange", "start stop step dtype chunks", _arange, _LAZY),
    Row("linspace", "start stop num endpoint retstep dtype axis", _linspace),
    Row("linspace", "start stop num endpoint retstep chunks dtype", _linspace, _DASK),
    Row("logspace", "start stop num endpoint", _linspace),
    Row("geomspace", "start stop num endpoint dtype axis", _linspace),
    Row("empty", "shape dtype", _filled, ("jax.lax",)),
    Row("full", "shape fill_value dtype", _full, ("jax.lax",)),
    Row(
        "full_like",
        "a|x fill_value dtype shape",
        _like,
        ("jax.lax",),
        is_flat=True,
        reads_elements=False,
    ),
    Row("eye tri", "N M k dtype", _eye),
    Row("identity", "N|n dtype", _eye),
    Row("zeros ones empty create", "shape * dtype **", _filled, ("zarr",)),
    Row("full", "shape fill_value * dtype **", _filled, ("zarr",)),
    Row("create_array", "store * shape dtype data **", _stored, ("zarr",)),
    Row("array", "data * dtype **", _stored, ("zarr",)),
    Row("ShapeDtypeStruct", "shape dtype * sharding weak_type", _description, ("jax",)),
    Row("one_hot", "x num_classes * dtype axis", _one_hot, ACTIVATIONS, is_flat=True),
    Row("memmap", "filename dtype mode offset shape", _mapped_file, ("numpy",)),
    Row("rand randn", "*", _rand, _LEGACY),
    Row("default_rng", "seed", _generator(*_GENERATOR), _LEGACY),
    Row("RandomState", "seed", _generator(*_LEGACY), _LEGACY),
    Row("permutation", "x", permutation, _LEGACY + _GENERATOR),
    Row("choice", "a size replace p", _choice, _LEGACY + _GENERATOR),
    Row("float16 float32 float64 int8 int16 int32 int64 uint8 uint32", "x", _scalar_type),
    Row("bfloat16", "x", _scalar_type, ("jax.numpy",)),
    Row("random standard_normal", "size dtype chunks|out", _drawn_by_numpy(FLOAT64), _NUMPY_RANDOM),
    Row(
        "normal uniform",
        "a|loc|low b|scale|high size chunks",
        _drawn_by_numpy(FLOAT64),
        _NUMPY_RANDOM,
    ),
    Row("randint", "low high size dtype", _drawn_by_numpy(INT64), _LEGACY),
    Row("integers", "low high size dtype endpoint", _drawn_by_numpy(INT64), _GENERATOR),
)
