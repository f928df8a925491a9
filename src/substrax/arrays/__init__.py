"""Arrays as fields, with a checked shape and dtype."""

from substrax.arrays._annotations import JaxArray, NDArray, NDArraySchema, Shape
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
