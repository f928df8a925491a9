"""The value that an annotation promises, and the check of a value against an annotation."""

from __future__ import annotations

import ast

from substrax.mypy import _parsing
from substrax.mypy.shapes import dims, values
from substrax.mypy.shapes.annotations import declared, forms
from substrax.mypy.shapes.annotations.declared import Bindings
from substrax.mypy.shapes.clash import Clash, wrong_dtype
from substrax.mypy.shapes.dims import GAP
from substrax.mypy.shapes.flow import classes, expressions, instances
from substrax.mypy.shapes.flow.frame import Frame
from substrax.mypy.shapes.sizes import Kind, Origin
from substrax.mypy.shapes.values import Array, Items, Name, Scalar, Value

_SCALARS = {
    "builtins.int": values.INT,
    "builtins.float": values.REAL,
    "builtins.bool": values.BOOL,
    "builtins.str": Scalar("str"),
    "pathlib.Path": Scalar("Path"),
}


def read(frame: Frame, node: ast.expr | None) -> Value:
    """An annotation as a value. `None` if there is none."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        inner = _parsing.expression_of(node.value)
        for part in ast.walk(inner) if inner else ():
            ast.copy_location(part, node)
        node = inner
    return expressions.evaluate(frame, node) if node else None


def promised(annotation: Value, bindings: Bindings, origin: Origin) -> Value:
    """An optional array is taken for the array, since code that uses it has tested it."""
    plain = forms.without_none(annotation)
    if array := forms.as_declared(plain):
        return declared.instantiate(array, bindings, origin)
    if isinstance(plain, classes.Class):
        return instances.Instance(plain)
    if plain is not annotation:
        return None
    if isinstance(plain, forms.Generic) and plain.form in ("tuple", "list"):
        return _promised_items(plain, bindings, origin)
    return _SCALARS.get(plain.name) if isinstance(plain, Name) else None


def _is_uniform(annotation: forms.Generic) -> bool:
    return annotation.form == "list" or values.ELLIPSIS in annotation.arguments


def _promised_items(annotation: forms.Generic, bindings: Bindings, origin: Origin) -> Value:
    parts = annotation.arguments
    if len(parts) == 1 and annotation.form == "tuple":
        return None  # Most who write `tuple[int]` mean a tuple of any length.
    if not _is_uniform(annotation):
        return Items(tuple(promised(part, bindings, origin) for part in parts))
    # What two of them do not share, such as the length of a "*" axis, is not known of each.
    each = values.join(*(promised(parts[0], bindings, origin) for _ in range(2)))
    each = promised(parts[0], bindings, origin) if isinstance(parts[0], classes.Class) else each
    return Items((GAP,), annotation.form == "list", each)


def parameter(annotation: Value, name: str, bindings: Bindings, origin: Origin) -> Value:
    """The value of a parameter or a field, which may be a size with a name of its own."""
    value = promised(annotation, bindings, origin)
    if value == values.INT:
        return values.opaque(name, origin).size
    return value or values.opaque(name, origin)


def result(frame: Frame, annotation: Value, origin: Origin) -> Value:
    return promised(annotation, Bindings(Kind.MEASURED), origin)


def check(
    annotation: Value, value: Value, bindings: Bindings, subject: str, *, converts: bool = False
) -> None:
    """`converts` is for pydantic, which opens a path as an array."""
    plain = forms.without_none(annotation)
    array = forms.as_declared(plain)
    if array and isinstance(value, Array):
        declared.check(array, value, bindings, subject)
    elif array and array.refuses_paths and not converts and _is_path(value):
        fix = "Open it first. Only a pydantic model or validate_call reads a path as an array"
        raise wrong_dtype(f"{subject} is a path or a string, and is declared an array", fix)
    elif isinstance(plain, forms.Generic) and isinstance(value, Items):
        for part, item in _parts(plain, value):
            check(
                part,
                item,
                bindings,
                f"An item of {subject[0].lower()}{subject[1:]}",
                converts=converts,
            )
    elif forms.is_form(plain, "Union") and isinstance(value, Array):
        _check_union(plain, value, bindings, subject)


def _is_path(value: Value) -> bool:
    return value in (Scalar("str"), Scalar("Path")) or values.text_of(value) is not None


def _parts(annotation: forms.Generic, row: Items) -> list[tuple[Value, Value]]:
    if annotation.form not in ("tuple", "list"):
        return []
    if _is_uniform(annotation):
        return [(annotation.arguments[0], row.each if item is GAP else item) for item in row.items]
    fits = dims.rank(row.items) == len(annotation.arguments)
    return list(zip(annotation.arguments, row.items, strict=True)) if fits else []


def _check_union(annotation: forms.Generic, array: Array, bindings: Bindings, subject: str) -> None:
    clashes: list[Clash] = []
    for member in annotation.arguments:
        try:
            check(member, array, bindings.copy(), subject)
        except Clash as clash:
            clashes.append(clash)
    if clashes and len(clashes) == len(annotation.arguments):
        raise clashes[0]


def narrowed(given: Value, promise: Value) -> Value:
    """What is known of a value that has passed the check against its annotation."""
    if isinstance(given, Array) and isinstance(promise, Array):
        dtype = (given.dtype & promise.dtype) or promise.dtype
        is_vague = given.library is values.Library.EITHER and promise.library is values.Library.JAX
        return Array(
            dims.merged(given.dims, promise.dims),
            dtype,
            promise.library if is_vague else given.library,
        )
    items, promises = values.fixed_items(given), values.fixed_items(promise)
    if (
        isinstance(given, Items)
        and not given.mutable
        and items
        and promises
        and len(items) == len(promises)
    ):
        return Items(tuple(map(narrowed, items, promises)))
    if isinstance(given, values.Opaque) and promise == values.INT:
        return given.size
    return promise if isinstance(given, values.Opaque | None) and promise is not None else given
