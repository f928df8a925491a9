# To a type checker, an annotated array is a plain one.
import sys
from typing import Any, TypeAliasType

import jax
import numpy as np
from typing_extensions import TypeVar

from substrax.arrays._annotations import NDArraySchema
from substrax.arrays._backends.hdf5 import H5Proxy
from substrax.arrays._backends.video import VideoProxy
from substrax.arrays._groups import (
    Bool,
    Complex,
    Float,
    Inexact,
    Integer,
    Key,
    Number,
    SignedInteger,
    UnsignedInteger,
)
from substrax.arrays._interface import Interface

__all__ = [
    "Bool",
    "Complex",
    "Float",
    "H5Proxy",
    "Inexact",
    "Integer",
    "Interface",
    "JaxArray",
    "Key",
    "NDArray",
    "NDArraySchema",
    "Number",
    "Shape",
    "SignedInteger",
    "UnsignedInteger",
    "VideoProxy",
]

# pyright alone cannot evaluate this, and so takes the last declaration. It lets no `Literal` be
# called, but leaves the arguments of a class with `__class_getitem__` unread.
if sys.version_info[:2] >= (3, 12):  # noqa: UP036
    from typing import Literal as Shape
else:
    from substrax.arrays._annotations import Shape

_Shape = TypeVar("_Shape", default=Any)
_Dtype = TypeVar("_Dtype", default=Any)

JaxArray = TypeAliasType("JaxArray", jax.Array, type_params=(_Shape, _Dtype))
# `Any` lets every backend's array in, and `ndarray` still checks what is done with it.
NDArray = TypeAliasType("NDArray", np.ndarray[Any, Any] | Any, type_params=(_Shape, _Dtype))
