"""Meshes, partitions, and whether they fit each other and an array."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

from substrax._analysis.domain import dims, pytrees, sizes, values
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.dims import show
from substrax._analysis.domain.hazards import Misuse
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.places import Origin
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.values import (
    PYTHON_NONE,
    UNKNOWN,
    Array,
    Constant,
    Dict,
    Entries,
    Items,
    Object,
    Value,
)
from substrax._analysis.libraries.classes import LibraryClass, Method, rows_of
from substrax._analysis.libraries.rows import Arguments, Row, as_array, as_shape, forwarding
from substrax._spec.codes import Code

type Axes = dict[str, Size | None]


@dataclass(frozen=True, slots=True)
class Ambient:
    """The mesh that a bare partition refers to."""

    mesh: Value


@dataclass(frozen=True, slots=True)
class Partition(values.Abstract):
    entries: tuple[tuple[str, ...] | None, ...]
    """For each axis of an array, those of the mesh that it is split over, if they are known."""

    @property
    def names(self) -> list[str]:
        return [name for entry in self.entries for name in entry or ()]

    def __str__(self) -> str:
        shown = (
            "?" if e is None else repr(e if len(e) > 1 else (*e, None)[0]) for e in self.entries
        )
        return f"P({', '.join(shown)})"


def refuse(call: Call, problem: str, fix: str, origin: Origin | None = None) -> None:
    call.host.record(Misuse(Code.SHARDING_SPEC, problem, fix, origin))


def names_in(value: Value) -> tuple[str, ...] | None:
    items = values.fixed_items(value)
    names = [values.text_of(each) for each in ((value,) if items is None else items)]
    return None if None in names else tuple(filter(None, names))


def _partition(call: Arguments) -> Value:
    if call.call.is_open:
        raise Unsure
    return Partition(tuple(() if each == PYTHON_NONE else names_in(each) for each in call.rest))


def _mesh_attributes(made: Arguments, shape: dims.Dims) -> dict[str, Value]:
    names = names_in(made.get("axis_names"))
    if names is None:
        return {}
    if dims.rank(shape) not in (None, len(names)):
        problem = f"The mesh has devices of shape {show(shape)} and {len(names)} axis names"
        refuse(made.call, problem, "Give one name for each axis of the devices")
    lengths = shape if dims.rank(shape) == len(names) else [None] * len(names)
    known = {Constant(n): dims.size(e) or values.INT for n, e in zip(names, lengths, strict=True)}
    return {
        "axis_names": Items(tuple(known)),
        "shape": Dict(Entries(dict[Hashable, Value](known.items()))),
        "_lengths": Items(tuple(known.values())),
    }


def _enter(mesh: Value, call: Arguments) -> Value:
    # Which of two is in force depends on more than is followed.
    call.call.host.enter(Ambient(UNKNOWN if call.call.context(Ambient) else mesh))
    return mesh


MESH = LibraryClass(
    "Mesh",
    "devices axis_names * **",
    lambda made: _mesh_attributes(made, as_array(made.get("devices")).dims),
    {"__enter__": Method("", _enter, computes=False)},
)


def _make_mesh(call: Arguments) -> Value:
    origin = call.call.origin._replace(what="the mesh")
    return Object(MESH, origin, _mesh_attributes(call, as_shape(call.get("sizes"))))


def axes_of(mesh: Value) -> Axes | None:
    if not isinstance(mesh, Object) or mesh.cls is not MESH:
        return None
    names, lengths = names_in(mesh.slots.get("axis_names", UNKNOWN)), mesh.slots.get("_lengths")
    pairs = zip(names or (), values.fixed_items(lengths) or (), strict=False)
    return {name: dims.size(length) for name, length in pairs} if names else None


def ambient(call: Call) -> Value:
    found = call.context(Ambient)
    return found.mesh if found else UNKNOWN


def check(call: Call, partition: Partition, mesh: Value) -> bool:
    names, axes = partition.names, axes_of(mesh)
    if twice := [name for index, name in enumerate(names) if name in names[:index]]:
        problem = f"{partition} uses the axis {twice[0]!r} twice"
        refuse(call, problem, "Split at most one axis of the array over each axis of the mesh")
        return False
    if axes and isinstance(mesh, Object) and (missing := [e for e in names if e not in axes]):
        problem = f"{partition} names {missing[0]!r}, and the mesh has the axes {tuple(axes)}"
        origin = mesh.origin._replace(what="the mesh")
        refuse(call, problem, "Use one of the mesh's axis names, or None", origin)
        return False
    return True


def _named(made: Arguments) -> dict[str, Value]:
    mesh, partition = made.get("mesh"), made.get("spec")
    is_right = isinstance(partition, Partition) and check(made.call, partition, mesh)
    return {"mesh": mesh, "spec": partition if is_right else UNKNOWN}


NAMED = LibraryClass("NamedSharding", "mesh spec **", _named)


def shards(partition: Partition, mesh: Value) -> Iterator[Size | None]:
    """The number of pieces of each axis that the partition speaks of."""
    axes = axes_of(mesh) or {}
    for entry in partition.entries:
        yield None if entry is None else sizes.product_of(axes.get(name) for name in entry)


def fits(call: Call, partition: Partition, mesh: Value, array: Array, *, is_even: bool) -> bool:
    shape, spare = array.dims, partition.entries[len(array.dims) :]
    if dims.rank(shape) is not None and any(spare):
        problem = f"{partition} has {len(partition.entries)} entries for an array {show(shape)}"
        refuse(call, problem, "Give at most one entry for each axis of the array")
        return False
    for dim, pieces in zip(dims.ends(shape)[0], shards(partition, mesh), strict=False):
        length, count = sizes.number_of(dim), sizes.number_of(pieces)
        if is_even and length and count and length % count and isinstance(mesh, Object):
            problem = f"{partition} cannot split the {length} of {show(shape)} into {count} shards"
            fix = "Pad the axis to a multiple of the mesh's, or leave it whole with None"
            refuse(call, problem, fix, mesh.origin._replace(what="the mesh"))
            return False
    return True


def place(call: Call, shardings: Value, tree: Value, *, may_be_uneven: bool = False) -> None:
    def leaf(sharding: Value, array: Value) -> Value:
        partition, mesh = sharding, ambient(call)
        if isinstance(sharding, Object) and sharding.cls is NAMED:
            partition, mesh = sharding.slots["spec"], sharding.slots["mesh"]
        is_right = isinstance(partition, Partition) and check(call, partition, mesh)
        if is_right and isinstance(partition, Partition) and isinstance(array, Array):
            fits(call, partition, mesh, array, is_even=not may_be_uneven)
        return array

    if shardings != PYTHON_NONE:
        pytrees.mapped_with_prefix(leaf, shardings, tree)


def place_arguments(call: Call, shardings: Value) -> None:
    given: Sequence[Value] = call.arguments
    place(call, values.items_of(shardings) or shardings, Items(tuple(given)))


def _device_mesh(call: Arguments) -> Value:
    return Array(call.shape("mesh_shape"), library=values.Library.NUMPY)


_SHARDING = ("jax.sharding",)

ROWS = (
    *rows_of(_SHARDING, MESH),
    *rows_of((*_SHARDING, "jax"), NAMED),
    *forwarding(
        Row("PartitionSpec", "*", _partition, _SHARDING),
        Row("P", "*", _partition, ("jax",)),
        Row("make_mesh", "sizes|axis_sizes|axis_shapes axis_names * **", _make_mesh, ("jax",)),
        Row("set_mesh", "mesh", lambda call: _enter(call.get("mesh"), call), (*_SHARDING, "jax")),
        Row(
            "create_device_mesh", "mesh_shape * **", _device_mesh, ("jax.experimental.mesh_utils",)
        ),
    ),
)
