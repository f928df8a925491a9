from typing import Any, ClassVar, Literal, TypeAlias

import numpy as np
from jax import Array

class _Checker:
    MYPY: Literal[False]  # mypy takes any condition of this name to be true.

class _ScalarMeta(type):
    def __call__(cls, x: Any, /) -> Array: ...

class _Scalar(metaclass=_ScalarMeta):
    dtype: ClassVar[np.dtype[Any]]
    __numpy_dtype__: ClassVar[np.dtype[Any]]

# These are classes at run time, and only a class can stand in `JaxArray[..., jnp.float32]`. mypy
# has the plugin for that, and would take a user's `dtype = jnp.float32` for a type alias.
if _Checker.MYPY:
    bfloat16: _ScalarType
    bool: _ScalarType
    bool_: _ScalarType
    cdouble: _ScalarType
    complex128: _ScalarType
    complex64: _ScalarType
    complex_: _ScalarType
    csingle: _ScalarType
    double: _ScalarType
    float16: _ScalarType
    float32: _ScalarType
    float4_e2m1fn: _ScalarType
    float64: _ScalarType
    float8_e3m4: _ScalarType
    float8_e4m3: _ScalarType
    float8_e4m3b11fnuz: _ScalarType
    float8_e4m3fn: _ScalarType
    float8_e4m3fnuz: _ScalarType
    float8_e5m2: _ScalarType
    float8_e5m2fnuz: _ScalarType
    float8_e8m0fnu: _ScalarType
    float_: _ScalarType
    int16: _ScalarType
    int2: _ScalarType
    int32: _ScalarType
    int4: _ScalarType
    int64: _ScalarType
    int8: _ScalarType
    int_: _ScalarType
    single: _ScalarType
    uint: _ScalarType
    uint16: _ScalarType
    uint2: _ScalarType
    uint32: _ScalarType
    uint4: _ScalarType
    uint64: _ScalarType
    uint8: _ScalarType
else:
    bfloat16: TypeAlias = _Scalar
    bool: TypeAlias = _Scalar
    bool_: TypeAlias = _Scalar
    cdouble: TypeAlias = _Scalar
    complex128: TypeAlias = _Scalar
    complex64: TypeAlias = _Scalar
    complex_: TypeAlias = _Scalar
    csingle: TypeAlias = _Scalar
    double: TypeAlias = _Scalar
    float16: TypeAlias = _Scalar
    float32: TypeAlias = _Scalar
    float4_e2m1fn: TypeAlias = _Scalar
    float64: TypeAlias = _Scalar
    float8_e3m4: TypeAlias = _Scalar
    float8_e4m3: TypeAlias = _Scalar
    float8_e4m3b11fnuz: TypeAlias = _Scalar
    float8_e4m3fn: TypeAlias = _Scalar
    float8_e4m3fnuz: TypeAlias = _Scalar
    float8_e5m2: TypeAlias = _Scalar
    float8_e5m2fnuz: TypeAlias = _Scalar
    float8_e8m0fnu: TypeAlias = _Scalar
    float_: TypeAlias = _Scalar
    int16: TypeAlias = _Scalar
    int2: TypeAlias = _Scalar
    int32: TypeAlias = _Scalar
    int4: TypeAlias = _Scalar
    int64: TypeAlias = _Scalar
    int8: TypeAlias = _Scalar
    int_: TypeAlias = _Scalar
    single: TypeAlias = _Scalar
    uint: TypeAlias = _Scalar
    uint16: TypeAlias = _Scalar
    uint2: TypeAlias = _Scalar
    uint32: TypeAlias = _Scalar
    uint4: TypeAlias = _Scalar
    uint64: TypeAlias = _Scalar
    uint8: TypeAlias = _Scalar
