"""Dtypes and partitions as JSON. NumPy and jax are loaded only by a record that has one."""

from functools import cache
from importlib import import_module
from typing import Any

from substrax._extras import library
from substrax._spec import dtypes
from substrax._spec.names import closest
from substrax.records._errors import Refused, refuse
from substrax.records._json import checked_text, each_item
from substrax.typing import JsonValue

# What a long double is depends on the machine, so its name would not say what it is.
DTYPE_NAMES = ("bool", *(name for name in dtypes.NUMBERS if "longdouble" not in name))
_NICKNAMES = {
    **{f"{start}{bits}": f"float{bits}" for start in ("f", "fp") for bits in (16, 32, 64)},
    **{"bf16": "bfloat16", "half": "float16", "float": "float32", "double": "float64"},
    "int": "int32",
}
_ARRAYS: Any = (list, tuple)
_PARTITION = 'a list with an axis name, a list of names or null for each axis, as in ["data", null]'


@cache
def _dtypes() -> dict[str, Any]:
    numpy, more = import_module("numpy"), import_module("ml_dtypes")
    classes = {
        name: numpy.sctypeDict.get(name) or getattr(more, name, None) for name in DTYPE_NAMES
    }
    return {name: numpy.dtype(cls) for name, cls in classes.items() if cls is not None}


def read_dtype(name: object) -> object:
    if not isinstance(name, str):
        raise refuse("dtype_type", name, 'Input should be the name of a dtype, such as "float32"')
    if name not in _dtypes():
        raise _unknown_dtype(name)
    return _dtypes()[name]


def _unknown_dtype(name: str) -> Refused:
    word = name.lower().rpartition(".")[2]
    close = _NICKNAMES.get(word) or closest(word, _dtypes())
    hint = f'; did you mean "{close}"?' if close else ', such as "float32" or "bfloat16"'
    return refuse("dtype_name", name, f"Input should be the name of a dtype{hint}")


def write_dtype(value: Any) -> JsonValue:
    numpy, known = import_module("numpy"), _dtypes()
    # NumPy would also take None, and an array for its dtype, neither of which reads back equal.
    if not isinstance(value, (str, type, numpy.dtype)):
        message = f"Input should be a dtype, not {type(value).__name__}"
        raise refuse("dtype_type", value, message)
    given: Any = value
    try:
        dtype = numpy.dtype(given)
    except (TypeError, ValueError, SyntaxError):
        raise _unknown_dtype(str(getattr(given, "__name__", given))) from None
    if dtype.name not in known or known[dtype.name] != given:
        message = "Input should be a dtype of numbers or booleans, in this machine's byte order"
        raise refuse("dtype_name", given, message)
    return str(dtype.name)


def _axis_name(name: object) -> str:
    if not isinstance(name, str):
        message = f"Input should be the name of a mesh axis. A partition is stored as {_PARTITION}"
        raise refuse("partition_axis", name, message)
    return checked_text(name)


def _entry(entry: Any) -> JsonValue:
    if isinstance(entry, _ARRAYS):
        return each_item(_axis_name, entry)
    return None if entry is None else _axis_name(entry)


def _partition_class() -> Any:
    return library("jax.sharding", "A PartitionSpec field").PartitionSpec


def read_partition(data: Any) -> object:
    if not isinstance(data, _ARRAYS):
        raise refuse("partition_type", data, f"Input should be {_PARTITION}")
    entries = [
        tuple(each) or None if isinstance(each, list) else each for each in each_item(_entry, data)
    ]
    return _partition_class()(*entries)


def write_partition(value: Any) -> JsonValue:
    if not isinstance(value, _partition_class()):
        message = f"Input should be a PartitionSpec, not {type(value).__name__}"
        raise refuse("partition_type", value, message)
    if getattr(value, "unreduced", None) or getattr(value, "reduced", None):
        message = "Reduced and unreduced axes are not stored. Keep their names in another field"
        raise refuse("partition_axis", value, message)
    return each_item(_entry, value)
