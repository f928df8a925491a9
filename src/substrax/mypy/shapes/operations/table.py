"""Finds the row for a qualified name, or for an attribute of an array."""

from collections.abc import Callable

from substrax.mypy.shapes import dims, sizes, values
from substrax.mypy.shapes.clash import Unsure
from substrax.mypy.shapes.operations import (
    constructors,
    control,
    elementwise,
    indexing,
    joining,
    layers,
    losses,
    products,
    python,
    rearranging,
    reductions,
    transforms,
    windows,
)
from substrax.mypy.shapes.operations.arguments import METHOD, Arguments, Row
from substrax.mypy.shapes.values import INT, Array, Call, Dtype, Items, Library, Operation, Value

FAMILIES: dict[str, tuple[Row, ...]] = {
    "Constructors": constructors.ROWS,
    "Elementwise": elementwise.ROWS,
    "Products": products.ROWS,
    "Reductions": reductions.ROWS,
    "Rearranging": rearranging.ROWS,
    "Joining and splitting": joining.ROWS,
    "Indexing": indexing.ROWS,
    "Layers": layers.ROWS + windows.ROWS,
    "Losses": losses.ROWS,
    "Transforms": transforms.ROWS + control.ROWS,
    "Python": python.ROWS + transforms.PYTHON_ROWS,
}
_ROWS = {
    f"{home}.{name}": row
    for rows in FAMILIES.values()
    for row in rows
    for home in row.homes
    for name in row.names.split()
}
# Dask and Zarr keep NumPy's dtypes. A method follows the array that it is called on.
_RULES_OF = dict.fromkeys(("numpy", "dask", "zarr"), Library.NUMPY) | {METHOD: Library.PYTHON}

CONSTANTS: dict[str, Value] = {
    **{f"{home}.newaxis": values.NONE for home in ("numpy", "jax.numpy")},
    **{
        f"{home}.{name}": values.FLOAT
        for home in ("numpy", "jax.numpy", "math")
        for name in ("pi", "e", "inf", "nan")
    },
}


def knows(name: str) -> bool:
    return name in _ROWS


def apply(name: str, call: Call, shown: str | None = None) -> Value:
    """The result of calling the operation of that qualified name. Raises `Clash`."""
    row, library = _ROWS[name], _RULES_OF.get(name.partition(".")[0], Library.JAX)
    try:
        return row.rule(Arguments(shown or name.rpartition(".")[2], row.parameters, call, library))
    except Unsure:
        if row in python.ROWS:  # These hand on what a list holds.
            values.forget(Items(call.everything))
        return None


def method(array: Array, name: str) -> Value:
    if not knows(f"{METHOD}.{name}"):
        return None
    return Operation(lambda call: apply(f"{METHOD}.{name}", call.after(array)))


def _transposed(array: Array) -> Value:
    shape = dims.exposed(array.dims, 0, 2)
    return array.shaped((*shape[:-2], *shape[:-3:-1]))


def _resized(array: Array) -> Value:
    array.dims = dims.UNKNOWN  # NumPy changes it in place.
    return None


def _rank(array: Array) -> Value:
    rank = dims.rank(array.dims)
    return INT if rank is None else sizes.exactly(rank)


def shape_of(array: Array) -> Items:
    return Items(tuple(dim or INT for dim in array.dims), each=INT, is_shape=True)


ATTRIBUTES: dict[str, Callable[[Array], Value]] = {
    "shape": shape_of,
    "ndim": _rank,
    "size": lambda array: sizes.product_of(array.dims) or INT,
    "dtype": lambda array: Dtype(array.dtype),
    "T": lambda array: array.shaped(array.dims[::-1]),
    "mT": _transposed,
    "at": indexing.At,
    "resize": _resized,
    # An `nnx.Param` stands for its value.
    "value": lambda array: array,
    "get_value": lambda array: Operation(lambda _: array),
    "compute": lambda array: Operation(lambda _: array),
}


def attribute(array: Array, name: str) -> Value:
    return ATTRIBUTES[name](array) if name in ATTRIBUTES else method(array, name)
