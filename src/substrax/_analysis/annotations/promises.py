"""The value that an annotation promises, and the check of a value against an annotation."""

from dataclasses import replace
from pathlib import PurePath

from substrax._analysis.annotations import declared, forms
from substrax._analysis.annotations.declared import Bindings
from substrax._analysis.domain import dims, generics, joins, provenance, values
from substrax._analysis.domain.dims import VARIADIC, Variadic
from substrax._analysis.domain.mismatch import Mismatch, wrong_dtype
from substrax._analysis.domain.places import Origin, Site
from substrax._analysis.domain.values import (
    PYTHON_NONE,
    Array,
    Identity,
    Items,
    Library,
    List,
    Name,
    Object,
    OneOf,
    Scalar,
    Type,
    Unknown,
    Value,
)

_SCALARS = {
    "builtins.int": values.INT,
    "builtins.float": values.REAL,
    "builtins.bool": values.BOOL,
    "builtins.str": values.STRING,
    "pathlib.Path": Scalar("Path"),
}


def promised(annotation: Value, bindings: Bindings, origin: Origin) -> Value | None:
    """None if it promises nothing that we use."""
    plain = generics.without_none(annotation)
    value: Value | None = None
    if array := forms.as_declared(plain):
        value = declared.instantiate(array, bindings, origin)
    elif isinstance(cls := forms.at_its_bound(plain), Type):
        value = Object(cls, origin, {}, is_exact=False)
    if plain is not annotation:
        return value and OneOf((value, PYTHON_NONE))
    if isinstance(plain, generics.Generic) and plain.form in ("tuple", "list"):
        return _promised_items(plain, bindings, origin)
    return _SCALARS.get(plain.name) if isinstance(plain, Name) else value


def _is_uniform(annotation: generics.Generic) -> bool:
    return annotation.form == "list" or values.ELLIPSIS in annotation.arguments


def _promised_items(
    annotation: generics.Generic, bindings: Bindings, origin: Origin
) -> Value | None:
    def item(part: Value) -> Value:
        return promised(part, bindings, origin) or Unknown(origin)

    parts = annotation.arguments
    if len(parts) == 1 and annotation.form == "tuple":
        return None  # Most who write `tuple[int]` mean a tuple of any length.
    if not _is_uniform(annotation):
        return replace(joins.tuple_of([item(part) for part in parts]), is_promised=True)
    # What two of them do not share, such as the length of a "*" axis, is not known of each.
    series = Items((VARIADIC,), joins.join(item(parts[0]), item(parts[0])))
    if annotation.form != "list":
        return series
    promise = List(series)
    promise.is_promised = True
    return promise


def parameter(
    annotation: Value, name: str, bindings: Bindings, origin: Origin, scope: object
) -> Value:
    """The value of a parameter or a field, which may be a size with a name of its own."""
    value = promised(annotation, bindings, origin)
    if value is not None and value != values.INT:
        return value
    setting = values.setting(name, origin, scope)
    return (value and values.as_size(setting)) or setting


def unenforced(annotation: Value, site: Site) -> Value:
    """The annotation, where nothing checks those of its parts that are jaxtyping's."""
    if isinstance(annotation, generics.Generic):
        parts = tuple(unenforced(each, site) for each in annotation.arguments)
        return annotation if parts == annotation.arguments else replace(annotation, arguments=parts)
    if isinstance(annotation, declared.Declared) and annotation.is_of_jaxtyping:
        return replace(annotation, unenforced=site)
    return annotation


def with_leading_axes(annotation: Value) -> Value:
    """For the field of a pytree, to which `vmap`, `scan` and stacking add axes."""
    if isinstance(annotation, generics.Generic):
        return replace(annotation, arguments=tuple(map(with_leading_axes, annotation.arguments)))
    if not isinstance(annotation, declared.Declared):
        return annotation
    run = dims.variadic_in(annotation.slots)
    kept = annotation.slots if run is None else annotation.slots[run + 1 :]
    return replace(annotation, slots=(VARIADIC, *kept), run=None)


def check(
    annotation: Value, value: Value, bindings: Bindings, subject: str, *, converts: bool = False
) -> None:
    """`converts` is for pydantic, which opens a path as an array."""
    if isinstance(annotation, Unknown):
        return
    plain, value = generics.without_none(annotation), joins.present(value)
    array = forms.as_declared(plain)
    if array and isinstance(value, Array):
        try:
            declared.check(array, value, bindings, subject)
        except Mismatch as mismatch:
            own = array.unenforced
            rival = provenance.rival_of(own, [value])
            broken = mismatch.but(declared_at=own, rests_on=own, rival=rival)
            raise provenance.blamed(broken, [value]) from None
    elif array and array.refuses_paths and not converts and _is_path(value):
        fix = "Open it first. Only a pydantic model or validate_call reads a path as an array"
        raise wrong_dtype(f"{subject} is a path or a string, and is declared an array", fix)
    elif generics.is_form(plain, "Variable"):
        check(plain.arguments[0], value, bindings, subject)
    elif isinstance(plain, generics.Generic) and (series := values.items_of(value)):
        inner = f"An item of {subject[0].lower()}{subject[1:]}"
        for part, item in _parts(plain, series):
            check(part, item, bindings, inner, converts=converts)
    elif generics.is_form(plain, "Union") and isinstance(value, Array):
        _check_union(plain, value, bindings, subject)


def _is_path(value: Value) -> bool:
    is_known = isinstance(value, values.Constant) and isinstance(value.value, str | PurePath)
    return is_known or value in (values.STRING, Scalar("Path"))


def _parts(annotation: generics.Generic, series: Items) -> list[tuple[Value, Value]]:
    if annotation.form not in ("tuple", "list"):
        return []
    if _is_uniform(annotation):
        items = (series.each if isinstance(item, Variadic) else item for item in series.items)
        return [(annotation.arguments[0], item) for item in items]
    fits = dims.rank(series.items) == len(annotation.arguments)
    return list(zip(annotation.arguments, series.items, strict=True)) if fits else []


def _check_union(
    annotation: generics.Generic, array: Array, bindings: Bindings, subject: str
) -> None:
    mismatches: list[Mismatch] = []
    for member in annotation.arguments:
        try:
            check(member, array, bindings.copy(), subject)
        except Mismatch as mismatch:
            mismatches.append(mismatch)
    if mismatches and len(mismatches) == len(annotation.arguments):
        raise mismatches[0]


def narrowed(given: Value, promise: Value | None) -> Value:
    """What is known of a value that has passed the check against its annotation."""
    if promise is None:
        return given
    if isinstance(given, Unknown):
        return _in_place_of(given, promise)
    promise = joins.present(promise)
    if isinstance(given, Array) and isinstance(promise, Array):
        if dims.ranks_differ(given.dims, promise.dims) or given.dtype.isdisjoint(promise.dtype):
            return given
        dtype = given.dtype & promise.dtype
        is_vague = given.library is Library.EITHER and promise.library is Library.JAX
        shape = dims.merged(given.dims, promise.dims)
        library = promise.library if is_vague else given.library
        is_told = dims.rank(given.dims) is None or dtype != given.dtype
        identity = _identity_for(given, promise) if is_told else given.identity
        return Array(shape, dtype, library, given.trace, identity, given.reason)
    items, promises = values.fixed_items(given), values.fixed_items(promise)
    if isinstance(given, Items) and items and promises and len(items) == len(promises):
        return Items(tuple(map(narrowed, items, promises)))
    return given


def _identity_for(given: Array | Unknown, promise: Array) -> Identity | None:
    """It stays the value that it was, of which more is now declared."""
    if given.identity and promise.identity:
        given.identity.declared = given.identity.declared or promise.identity.declared
    return given.identity or promise.identity


def _in_place_of(given: Unknown, promise: Value) -> Value:
    if isinstance(promise, Array):
        identity = _identity_for(given, promise)
        return replace(promise, trace=given.trace, identity=identity, reason=given.reason)
    if given.trace is not None and promise in (values.BOOL, values.INT, values.REAL):
        return Array(library=Library.JAX, trace=given.trace, identity=given.identity)
    if given.trace is not None or given.may_be:
        return given
    return (promise == values.INT and values.as_size(given)) or promise
