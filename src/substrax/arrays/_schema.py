"""The JSON Schema of an array field: nested lists, a document, or a reference to a file."""

from typing import Any

import numpy as np

from substrax._spec import dtypes
from substrax._spec.shapes import Axis, Pattern
from substrax.arrays import _items
from substrax.arrays._documents import FORMAT
from substrax.arrays._dtypes import DtypeSpec

type Schema = dict[str, Any]

# A schema cannot count lists from the inside, so under "..." only the items are held, this deep.
_OPEN_LEVELS = 6
_REALS: list[Schema] = [{"type": "number"}, {"enum": [*_items.NON_FINITE]}]
_FLOAT: Schema = {"anyOf": _REALS}
_COMPLEX: Schema = {
    "type": "object",
    "properties": {"real": _FLOAT, "imag": _FLOAT},
    "required": ["real", "imag"],
}
_ITEMS: dict[str, list[Schema]] = {
    "bool": [{"type": "boolean"}, {"enum": [0, 1]}],
    **dict.fromkeys(dtypes.FLOATS, _REALS),
    **{name: [*_REALS, _COMPLEX] for name in dtypes.COMPLEX},
    **{name: [{"type": "string"}] for name in ("str", "bytes", "datetime64", "timedelta64")},
    "void": [{"type": ["object", "string"]}],
    "object": [{}],
    "key": [{}],
}


def _item(spec: DtypeSpec) -> Schema:
    names = spec.kinds() - ({"object"} if set(spec.classes) == {str} else set[str]())
    options = [each for name in sorted(names & _ITEMS.keys()) for each in _ITEMS[name]]
    if ranges := [_items.integer_range(name) for name in names & dtypes.GROUPS["Integer"]]:
        low, high = min(each[0] for each in ranges), max(each[1] for each in ranges)
        options.insert(0, {"type": "integer", "minimum": low, "maximum": high})
    distinct = [each for index, each in enumerate(options) if each not in options[:index]]
    return {} if {} in distinct else distinct[0] if len(distinct) == 1 else {"anyOf": distinct}


def _limits(axis: Axis, low: str, high: str) -> Schema:
    return ({low: axis.low} if axis.low else {}) | ({} if axis.high is None else {high: axis.high})


def _any_rank(item: Schema, levels: int) -> Schema:
    return (
        {"anyOf": [item, {"type": "array", "items": _any_rank(item, levels - 1)}]} if levels else {}
    )


def _lists(pattern: Pattern, item: Schema) -> Schema:
    inner: Schema = item
    axes = pattern.axes
    if pattern.gap is not None:
        inner = _any_rank(item, _OPEN_LEVELS if item else 0)
        axes = (*axes[: pattern.gap], *[Axis()] * len(axes[pattern.gap :]))
    for axis in reversed(axes):
        inner = {"type": "array", "items": inner, **_limits(axis, "minItems", "maxItems")}
    return inner


def _shape(pattern: Pattern) -> Schema:
    leading = [_limits(axis, "minimum", "maximum") for axis in pattern.axes[: pattern.gap]]
    size: Schema = {"type": "integer", "minimum": 0}
    schema: Schema = {"type": "array", "items": size, "minItems": len(pattern.axes)}
    if leading:
        schema["prefixItems"] = [size | each for each in leading]
    return schema | ({"maxItems": len(pattern.axes)} if pattern.gap is None else {})


def _document(pattern: Pattern, spec: DtypeSpec) -> Schema:
    names = spec.kinds()
    properties: Schema = {
        "type": {"type": "string"},
        "format": {"const": FORMAT},
        # A key is stored as its data, which has one more axis.
        "shape": {"type": "array"} if "key" in names else _shape(pattern),
        "value": _lists(pattern, _item(spec)),
        "base64": {"type": "string", "contentEncoding": "base64"},
    }
    if names <= {*dtypes.NUMBERS, "bool"}:
        usual = [np.dtype(name) for name in names if name == "bool" or hasattr(np, name)]
        spellings = {str(each) for dtype in usual for each in (dtype, dtype.newbyteorder())}
        properties["dtype"] = {"enum": sorted(names | spellings)}
    return {
        "type": "object",
        "properties": properties,
        "required": ["type", "dtype"],
        "anyOf": [{"required": ["value"]}, {"required": ["base64", "shape"]}],
    }


def json_schema(pattern: Pattern, spec: DtypeSpec, *, files: bool) -> Schema:
    forms: list[Schema] = [_lists(pattern, _item(spec)), _document(pattern, spec)]
    if files:
        text: Schema = {"type": "string"}
        reference: Schema = {
            "type": "object",
            "properties": {"file": text},
            "required": ["type", "file"],
        }
        path = text | {"pattern": r"[./\\]"}
        pair: Schema = {
            "type": "array",
            "prefixItems": [path],
            "items": text,
            "minItems": 2,
            "maxItems": 3,
        }
        forms += [reference, path, pair]
    return {"description": f"An array of shape {pattern} and dtype {spec}", "anyOf": forms}
