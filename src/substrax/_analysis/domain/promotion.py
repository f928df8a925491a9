"""The dtypes that an operation can give. A set is wider than the truth wherever it is unsure."""

from collections.abc import Callable, Sequence
from functools import lru_cache

from substrax._analysis.domain.values import Array, Constant, Dtype, Library, Name, Value
from substrax._spec import dtypes
from substrax._spec.dtypes import ALL, GROUPS, Names

type Policy = Callable[[Names, Library], Names]

BOOL, INTEGER, FLOAT, COMPLEX = (GROUPS[name] for name in ("Bool", "Integer", "Float", "Complex"))
_KINDS = (BOOL, INTEGER, FLOAT, COMPLEX)
_LEVEL = {name: level for level, kind in enumerate(_KINDS) for name in kind}
NUMERIC = frozenset(_LEVEL)
DEFAULTS = {"bool": "bool", "int": "int64", "float": "float64", "complex": "complex128"}

_WIDTHS = (8, 16, 32, 64)
_CHAINS = (
    [f"int{bits}" for bits in _WIDTHS],
    [f"uint{bits}" for bits in _WIDTHS],
    ["float16", "float32", "float64"],
    ["bfloat16", "float32", "float64"],
    ["complex64", "complex128"],
)
_WITHOUT_X64 = {"int64": "int32", "uint64": "uint32", "float64": "float32"}
_WITHOUT_X64["complex128"] = "complex64"
# The narrowest float that NumPy takes to hold every value of a dtype.
_FLOAT_FOR = {"bool": "float16"} | {
    f"{sign}int{bits}": f"float{min(bits * 2, 64)}" for sign in ("", "u") for bits in _WIDTHS
}


def only(name: str) -> Names:
    return frozenset({name})


INT64, FLOAT64, COMPLEX128 = only("int64"), only("float64"), only("complex128")


def held_by(names: Names, library: Library) -> Names:
    """JAX narrows 64 bits to 32 unless its x64 flag is on, which the source does not tell."""
    if library in (Library.PYTHON, Library.NUMPY) or names.isdisjoint(_WITHOUT_X64):
        return names
    return names | {narrow for wide, narrow in _WITHOUT_X64.items() if wide in names}


def under_flag(names: Names, has_x64: bool | None) -> Names:
    """Of the two widths that `held_by` gives, the one that the flag chooses."""
    if has_x64 is None or len(names) == 1:
        return names
    if has_x64:
        return names - {narrow for wide, narrow in _WITHOUT_X64.items() if wide in names}
    return frozenset(_WITHOUT_X64.get(name, name) for name in names)


def is_firm_beside(given: Array, result: Names) -> bool:
    """Whether an operand keeps a result from being weakly typed."""
    if (
        given.library is Library.PYTHON
        or len(given.dtype) > 1
        or not given.dtype | result <= NUMERIC
    ):
        return False
    return all(_LEVEL[own] >= _LEVEL[name] for own in given.dtype for name in result)


def library_of(arrays: Sequence[Array]) -> Library:
    libraries = {Library.NUMPY, *(array.library for array in arrays)}
    return max(libraries, key=lambda library: library.value)


def class_names(value: Value | None) -> Names | None:
    """What a class such as `np.floating`, or its name, stands for."""
    if isinstance(value, Name):
        home, name = value.name.partition(".")[0], value.name.rpartition(".")[2]
        return dtypes.BY_CLASS.get(name) if home in dtypes.HOMES else None
    if isinstance(value, Constant) and isinstance(value.value, str):
        return dtypes.BY_CLASS.get(value.value)
    return value.names if isinstance(value, Dtype) else None


def requested(value: Value, library: Library) -> Names:
    """The dtype that a `dtype=` argument asks for."""
    written = value.name if isinstance(value, Name) else getattr(value, "value", "")
    name = str(written).removeprefix("builtins.")
    default = DEFAULTS.get(name) or _CODES.get(name.lstrip("<=|"))
    return held_by(only(default) if default else class_names(value) or ALL, library)


_CODES = {
    f"{letter}{bits // 8}": f"{kind}{bits}"
    for letter, kind in (("i", "int"), ("u", "uint"), ("f", "float"))
    for bits in _WIDTHS
    if f"{kind}{bits}" in ALL
}


def promoted(arrays: Sequence[Array], library: Library) -> Names:
    """The common dtype of an operation's arguments."""
    ordered = sorted(arrays, key=lambda array: array.library is Library.PYTHON)
    result = ordered[0].dtype
    for array in ordered[1:]:
        result = _promoted(result, array.dtype, array.library is Library.PYTHON, library)
    return held_by(result, library)


def promoted_either_way(arrays: Sequence[Array], library: Library) -> Names:
    """For an operation that may first make arrays of Python's numbers."""
    strong = [Array(each.dims, each.dtype) for each in arrays]
    return promoted(strong, library) | promoted(arrays, library)


@lru_cache(maxsize=4096)
def _promoted(a: Names, b: Names, b_is_python: bool, library: Library) -> Names:
    if library is Library.EITHER:
        return _promoted(a, b, b_is_python, Library.NUMPY) | _promoted(
            a, b, b_is_python, Library.JAX
        )
    if library is Library.JAX:
        a, b = a & NUMERIC, b & NUMERIC
    if not (a and b and a | b <= NUMERIC):
        return ALL
    pairs = [(x, y) for x in a for y in b]
    found = [_with_scalar(x, y) if b_is_python else _pair(x, y, library) for x, y in pairs]
    if library is Library.JAX and not b_is_python:
        # An array of a default width may be weakly typed, and then gives way as a scalar does.
        found += [_with_scalar(x, y) for x, y in pairs if len(b) > 1]
        found += [_with_scalar(y, x) for x, y in pairs if len(a) > 1]
    return frozenset[str]().union(*found)


def _with_scalar(name: str, scalar: str) -> Names:
    if _LEVEL[scalar] <= _LEVEL[name]:
        return only(name)
    return COMPLEX if scalar in COMPLEX else only("float64" if scalar in FLOAT else "int64")


def _pair(x: str, y: str, library: Library) -> Names:
    low, high = sorted((x, y), key=_LEVEL.__getitem__)
    if low in (high, "bool"):
        return only(high)
    if low in INTEGER and high in FLOAT:
        if library is Library.JAX:
            return only(high)
        return _pair(_FLOAT_FOR[low], high, library) if low in _FLOAT_FOR else FLOAT
    for chain in _CHAINS:
        if low in chain and high in chain:
            return only(max(low, high, key=chain.index))
    if high in INTEGER:
        return INTEGER | {"float64"} if "uint64" in (low, high) else INTEGER
    return _KINDS[_LEVEL[high]]


def _policy(rule: Callable[[str, Library], Names]) -> Policy:
    @lru_cache(maxsize=256)
    def apply(names: Names, library: Library) -> Names:
        if library is Library.EITHER:
            return apply(names, Library.NUMPY) | apply(names, Library.JAX)
        names = names & NUMERIC if library is Library.JAX else names
        if not names or not names <= NUMERIC:
            return ALL
        return held_by(frozenset[str]().union(*(rule(name, library) for name in names)), library)

    return apply


def _inexact(name: str, library: Library) -> Names:
    if _LEVEL[name] > 1:
        return only(name)
    return only(_FLOAT_FOR.get(name, "float64") if library is Library.NUMPY else "float64")


def _summed(name: str, _: Library) -> Names:
    return only(name if _LEVEL[name] > 1 else "uint64" if name.startswith("u") else "int64")


def _real(name: str, _: Library) -> Names:
    return FLOAT if name in COMPLEX else only(name)


def boolean(_: Names, __: Library) -> Names:
    return BOOL


def index(_: Names, library: Library) -> Names:
    return held_by(only("int64"), library)


kept = held_by
inexact = _policy(_inexact)
summed = _policy(_summed)
real = _policy(_real)
divided = _policy(lambda name, _: only(name if _LEVEL[name] > 1 else "float64"))
spread = _policy(lambda name, library: _real(name, library) if _LEVEL[name] > 1 else FLOAT)
counted = _policy(lambda name, _: INTEGER | BOOL if name == "bool" else only(name))
floats_kept = _policy(
    lambda name, _: only(name) if name in FLOAT else FLOAT | COMPLEX if name in COMPLEX else NUMERIC
)
floated = _policy(lambda name, _: only(name) if name in FLOAT else FLOAT | COMPLEX)
