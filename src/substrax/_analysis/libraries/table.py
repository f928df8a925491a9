"""Finds the row for a qualified name, or for an attribute of an array."""

from collections.abc import Callable
from dataclasses import replace

from substrax._analysis.domain import dims, identities, provenance, sizes, values
from substrax._analysis.domain.calls import Call, Operation
from substrax._analysis.domain.escaping import escape
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.values import INT, UNKNOWN, Array, Dtype, Items, Library, Value
from substrax._analysis.libraries import chex, configs, donation, optax, optimizers
from substrax._analysis.libraries.arrays import (
    assorted,
    constructors,
    convolutions,
    elementwise,
    indexing,
    inspecting,
    joining,
    lax,
    linalg,
    products,
    rearranging,
    reductions,
    sampling,
    signals,
    special,
)
from substrax._analysis.libraries.classes import LibraryClass, with_base
from substrax._analysis.libraries.einops import operations as einops
from substrax._analysis.libraries.equinox import filters
from substrax._analysis.libraries.equinox import nn as equinox_layers
from substrax._analysis.libraries.flax import (
    linen_layers,
    linen_lifting,
    linen_module,
    nnx_graphs,
    nnx_layers,
    nnx_state,
    nnx_transforms,
    pooling,
    train_state,
)
from substrax._analysis.libraries.jax import (
    broadcasts,
    collectives,
    concreteness,
    control,
    derivatives,
    initializers,
    keys,
    linearizing,
    mapping,
    sharding,
    transforms,
    trees,
)
from substrax._analysis.libraries.python import builtins, functions, iteration, records
from substrax._analysis.libraries.rows import (
    METHOD,
    Arguments,
    Row,
    computed,
    may_be_the_same,
    operands,
    words,
)

FAMILIES: dict[str, tuple[Row, ...]] = {
    "Constructors": constructors.ROWS,
    "Elementwise": elementwise.ROWS,
    "Products": products.ROWS,
    "Reductions": reductions.ROWS,
    "Rearranging": rearranging.ROWS,
    "Joining and splitting": joining.ROWS,
    "Indexing": indexing.ROWS,
    "Shapes and dtypes": inspecting.ROWS,
    "Searching, sets and polynomials": assorted.ROWS,
    "Linear algebra": linalg.ROWS,
    "Signals and images": signals.ROWS,
    "Special functions and densities": special.ROWS,
    "Sampling": sampling.ROWS,
    "Structure in lax": lax.ROWS + convolutions.ROWS,
    "einops": einops.ROWS,
    "Flax NNX": with_base(nnx_state.MODULE, nnx_layers.ROWS) + pooling.ROWS,
    "State in Flax NNX": nnx_state.ROWS + nnx_graphs.ROWS + nnx_transforms.ROWS,
    "Flax Linen": linen_module.ROWS + linen_layers.ROWS + linen_lifting.ROWS + train_state.ROWS,
    "Equinox layers": with_base(filters.MODULE, equinox_layers.ROWS),
    "Equinox": filters.ROWS,
    "chex": chex.ROWS,
    "Losses": optax.ROWS,
    "Optimizers": optimizers.ROWS,
    "Transforms": transforms.ROWS
    + derivatives.ROWS
    + linearizing.ROWS
    + mapping.ROWS
    + control.ROWS,
    "Pytrees": trees.ROWS,
    "Keys and initializers": keys.ROWS + initializers.ROWS,
    "Sharding": sharding.ROWS + collectives.ROWS,
    "Configs": configs.ROWS,
    "Python": builtins.ROWS + iteration.ROWS + functions.ROWS + records.ROWS,
}
ROWS = {
    f"{home}.{name}": row
    for rows in FAMILIES.values()
    for row in rows
    for home in row.homes
    for name in row.names.split()
}
PACKAGES = frozenset(name.partition(".")[0] for name in ROWS) - {METHOD}
# Dask and Zarr keep NumPy's dtypes. A method follows the array that it is called on.
_RULES_OF = dict.fromkeys(("numpy", "dask", "zarr"), Library.NUMPY) | {METHOD: Library.PYTHON}
_BROADCASTING = frozenset(elementwise.ROWS + optax.ROWS + special.ROWS)
_REDUCING = frozenset(
    e for e in reductions.ROWS if {"mean", "sum", "norm", "nanmean"} & {*e.names.split()}
)
_READING_NO_ELEMENT = frozenset(e for e in inspecting.ROWS if METHOD not in e.homes)
_REARRANGING = frozenset(rearranging.ROWS)
_SAMPLERS = frozenset(sampling.ROWS)
# Their derivative is zero, so `grad` does not trace their results.
_FLAT = words(
    "floor ceil round around rint trunc sign floor_divide heaviside one_hot zeros_like ones_like "
    "full_like empty_like"
)
# They return their argument if it needs no change.
_LAZY = words(
    "asarray astype view convert_element_type reshape broadcast_to transpose moveaxis squeeze "
    "concatenate"
)

CONSTANTS: dict[str, Value] = {
    **{f"{home}.newaxis": values.PYTHON_NONE for home in ("numpy", "jax.numpy")},
    **{
        f"{home}.{name}": values.FLOAT
        for home in ("numpy", "jax.numpy", "math")
        for name in ("pi", "e", "inf", "nan")
    },
    **dict.fromkeys(("math.tau", "cmath.pi", "numpy.euler_gamma"), values.FLOAT),
}


def library_class(name: str) -> LibraryClass | None:
    rule = ROWS[name].rule if name in ROWS else None
    return rule if isinstance(rule, LibraryClass) else None


def apply(name: str, call: Call, shown: str | None = None) -> Value:
    """The result of calling the operation of that qualified name. Raises `Mismatch`."""
    row, library = ROWS[name], _RULES_OF.get(name.partition(".")[0], Library.JAX)
    if values.REAL in call.arguments[:1] and row in _REARRANGING:
        return UNKNOWN  # What is annotated as a float and then rearranged is an array.
    if call.host.traces:
        concreteness.check_result_size(name, call)
    try:
        given = Arguments(shown or name.rpartition(".")[2], row.parameters, call, library)
        given.qualified = name
        _observe(given, row)
        result = given.run(row.rule)
    except Unsure:
        result = UNKNOWN
        if not row.computes:
            escape(call.host.state, call.everything)
    if not row.computes:
        return result
    result = computed(result, call, may_be_given=_may_hand_back(name, call, result))
    if isinstance(result, Array) and result.identity:
        result.identity.operation = name
    broadcasts.follow(call, result, broadcasts=row in _BROADCASTING, sums=row in _REDUCING)
    return _without_gradient(result) if name.rpartition(".")[2] in _FLAT else result


def _may_hand_back(name: str, call: Call, result: Value) -> bool:
    is_lazy = bool(call.host.traces) and name.rpartition(".")[2] in _LAZY
    given = next(operands(call.everything), None) if is_lazy else None
    return given is not None and may_be_the_same(given, result)


def _observe(given: Arguments, row: Row) -> None:
    """What a call needs of its arguments, other than shapes and dtypes."""
    call, is_of_jax = given.call, given.qualified.startswith(("jax.", METHOD))
    if call.host.traces and is_of_jax:
        concreteness.check_row(given)
    if row.computes and not given.function.endswith("_like") and row not in _READING_NO_ELEMENT:
        donation.read(call, call.everything)
    if row in _SAMPLERS:
        keys.draw(given)


def _without_gradient(result: Value) -> Value:
    is_under_grad = isinstance(result, Array) and result.trace and not result.trace.is_abstract
    return replace(result, trace=None) if isinstance(result, Array) and is_under_grad else result


def _transposed(array: Array, call: Call) -> Value:
    shape = dims.exposed(array.dims, 0, 2)
    return computed(array.shaped((*shape[:-2], *shape[:-3:-1])), call)


def _reversed(array: Array, call: Call) -> Value:
    result = array.shaped(dims.unnamed(array.dims[::-1]))
    return computed(result, call, may_be_given=may_be_the_same(array, result))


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
    if f"{METHOD}.{name}" not in ROWS:
        return None
    return Operation(lambda call: apply(f"{METHOD}.{name}", call.after(array)), (array,))
