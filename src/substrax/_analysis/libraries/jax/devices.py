"""The devices of a launch. They belong to one process, unless the script joins others."""

from substrax._analysis.domain import dims, promotion, pytrees, sizes, values
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.dims import VARIADIC, Dims
from substrax._analysis.domain.hazards import Misuse
from substrax._analysis.domain.launches import Launch
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.values import INT, UNKNOWN, Array, Items, Library, List, Value
from substrax._analysis.libraries.jax import tracing
from substrax._analysis.libraries.rows import DEVICE, Arguments, Row, as_array, forwarding
from substrax._spec.codes import Code

_IS_DISTRIBUTED = "distributed"


def _count(call: Arguments) -> Size | None:
    launch = call.call.context(Launch)
    if launch is None or launch.devices is None or call.has("backend"):
        return None
    return sizes.exactly(launch.devices, call.call.origin._replace(what="the number of devices"))


def _is_alone(call: Arguments) -> bool:
    return _count(call) is not None and _IS_DISTRIBUTED not in call.state.options.slots


def _local_count(call: Arguments) -> Size | None:
    return _count(call) if _is_alone(call) else None


def _listed(count: Size | None) -> Value:
    number = sizes.number_of(count)
    if number and number <= values.MOST_ITEMS:
        return List(Items((DEVICE,) * number))
    return List(Items((VARIADIC,), DEVICE))


def local_among(call: Arguments, count: Size | None) -> Value:
    """Those of so many devices that belong to this process."""
    return _listed(count if _is_alone(call) else None)


def _join_others(call: Arguments) -> Value:
    call.state.write(call.state.options, _IS_DISTRIBUTED, values.TRUE)
    return values.PYTHON_NONE


def _given(call: Arguments) -> Size | None:
    if not call.has("devices"):
        return _count(call)
    return sizes.product_of(as_array(call.get("devices")).dims)


def require(
    made: Arguments, shape: Dims, *, may_leave_some: bool, place: Call | None = None
) -> None:
    """The devices that `made` is given, or else all, must fill this shape."""
    needed, count = sizes.number_of(sizes.product_of(shape)), sizes.number_of(_given(made))
    if needed is None or not count:
        return
    if not 0 < needed <= count or (needed < count and not may_leave_some):
        problem = f"{made.name} needs {needed} devices for {dims.show(shape)}, and has {count}"
        fix = "Make the product of the sizes the number of devices"
        (place or made.call).host.record(Misuse(Code.SHARDING_SPEC, problem, fix))


def _device_mesh(call: Arguments) -> Value:
    require(call, call.shape("mesh_shape"), may_leave_some=False)
    return Array(call.shape("mesh_shape"), promotion.only("object"), Library.NUMPY)


def _replicated(call: Arguments) -> Value:
    count = _given(call) if call.has("devices") else _local_count(call)

    def copies(leaf: Value) -> Value:
        array = tracing.as_jax(leaf)
        return array.shaped((count, *array.dims)) if isinstance(array, Array) else UNKNOWN

    return tracing.returned(pytrees.mapped(copies, call.get("tree")), call.call)


def _first_copy(call: Arguments) -> Value:
    def first(leaf: Value) -> Value:
        return (
            leaf.shaped(dims.exposed(leaf.dims, 1, 0)[1:])
            if isinstance(leaf, Array) and leaf.dims
            else UNKNOWN
        )

    return tracing.returned(pytrees.mapped(first, call.get("tree")), call.call)


def _from_pieces(call: Arguments) -> Value:
    pieces = values.fixed_items(call.get("arrays"))
    whole = Array(
        call.shape("shape"), as_array(pieces[0] if pieces else UNKNOWN).dtype, Library.JAX
    )
    return tracing.returned(whole, call.call)


_JAX = ("jax",)

ROWS = forwarding(
    Row("device_count", "backend", lambda call: _count(call) or INT, _JAX),
    Row("local_device_count", "backend", lambda call: _local_count(call) or INT, _JAX),
    Row("devices", "backend", lambda call: _listed(_count(call)), _JAX),
    Row("local_devices", "?process_index backend", lambda call: _listed(_local_count(call)), _JAX),
    Row("process_count host_count", "backend", lambda e: sizes.ONE if _is_alone(e) else INT, _JAX),
    Row("process_index host_id", "backend", lambda e: sizes.ZERO if _is_alone(e) else INT, _JAX),
    Row("initialize", "* **", _join_others, ("jax.distributed",)),
    Row(
        "create_device_mesh",
        "mesh_shape devices * **",
        _device_mesh,
        ("jax.experimental.mesh_utils",),
    ),
    Row("make_array_from_single_device_arrays", "shape sharding arrays", _from_pieces, _JAX),
    Row("device_put_replicated", "tree|x devices", _replicated, _JAX),
    Row("replicate", "tree devices", _replicated, ("flax.jax_utils",)),
    Row("unreplicate", "tree", _first_copy, ("flax.jax_utils",)),
)
