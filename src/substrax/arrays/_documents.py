"""Format 1 of the tagged JSON form, for arrays whose values are in the document."""

import binascii
import contextlib
import json
import math
import sys
from typing import Any

import numpy as np

from substrax._spec.array_field import ArrayError
from substrax._spec.shapes import MOST_AXES
from substrax.arrays import _dtype_text, _items, _lists
from substrax.arrays._dtypes import Dtype, DtypeSpec
from substrax.arrays._items import Array

type Document = dict[str, Any]

FORMAT = 1
MOST_READABLE_ITEMS = 256


def bad(message: str) -> ArrayError:
    return ArrayError("array_document", message)


def head(name: str) -> Document:
    return {"type": name, "format": FORMAT}


def is_reference(document: Document) -> bool:
    return document.get("file") is not None


def document_in(value: Any, spec: DtypeSpec) -> Document | None:
    """The document that a value is. Where items are objects, a dictionary may also be an item."""
    if value.__class__ is not dict:
        return None
    if value.keys() == {"interface", "value"} and value["value"].__class__ is dict:
        value = value["value"]  # numpydantic's `mark_interface`.
    if not isinstance(value.get("type"), str):
        if value.keys() & {"dtype", "base64", "file"} and not spec.classes:
            raise bad('The array has no "type", such as "numpy"')
        return None
    version = value.get("format", FORMAT)
    if type(version) is not int or version != FORMAT:
        newer = type(version) is int and version > FORMAT
        fix = "Upgrade substrax to read it" if newer else f"Write the whole number {FORMAT}"
        raise bad(f'The "format" is {version!r:.20}, not {FORMAT}. {fix}')
    document: Document = value
    return document


def write_inline(name: str, array: Array, spec: DtypeSpec) -> Document:
    document = head(name) | {"dtype": _dtype_text.write(array.dtype), "shape": list(array.shape)}
    if _lists.is_masked(array):
        masked: Any = array
        fill = np.asarray(masked.fill_value)
        document["mask"] = write_inline("numpy", np.ma.getmaskarray(masked), spec)
        document["fill"] = write_inline("numpy", fill, DtypeSpec(object))
    array = np.asarray(array)
    if array.dtype.hasobject:
        return document | {"value": _items.nest(_written_objects(array, spec), array.shape)}
    if (items := _readable(array)) is not None:
        return document | {"value": _items.nest(items, array.shape)}
    content: Any = np.ascontiguousarray(array).reshape(-1).view(np.uint8) if array.nbytes else b""
    return document | {"base64": binascii.b2a_base64(content, newline=False).decode("ascii")}


def _readable(array: Array) -> list[Any] | None:
    """The items as JSON values, if they are few and give back every bit."""
    if not 0 < array.size <= MOST_READABLE_ITEMS or array.nbytes > 2**16:
        return None
    with contextlib.suppress(_items.Lost, SystemError, *_lists.NUMPY_ERRORS):
        items = _items.from_items(array)
        if array.dtype.name in ("float32", "float16"):
            # The shortest digits for this width: 0.1, and not 0.10000000149011612.
            pairs = zip(items, array.flat, strict=True)
            items = [item if isinstance(item, str) else float(str(own)) for item, own in pairs]
        json.dumps(items, ensure_ascii=False).encode()
        if _items.to_items(items, array.dtype).tobytes() == array.tobytes():
            return items
    return None


def _written_objects(array: Array, spec: DtypeSpec) -> list[Any]:
    items: list[Any] = array.ravel().tolist()
    written = items
    with contextlib.suppress(RecursionError, *_lists.NUMPY_ERRORS):
        if spec.classes and array.dtype == object:
            dump = _lists.adapter_of(spec.classes).dump_python
            written = [dump(item, mode="json", round_trip=True, by_alias=True) for item in items]
        copy: list[Any] = json.loads(
            json.dumps(written, allow_nan=False, ensure_ascii=False).encode()
        )
        back = _read_objects(copy, spec) if array.dtype == object else copy
        if all(type(a) is type(b) and a == b for a, b in zip(back, items, strict=True)):
            return copy
    message = "The objects would not read back equal. Declare their pydantic model as the dtype"
    raise ArrayError("array_dtype", message)


def _read_objects(items: list[Any], spec: DtypeSpec) -> list[Any]:
    """Only the annotation says what to build. A class that a document names is never looked up."""
    if not spec.classes:
        return items
    read = _lists.adapter_of(spec.classes).validate_json
    return [read(json.dumps(item)) for item in items]


def read_inline(document: Document, spec: DtypeSpec, *, masks: bool = True) -> Array:
    payloads = [key for key in ("value", "base64") if key in document]
    if len(payloads) != 1 or "dtype" not in document:
        raise bad('The array needs a "dtype", and either a "value" or "base64"')
    dtype, shape = _dtype_text.read(document["dtype"]), _shape_in(document)
    read = _from_base64 if "base64" in document else _from_value
    array = read(document, dtype, shape, spec)
    return _masked(array, document) if masks and "mask" in document else array


def _shape_in(document: Document) -> tuple[int, ...] | None:
    shape = document.get("shape")
    if shape is None:
        return None
    listed = shape.__class__ in (list, tuple) and len(shape) <= MOST_AXES
    if not (listed and all(type(size) is int and 0 <= size <= sys.maxsize for size in shape)):
        raise bad(f'The "shape" must be a list of at most {MOST_AXES} sizes')
    return tuple(shape)


def _from_base64(
    document: Document, dtype: Dtype, shape: tuple[int, ...] | None, _: DtypeSpec
) -> Array:
    text = document["base64"]
    if shape is None or not isinstance(text, str) or dtype.hasobject or not dtype.itemsize:
        raise bad('"base64" must be a string, with a "shape" and a dtype of fixed size')
    try:
        content = binascii.a2b_base64(text, strict_mode=True)
        if len(content) != (wanted := math.prod(shape) * dtype.itemsize):
            raise ValueError(f"shape {shape} of {dtype} takes {wanted} bytes, not {len(content)}")
        return np.frombuffer(bytearray(content), dtype).reshape(shape)
    except ValueError as error:
        raise bad(f'The "base64" is damaged: {error}') from None


def _from_value(
    document: Document, dtype: Dtype, shape: tuple[int, ...] | None, spec: DtypeSpec
) -> Array:
    value = document["value"]
    if shape == () and "format" not in document and value.__class__ is list and len(value) == 1:
        value = value[0]  # numpydantic puts a scalar in a list.
    found, items = _lists.flatten(value, None if shape is None else len(shape))
    shape = found if shape is None else shape
    hidden_axes = not items and found == shape[: len(found)]
    if (found != shape and not hidden_axes) or len(items) != math.prod(shape):
        raise bad(f'The "shape" is {shape}, but the "value" has shape {found}')
    if dtype.kind == "O":
        try:
            items = _read_objects(items, spec)
        except (RecursionError, *_lists.NUMPY_ERRORS) as error:
            raise ArrayError("array_dtype", f"Expected items of {spec}: {error}") from None
    return _lists.convert(items, shape, dtype, dtype)


def _masked(array: Array, document: Document) -> Array:
    parts = [document.get(key) for key in ("mask", "fill")]
    try:
        mask, fill = (read_inline(dict(p or {}), DtypeSpec(Any), masks=False) for p in parts)
        if mask.shape != array.shape or mask.dtype != np.ma.make_mask_descr(array.dtype):
            raise ValueError("it has another shape, or is not boolean")
        masked: Any = np.ma.MaskedArray(array, mask)
        # NumPy's default for a narrow dtype does not fit that dtype, and cannot be set again.
        if fill.dtype == array.dtype:
            masked.fill_value = fill
    except _lists.NUMPY_ERRORS as error:
        raise bad(f'The "mask" or its "fill" does not fit the array: {error}') from None
    result: Array = masked
    return result
