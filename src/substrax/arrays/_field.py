"""One annotation's work: choosing an interface for a value, and running it."""

from typing import Any

import numpy as np

from substrax._spec.array_field import ArrayError, Sizes
from substrax._spec.shapes import Pattern
from substrax.arrays import _documents, _lists, _references
from substrax.arrays._backends.dask import DaskInterface
from substrax.arrays._backends.jax import JaxInterface
from substrax.arrays._backends.numpy import NumpyInterface
from substrax.arrays._backends.zarr import ZarrInterface
from substrax.arrays._dtypes import DtypeSpec
from substrax.arrays._interface import Interface, interface_for

JAX = "jax.Array"
"""Stands for that class, which is not imported until it is needed."""

_BY_PACKAGE: dict[str, type[Interface]] = {"dask": DaskInterface, "zarr": ZarrInterface}


class Field:
    def __init__(self, shape: Pattern, dtype: DtypeSpec, holder: Any, text: str) -> None:
        self.shape, self.dtype, self.text = shape, dtype, text
        is_jax = (getattr(holder, "__module__", ""), getattr(holder, "__name__", "")) == (
            "jax",
            "Array",
        )
        self.holder: Any = JAX if is_jax else holder
        """The class that the value must have. None for any."""
        self.has_names = any(axis.name for axis in shape.axes)

    def holds(self, value: object) -> bool:
        """Whether a value fits as it is."""
        kind = interface_for(value)
        try:
            return kind is not None and self._run(kind, value, {}, "") is value
        except ValueError:
            return False

    def validate(self, value: Any, sizes: Sizes, field: str, *, trusted: bool) -> Any:
        """Only where the value is `trusted` may a `Path` or a tuple lead outside the root."""
        kind = interface_for(value)
        if kind is None or (kind is NumpyInterface and self.holder is JAX):
            kind, value = self._as_array(value, trusted=trusted)
        return self._run(kind, value, sizes, field)

    def read(self, data: Any, sizes: Sizes, field: str) -> Any:
        return self.validate(data, sizes, field, trusted=False)

    def write(self, array: Any, sizes: Sizes, field: str) -> Any:
        kind = interface_for(array)
        if kind is None:
            message = f"Expected an array, got a {type(array).__name__}. Convert it with asarray"
            raise ArrayError("array_type", message)
        array = self._run(kind, array, sizes, field)
        return kind(self.shape, self.dtype).to_json(array)

    def as_lists(self, array: Any) -> Any:
        return _lists.nested(Interface.match(array)(self.shape, self.dtype).to_numpy(array))

    def json_schema(self) -> dict[str, Any]:
        from substrax.arrays._schema import json_schema

        return json_schema(self.shape, self.dtype, files=self.holder not in (JAX, np.ndarray))

    def _run(self, kind: type[Interface], value: Any, sizes: Sizes, field: str) -> Any:
        interface = kind(self.shape, self.dtype)
        array = interface.validate(value)
        if not isinstance(array, kind.return_type):
            raise TypeError(f"{kind.__name__} gave a {type(array).__name__}, not its return_type")
        if self.holder is not None:
            self._check_class(kind, array)
        if self.has_names:
            self.bind(interface.get_shape(array), sizes, field)
        return array

    def _check_class(self, kind: type[Interface], array: Any) -> None:
        is_jax = self.holder is JAX
        if not (JaxInterface.check(array) if is_jax else isinstance(array, self.holder)):
            wanted = JAX if is_jax else f"{self.holder.__module__}.{self.holder.__name__}"
            message = f"Expected a {wanted}, got a {kind.name} array. Convert it yourself first"
            raise ArrayError("array_type", message)

    def bind(self, shape: tuple[int, ...], sizes: Sizes, field: str) -> None:
        """Sizes are kept only if all agree, since a union may go on to try another member."""
        found: Sizes = {}
        for (_, _, name), size in zip(self.shape.spread(len(shape)) or (), shape, strict=False):
            if name is None or size != size:
                continue
            known, origin = sizes.get(name) or found.setdefault(name, (size, field))
            if known != size:
                where = f' in "{origin}"' if origin else ""
                message = f'Expected shape {self.shape}, got {shape}: "{name}" is {known}{where}'
                raise ArrayError("array_shape", message)
        sizes |= found

    def _as_array(self, value: Any, *, trusted: bool) -> tuple[type[Interface], Any]:
        """What stands for an array: a document, a path, lists, or NumPy's array for JAX."""
        maker = self._maker()
        document = _documents.document_in(value, self.dtype)
        if document is not None:
            kind = _named(document["type"])
            if self.holder is None or kind is maker or _documents.is_reference(document):
                return kind, document
            value = _documents.read_inline(document, self.dtype)
        elif (opened := _references.opened(value, self.dtype, trusted=trusted)) is not None:
            return Interface.match(opened), opened
        elif not isinstance(value, np.ndarray):
            usable = JaxInterface.holds_dtype if maker is JaxInterface else None
            value = _lists.to_array(value, self.dtype, self.shape, usable)
        return maker, maker(self.shape, self.dtype).from_numpy(value)

    def _maker(self) -> type[Interface]:
        if self.holder is None or self.holder is JAX:
            return JaxInterface if self.holder else NumpyInterface
        custom = (each for each in Interface.interfaces() if each.return_type is self.holder)
        return next(custom, _BY_PACKAGE.get(self.holder.__module__.split(".")[0], NumpyInterface))


def _named(name: str) -> type[Interface]:
    kinds = {each.name: each for each in reversed(Interface.interfaces())}
    if name not in kinds:
        message = f"The type {name[:50]!r} is none of {sorted(kinds)}. Import its Interface first"
        raise ArrayError("array_document", message)
    return kinds[name]
