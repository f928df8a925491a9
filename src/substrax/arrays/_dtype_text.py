"""A dtype as a document spells it."""

import re
from typing import Any

import numpy as np

from substrax._spec import dtypes
from substrax._spec.array_field import ArrayError
from substrax.arrays._dtypes import STRING_DTYPE, Dtype, name_of, numpy_dtype

_STRINGS = "StringDType()"
_NAMES = frozenset({*dtypes.NUMBERS, "bool", "object", "str", "float128", "complex256"})
_CODED = re.compile(
    r"[<>|][biufcSUV][0-9]{1,9}|(?:[<>][mM]8|datetime64|timedelta64)(?:\[[0-9]{0,9}[A-Za-z]{1,2}\])?"
)
_MOST_LEVELS = 8


def write(dtype: Dtype) -> Any:
    if dtype.subdtype is not None:
        return {"base": write(dtype.base), "shape": list(dtype.shape)}
    if dtype.names is not None and not dtype.hasobject:
        fields: Any = dtype.fields
        return {
            "names": list(dtype.names),
            "formats": [write(fields[name][0]) for name in dtype.names],
            "offsets": [fields[name][1] for name in dtype.names],
            "itemsize": dtype.itemsize,
        }
    text = str(dtype)
    if not _is_known(text):
        message = f"The dtype {dtype} has no JSON form. Store its parts as arrays of their own"
        raise ArrayError("array_dtype", message)
    return text


def _is_known(text: object) -> bool:
    if not isinstance(text, str):
        return False
    return text == _STRINGS or text in _NAMES or _CODED.fullmatch(text) is not None


def read(written: Any) -> Dtype:
    try:
        dtype = _read(written, 0)
        if dtype.subdtype is None and name_of(dtype) in dtypes.ALL:
            return dtype
    except ArrayError:
        raise
    except (ValueError, TypeError, OverflowError, KeyError):
        pass
    raise ArrayError("array_document", f'The "dtype" {str(written)[:80]!r} is not one of format 1')


def _named(name: str) -> Dtype:
    dtype: Dtype | None = STRING_DTYPE and STRING_DTYPE() if name == _STRINGS else numpy_dtype(name)
    if dtype is None:
        package = "numpy" if name == _STRINGS else "ml-dtypes"
        message = f"The dtype {name} is newer than your {package}. Run `pip install -U {package}`"
        raise ArrayError("array_dtype", message)
    return dtype


def _read(written: Any, level: int) -> Dtype:
    if _is_known(written):
        dtype = _named(written)
        if level == 0 or not dtype.hasobject:
            return dtype
    return _read_structure(written, level)


def _read_structure(written: Any, level: int) -> Dtype:
    if not hasattr(written, "keys") or level > _MOST_LEVELS:
        raise ValueError
    if "base" in written:
        return np.dtype((_read(written["base"], level + 1), tuple(written["shape"])))
    layout: Any = {key: written[key] for key in ("names", "offsets", "itemsize")}
    layout["formats"] = [_read(each, level + 1) for each in written["formats"]]
    structured: Dtype = np.dtype(layout)
    return structured
