"""JAX's arrays, tracers and `ShapeDtypeStruct`s."""

from typing import Any

import numpy as np

from substrax._extras import library
from substrax._spec import dtypes
from substrax._spec.array_field import ArrayError
from substrax.arrays import _documents, _lists, _paths
from substrax.arrays._backends import is_instance
from substrax.arrays._dtypes import name_of
from substrax.arrays._interface import Interface

_KINDS = frozenset({*dtypes.NUMBERS, "bool"}) - {"longdouble", "clongdouble"}


def _jax() -> Any:
    return library("jax", "A JaxArray")


def _weak(array: Any) -> Any:
    """jax's functions make a weak array only of a Python scalar. Its primitive takes any."""
    convert = _jax().lax.convert_element_type_p.bind
    with _jax().ensure_compile_time_eval():
        return convert(array, new_dtype=array.dtype, weak_type=True, sharding=None)


class JaxInterface(Interface):
    @classmethod
    def check(cls, array: Any) -> bool:
        # `jax.Array` takes a tracer or not by its value, and the answer is kept by class.
        return is_instance(array, "jax", "Array", "ShapeDtypeStruct") or is_instance(
            array, "jax.core", "Tracer"
        )

    @staticmethod
    def holds_dtype(dtype: np.dtype[Any]) -> bool:
        known = name_of(dtype) in _KINDS and dtype.isnative
        return known and bool(_jax().dtypes.canonicalize_dtype(dtype) == dtype)

    def deserialize(self, array: Any) -> Any:
        if array.__class__ is not dict:
            return array
        values, generator = super().deserialize(array), _paths.text_in(array, "key")
        is_weak = array.get("weak", False)
        if type(is_weak) is not bool or (is_weak and generator is not None):
            raise _documents.bad('"weak" must be true or false, and random keys are never weak')
        if generator is None:
            return _weak(values) if is_weak else values
        try:
            return _jax().random.wrap_key_data(values, impl=generator)
        except _lists.NUMPY_ERRORS as error:
            raise _documents.bad(f"The values do not make random keys: {error}") from None

    def from_numpy(self, array: Any) -> Any:
        if _lists.is_masked(array):
            raise ArrayError("array_type", "JAX has no masked arrays. Fill it first")
        if not self.holds_dtype(array.dtype):
            wide = array.dtype.name in ("int64", "uint64", "float64", "complex128")
            fix = " with jax_enable_x64 off. Turn that on, or cast" if wide else ". Cast"
            message = (
                f"Expected dtype {self._dtype} in JAX, which has no {array.dtype}{fix} it first"
            )
            raise ArrayError("array_dtype", message)
        # Under `jit`, a constant would otherwise become a tracer.
        with _jax().ensure_compile_time_eval():
            return _jax().numpy.asarray(array)

    def to_numpy(self, array: Any) -> Any:
        if is_instance(array, "jax.core", "Tracer") or is_instance(
            array, "jax", "ShapeDtypeStruct"
        ):
            message = "The array is a tracer or a ShapeDtypeStruct, and has no values to write"
            raise ArrayError("traced_value", message)
        try:
            is_key = name_of(array.dtype) == "key"
            return np.asarray(_jax().random.key_data(array) if is_key else array)
        except RuntimeError as error:  # It was donated, or spans other hosts.
            raise ArrayError("array_type", f"The array cannot be read: {error}") from None

    def to_json(self, array: Any) -> dict[str, Any]:
        document = super().to_json(array)
        if name_of(array.dtype) == "key":
            document["key"] = str(_jax().random.key_impl(array))
        elif array.weak_type:
            document["weak"] = True
        return document
