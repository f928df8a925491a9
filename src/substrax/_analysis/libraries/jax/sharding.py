"""Meshes, partitions, and whether they fit each other and an array."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace

from substrax._analysis.domain import dims, pytrees, sizes, values
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.dims import show
from substrax._analysis.domain.hazards import Misuse
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.places import Origin
from substrax._analysis.domain.plans import Stage, Trained
from substrax._analysis.domain.shardings import Sharding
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
from substrax._analysis.libraries import planning
from substrax._analysis.libraries.classes import LibraryClass, Method, rows_of
from substrax._analysis.libraries.jax import devices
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


def _is_explicit(made: Arguments) -> Value:
    """Whether all its axes are."""
    versions = made.call.host.versions
    if not made.has("axis_types"):
        if made.function != "make_mesh" or versions.below("jax", 0, 9):
            return values.FALSE
        return values.TRUE if versions.at_least("jax", 0, 9) else UNKNOWN
    given = values.fixed_items(made.get("axis_types")) or [made.get("axis_types")]
    kinds = {e.name.rpartition(".")[2] if isinstance(e, values.Name) else None for e in given}
    return UNKNOWN if None in kinds else Constant(kinds == {"Explicit"})


def _mesh_attributes(made: Arguments, shape: dims.Dims) -> dict[str, Value]:
    made.state.write(made.state.options, planning.HAS_MESH, values.TRUE)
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
        "size": sizes.product_of(lengths) or values.INT,
        "local_devices": devices.local_among(made, sizes.product_of(lengths)),
        "_lengths": Items(tuple(known.values())),
        "_is_explicit": _is_explicit(made),
    }


def _enter(mesh: Value, call: Arguments) -> Value:
    # Which of two is in force depends on more than is followed.
    before = call.call.context(Ambient)
    call.call.host.enter(Ambient(UNKNOWN if before and before.mesh is not mesh else mesh))
    return mesh


MESH = LibraryClass(
    "Mesh",
    "devices axis_names axis_types * **",
    lambda made: _mesh_attributes(made, as_array(made.get("devices")).dims),
    {"__enter__": Method("", _enter, computes=False)},
)


def _make_mesh(call: Arguments) -> Value:
    devices.require(call, as_shape(call.get("sizes")), may_leave_some=True)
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
    if dims.rank(shape) is not None and spare:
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


def is_explicit(mesh: Value) -> bool:
    return isinstance(mesh, Object) and mesh.slots.get("_is_explicit") == values.TRUE


def parts_of(call: Call, sharding: Value) -> tuple[Value, Value]:
    """The partition and the mesh."""
    if isinstance(sharding, Object) and sharding.cls is NAMED:
        return sharding.slots["spec"], sharding.slots["mesh"]
    return sharding, ambient(call)


def layout(call: Call, sharding: Value, array: Value, *, is_even: bool = True) -> Sharding | None:
    """That which a sharding gives an array, if it is known and fits."""
    partition, mesh = parts_of(call, sharding)
    if not isinstance(partition, Partition) or not check(call, partition, mesh):
        return None
    if not isinstance(array, Array) or not fits(call, partition, mesh, array, is_even=is_even):
        return None
    if None in partition.entries:
        return None
    entries = [each or () for each in partition.entries]
    while entries and not entries[-1]:
        entries.pop()
    axes = tuple((name, sizes.number_of(size)) for name, size in (axes_of(mesh) or {}).items())
    return Sharding(tuple(entries), axes, is_explicit(mesh))


def laid_out_as(leaf: Value, other: Value = UNKNOWN) -> Value:
    if isinstance(leaf, values.Stacked):
        return replace(leaf, each=pytrees.mapped(laid_out_as, leaf.each))
    if not isinstance(leaf, Array):
        return leaf
    moved = leaf.laid_out(other.sharding if isinstance(other, Array) else None)
    return moved if moved.identity else replace(moved, identity=values.Identity())


def placed(call: Call, shardings: Value, tree: Value, *, may_be_uneven: bool = False) -> Value:
    """The tree, with each array laid out as its sharding says."""

    def leaf(sharding: Value, array: Value) -> Value:
        if sharding == PYTHON_NONE:
            return array
        found = layout(call, sharding, array, is_even=not may_be_uneven)
        return array.laid_out(found) if isinstance(array, Array) else array

    if shardings == PYTHON_NONE:
        return tree
    if planning.is_launched(call) and planning.HAS_MESH in call.host.state.options.slots:
        call.host.record(Trained(Stage.SPREAD))
    return pytrees.mapped(laid_out_as, tree, pytrees.mapped_with_prefix(leaf, shardings, tree))


def placed_arguments(call: Call, shardings: Value) -> Call:
    given = placed(call, values.items_of(shardings) or shardings, Items(tuple(call.arguments)))
    return call.given(given.items, call.keywords) if isinstance(given, Items) else call


def check_constraint(call: Call, sharding: Value, array: Value) -> Value:
    """Over explicit axes a constraint moves nothing, and only asserts."""
    partition, mesh = parts_of(call, sharding)
    has = array.sharding if isinstance(array, Array) else None
    is_typed = has is not None and (has.is_explicit or not has.mesh) and is_explicit(mesh)
    if has and is_typed and isinstance(partition, Partition) and None not in partition.entries:
        is_other = any(has.entry(axis) != each for axis, each in enumerate(partition.entries))
        if is_other and call.host.versions.at_least("jax", 0, 9) and isinstance(mesh, Object):
            problem = f"Over Explicit axes {partition} only asserts, and the array has {has}"
            fix = "Move it with jax.sharding.reshard, or give the mesh axis_types of AxisType.Auto"
            refuse(call, problem, fix, mesh.origin._replace(what="the mesh"))
    return array


_SHARDING = ("jax.sharding",)

ROWS = (
    *rows_of(_SHARDING, MESH),
    *rows_of((*_SHARDING, "jax"), NAMED),
    *forwarding(
        Row("PartitionSpec", "*", _partition, _SHARDING),
        Row("P", "*", _partition, ("jax",)),
        Row(
            "make_mesh",
            "sizes|axis_sizes|axis_shapes axis_names axis_types * devices **",
            _make_mesh,
            ("jax",),
        ),
        Row("set_mesh", "mesh", lambda call: _enter(call.get("mesh"), call), (*_SHARDING, "jax")),
    ),
)
