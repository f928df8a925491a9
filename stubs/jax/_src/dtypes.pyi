from typing import Any

import numpy as np

# These come from ml_dtypes, which has no types. The limits are scalars of the dtype itself.
class _FloatInfo:
    def __init__(self, dtype: object) -> None: ...
    def __getattr__(self, name: str) -> Any: ...
    bits: int
    dtype: np.dtype[Any]

class _IntegerInfo:
    def __init__(self, int_type: object) -> None: ...
    bits: int
    dtype: np.dtype[Any]
    kind: str
    min: int
    max: int

finfo = _FloatInfo
iinfo = _IntegerInfo
