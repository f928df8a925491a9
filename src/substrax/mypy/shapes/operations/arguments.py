"""A row of the table of operations, and a call's arguments under the names that the row gives."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from substrax._spec import dtypes
from substrax._spec.dtypes import Names
from substrax.mypy.shapes import dims, promotion, sizes, values
from substrax.mypy.shapes.clash import Unsure, wrong_dtype
from substrax.mypy.shapes.dims import GAP, Dims
from substrax.mypy.shapes.sizes import Size
from substrax.mypy.shapes.values import NONE, Array, Call, Constant, Items, Library, Scalar, Value

METHOD = "array"
FUNCTIONS = ("numpy", "jax.numpy")
BOTH = (*FUNCTIONS, METHOD)
LINALG = ("numpy.linalg", "jax.numpy.linalg")

# No operation changes its result for these.
_INERT = frozenset(
    {"precision", "device", "out_sharding", "order", "copy", "casting", "subok", "like", "rngs"}
)


class Row(NamedTuple):
    names: str
    parameters: str
    """In order. "a|b" has two names, "*" takes the rest, and "**" says that others are inert."""
    rule: Callable[["Arguments"], Value]
    homes: tuple[str, ...] = FUNCTIONS


@cache
def _parsed(parameters: str) -> tuple[list[str], dict[str, str]]:
    """The names in order, and the name that each keyword stands for."""
    spellings = [each.split("|") for each in parameters.split()]
    positional = [each[0] for each in spellings if each != ["**"]]
    return positional, {name: each[0] for each in spellings for name in each}


class Arguments:
    """Raises `Unsure` for an argument that the row does not know, as it may change anything."""

    def __init__(self, name: str, parameters: str, call: Call, library: Library) -> None:
        self.name, self.call, self.library = f'"{name}"', call, library
        self.rest: list[Value] = []
        self._given: dict[str, Value] = {}
        self._open = "**" in call.keywords or any(each is GAP for each in call.arguments)
        positional, names = _parsed(parameters)
        self._take_positional(positional)
        for keyword, value in call.keywords.items():
            if keyword in names:
                self._given[names[keyword]] = value
            elif keyword not in _INERT and keyword != "**" and "**" not in names:
                raise Unsure
        if self._given.get("out", NONE) != NONE:
            raise Unsure

    def _take_positional(self, names: list[str]) -> None:
        for index, value in enumerate(self.call.arguments):
            if index >= len(names) or names[index] == "*" or value is GAP:
                self.rest = self.call.arguments[index:]
                if "*" not in names[index : index + 1] and value is not GAP:
                    raise Unsure
                return
            self._given[names[index]] = value

    def get(self, name: str, default: Value = NONE) -> Value:
        return self._given.get(name, None if self._open else default)

    def has(self, name: str) -> bool:
        """Whether it may be something other than `None`."""
        return self.get(name) != NONE

    def array(self, name: str) -> Array:
        array = as_array(self.get(name))
        library = self.library_for(array)
        return Array(array.dims, promotion.held_by(array.dtype, library), library)

    def library_for(self, *arrays: Array) -> Library:
        """A NumPy function may hand a JAX array on to its own method, or convert it."""
        given = promotion.library_of(arrays)
        if self.library is Library.NUMPY and given is not Library.NUMPY:
            return Library.EITHER
        return given if self.library is Library.PYTHON else self.library

    def arrays(self, name: str) -> list[Array]:
        items = values.fixed_items(self.get(name))
        if not items:
            raise Unsure
        return [as_array(item) for item in items]

    def size(self, name: str, default: Value = NONE) -> Size | None:
        return values.as_size(self.get(name, default))

    def number(self, name: str, default: int | None = None) -> int:
        return number(self.get(name, NONE if default is None else sizes.exactly(default)))

    def numbers(self, name: str) -> list[int]:
        value = self.get(name)
        items = values.fixed_items(value)
        return [number(each) for each in ((value,) if items is None else items)]

    def flag(self, name: str, *, default: bool = False) -> bool:
        truth = values.truth(self.get(name, Constant(default)))
        if truth is None:
            raise Unsure
        return truth

    def shape(self, name: str) -> Dims:
        return as_shape(self.get(name))

    def dtype(self, default: Names, library: Library | None = None) -> Names:
        library = library or self.library
        if self.has("dtype"):
            return promotion.requested(self.get("dtype"), library)
        return promotion.held_by(default, library)


def number(value: Value) -> int:
    found = sizes.number_of(value)
    if found is None:
        raise Unsure
    return found


def as_shape(value: Value) -> Dims:
    if isinstance(value, Items):
        return dims.chained(GAP if item is GAP else values.as_size(item) for item in value.items)
    if isinstance(value, Size) or value == values.INT:
        return (dims.size(value),)
    return dims.UNKNOWN


def as_array(value: Value) -> Array:
    """A value as an operation takes it."""
    if isinstance(value, Array):
        return value
    if isinstance(value, Items):
        return _from_items(value)
    kind = value.kind if isinstance(value, Scalar) else "int" if isinstance(value, Size) else ""
    kind = type(value.value).__name__ if isinstance(value, Constant) else kind
    names = frozenset(map(promotion.DEFAULTS.get, kind.split(" or ")))
    return Array() if None in names else Array((), frozenset(filter(None, names)), Library.PYTHON)


def _from_items(value: Items) -> Array:
    rows = [as_array(value.each if item is GAP else item) for item in value.items]
    length = dims.rank(value.items)
    if not rows:
        return Array((sizes.ZERO,), promotion.only("float64"), Library.NUMPY)
    inner = rows[0].dims
    for row in rows[1:]:
        inner = dims.joined(inner, row.dims)
    library = promotion.library_of(rows)
    dtype = promotion.promoted_either_way(rows, library)
    return Array(
        dims.chained([None if length is None else sizes.exactly(length), *inner]), dtype, library
    )


def broadcast_all(arrays: Sequence[Array], user: str) -> Dims:
    shape: Dims = ()
    for array in arrays:
        shape = dims.broadcast(shape, array.dims, user)
    return shape


def require_dtype(array: Array, allowed: Names, user: str, fix: str) -> None:
    if array.dtype.isdisjoint(allowed):
        needed, given = dtypes.describe(allowed), dtypes.describe(array.dtype)
        raise wrong_dtype(f"{user} needs dtype {needed}, and gets {given}", fix)


def require_one_element(value: Value, user: str, fix: str) -> None:
    if isinstance(value, Array) and any((sizes.number_of(dim) or 0) > 1 for dim in value.dims):
        problem = f"{user} needs one element, and gets shape {dims.show(value.dims)}"
        raise dims.wrong_rank(problem, fix, value.dims)
