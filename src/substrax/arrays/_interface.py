"""`Interface`: how one kind of array is recognised, checked and written."""

import weakref
from typing import Any, ClassVar

import numpy as np

from substrax._spec.array_field import ArrayError
from substrax._spec.shapes import Pattern
from substrax.arrays import _documents, _lists
from substrax.arrays._dtypes import DtypeSpec, name_of

_BUILT_IN: list[type["Interface"]] = []
_CUSTOM: list[weakref.ref[type["Interface"]]] = []
_BY_CLASS: dict[type, type["Interface"]] = {}


class Interface:
    """Subclass it to support another kind of array. Defining the subclass registers it.

    Attributes:
        name: The `type` of its documents. By default the class's name, in lower case and
            without "Interface".
        input_types: The classes that `check` accepts, unless you override it.
        return_type: The class that a validated value has.
    """

    name: ClassVar[str]
    input_types: ClassVar[Any] = ()
    return_type: ClassVar[Any] = object

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "name" not in vars(cls):
            cls.name = cls.__name__.removesuffix("Interface").lower()
        if cls.__module__.startswith(f"{__package__}."):
            _BUILT_IN.append(cls)
            _BUILT_IN.sort(key=lambda each: each.name == "numpy")
        else:
            _CUSTOM.insert(0, weakref.ref(cls, _CUSTOM.remove))

    def __init__(self, shape: Pattern, dtype: DtypeSpec) -> None:
        """substrax makes one for each field. Neither call nor override this."""
        self._shape = shape
        self._dtype = dtype

    @classmethod
    def interfaces(cls) -> tuple[type["Interface"], ...]:
        """In the order in which they are tried: yours, the newest first, and NumPy's last."""
        custom = filter(None, (reference() for reference in tuple(_CUSTOM)))
        return (*(each for each in custom if each.enabled()), *_BUILT_IN)

    @classmethod
    def match(cls, array: Any) -> type["Interface"]:
        """The first interface that takes a value. NumPy's takes what no other does."""
        return interface_for(array) or _BUILT_IN[-1]

    @classmethod
    def enabled(cls) -> bool:
        """Whether what it needs is installed."""
        return True

    @classmethod
    def check(cls, array: Any) -> bool:
        """Whether it handles this value. It is asked about every value, so keep it quick."""
        return isinstance(array, cls.input_types) or (
            cls.return_type is not object and isinstance(array, cls.return_type)
        )

    def validate(self, array: Any) -> Any:
        """Run the steps below in order. Any of them may raise `ValueError` to refuse the value."""
        array = self.before_validation(self.deserialize(array))
        dtype = self.get_dtype(array)
        self.raise_for_dtype(self.validate_dtype(dtype), dtype)
        array = self.after_validate_dtype(array)
        shape = self.get_shape(array)
        self.raise_for_shape(self.validate_shape(shape), shape)
        return self.after_validation(array)

    def deserialize(self, array: Any) -> Any:
        """Turn what `to_json` wrote back into an array. Any other value passes through."""
        if array.__class__ is dict and array.get("type") == self.name:
            return self.from_numpy(_documents.read_inline(array, self._dtype))
        return array

    def before_validation(self, array: Any) -> Any:
        """Convert or wrap the input."""
        return array

    def get_dtype(self, array: Any) -> Any:
        """Its NumPy dtype."""
        return array.dtype

    def validate_dtype(self, dtype: Any) -> bool:
        """Whether the annotation allows it."""
        if isinstance(dtype, type | str):
            dtype = np.dtype(dtype)
        return self._dtype.allows(dtype) or (
            bool(self._dtype.classes) and name_of(dtype) == "object"
        )

    def raise_for_dtype(self, valid: bool, dtype: Any) -> None:
        """Refuse a dtype that is not valid."""
        if not valid:
            raise ArrayError("array_dtype", f"Expected dtype {self._dtype}, got {dtype}")

    def after_validate_dtype(self, array: Any) -> Any:
        """Checks each item of an object array that is in memory."""
        if self._dtype.classes and "object" not in self._dtype.names:
            return _lists.with_checked_objects(array, self._dtype)
        return array

    def get_shape(self, array: Any) -> tuple[int, ...]:
        """Its size along each axis."""
        return tuple(array.shape)

    def validate_shape(self, shape: tuple[int, ...]) -> bool:
        """Whether the annotation allows it."""
        axes = self._shape.spread(len(shape))
        if axes is None:
            return False
        for (low, high, _), size in zip(axes, shape, strict=True):
            # Dask has NaN for a size that it has not computed, which fits only an open axis.
            if (low and not size >= low) or (high is not None and not size <= high):
                return False
        return True

    def raise_for_shape(self, valid: bool, shape: tuple[int, ...]) -> None:
        """Refuse a shape that is not valid."""
        if not valid:
            raise ArrayError("array_shape", f"Expected shape {self._shape}, got {shape}")

    def after_validation(self, array: Any) -> Any:
        """The value to keep, which must be a `return_type`."""
        return array

    def to_numpy(self, array: Any) -> Any:
        """Its values, for writing."""
        return np.asanyarray(array)

    def from_numpy(self, array: Any) -> Any:
        """Its own kind of array, from values that were read. `before_validation` comes next."""
        return array

    def to_json(self, array: Any) -> dict[str, Any]:
        """The document that `deserialize` reads. It must have `name` as its "type"."""
        return _documents.write_inline(self.name, self.to_numpy(array), self._dtype)


def interface_for(value: object) -> type[Interface] | None:
    """The interface that takes a value as it is."""
    for reference in tuple(_CUSTOM):
        custom = reference()
        if custom is not None and custom.enabled() and custom.check(value):
            return custom
    # Ours go by class alone, so the answer is kept.
    found = _BY_CLASS.get(type(value))
    if found is None:
        found = next((each for each in _BUILT_IN if each.check(value)), None)
        if found is not None:
            _BY_CLASS[type(value)] = found
    return found
