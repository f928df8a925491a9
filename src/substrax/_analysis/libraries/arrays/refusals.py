"""What NumPy and jax refuse as a shape, a dtype or an axis."""

from substrax._analysis.domain import dims, sizes, values
from substrax._analysis.domain.hazards import Misuse
from substrax._analysis.domain.values import Array, Library, Value
from substrax._analysis.libraries.arrays import dtype_names
from substrax._analysis.libraries.refusing import (
    Check,
    Given,
    Refusals,
    named,
    refusal,
    sequence_kind,
    taking,
)
from substrax._analysis.libraries.rows import METHOD

_BOTH = "numpy jax.numpy"
_UNPACK = "Unpack it, as in (*x.shape, 2), or join the tuples with +"


def _is_a_float(value: Value) -> bool:
    return value == values.FLOAT or isinstance(getattr(value, "value", None), float)


def _wrong_entry(given: Given, shape: Value) -> Misuse | None:
    series = values.items_of(shape)
    for entry in series.items if series else ():
        if kind := "a tuple" if type(entry) is values.Items else sequence_kind(entry):
            return refusal(f"The shape that {given.name} is given holds {kind}", _UNPACK)
        if entry == values.PYTHON_NONE:
            return refusal(f"The shape that {given.name} is given holds None", "Give each size")
    if any(map(_is_a_float, series.items if series else (shape,))):
        problem = f"The shape that {given.name} is given holds a float"
        return refusal(problem, "Divide with //, or convert it with int")
    return None


def _shape_at(place: int | None) -> Check:
    return lambda given: _wrong_entry(given, given.get("shape", place))


def _reshape(given: Given) -> Misuse | None:
    """Another library's method of this name may take an order after the shape."""
    rest, array = given.call.arguments[1:], given.get("a", 0)
    if len(rest) == 1:
        return _wrong_entry(given, rest[0])
    is_ours = isinstance(array, Array) and (array.library is not Library.EITHER or array.trace)
    is_sizes = all(values.text_of(each) is None for each in rest)
    return _wrong_entry(given, values.Items(tuple(rest))) if is_ours or is_sizes else None


def _dtype(given: Given) -> Misuse | None:
    if sizes.number_of(given.get("dtype", 1)) is None:
        return None
    problem = f"{given.name} takes its second argument as the dtype, and gets an integer"
    return refusal(problem, f"Give the shape as one tuple, as in {given.function}((2, 3))")


def _axis(given: Given) -> Misuse | None:
    axis = given.get("axis", 1)
    if (
        not isinstance(axis, Array)
        or len(dims.ends(axis.dims)[0]) == 0
        or axis.dims == (sizes.ONE,)
    ):
        return None
    problem = f"{given.name} takes its second argument as the axis, and gets an array"
    return refusal(problem, f"Give the arrays in one list, as in {given.function}([a, b])")


def _keywords_of_torch(given: Given) -> Misuse | None:
    array = given.get("a", 0)
    if not isinstance(array, Array) or array.library not in (Library.JAX, Library.NUMPY):
        return None
    for keyword, meant in (("dim", "axis"), ("keepdim", "keepdims")):
        if keyword in given.call.keywords:
            return refusal(f'{given.name} has no parameter "{keyword}"', f"Write {meant}=")
    return None


_REDUCTIONS = "sum mean prod max min std var any all argmax argmin cumsum squeeze"

REFUSALS: Refusals = (
    (named("numpy", "zeros ones empty full"), _shape_at(0)),
    (named("numpy", "reshape broadcast_to"), _shape_at(1)),
    (taking("jax.numpy jax.random jax.lax jax.nn.initializers", "shape"), _shape_at(None)),
    (named(METHOD, "reshape"), _reshape),
    (named(_BOTH, "zeros ones empty"), _dtype),
    (named(_BOTH, "concatenate stack"), _axis),
    (named(f"{METHOD} numpy", _REDUCTIONS), _keywords_of_torch),
    *dtype_names.REFUSALS,
)
