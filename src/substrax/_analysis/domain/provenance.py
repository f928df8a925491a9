"""Whether what is known of a value was computed, or only declared by an unenforced annotation."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from substrax._analysis.domain import comparing, joins, values
from substrax._analysis.domain.mismatch import Mismatch
from substrax._analysis.domain.places import Site
from substrax._analysis.domain.sizes import Known, Size
from substrax._analysis.domain.values import Array, Identity, Items, Value

_DEEPEST = 3


def declared_by(array: Array, annotation: Site) -> Array:
    """The array, of which all that is known is that annotation's word."""
    identity = Identity()
    identity.declared = annotation
    shape = (dim.resting_on(annotation) if isinstance(dim, Size) else dim for dim in array.dims)
    return replace(array, dims=tuple(shape), identity=identity)


def _annotations_of(given: Iterable[Value | None], depth: int = _DEEPEST) -> Iterator[Site]:
    for value in given:
        value = joins.present(value) if isinstance(value, values.OneOf) else value
        if isinstance(value, Size) and value.declared:
            yield value.declared
        elif isinstance(value, Array):
            if value.identity and value.identity.declared:
                yield value.identity.declared
            yield from _annotations_of(value.dims)
        elif depth and (series := values.items_of(value)):
            whole = series.shape_of if isinstance(value, Items) else None
            yield from _annotations_of((*series.items, series.each, whole), depth - 1)


def annotation_of(given: Iterable[Value | None]) -> Site | None:
    """The first unenforced annotation that any of these rests on."""
    return next(_annotations_of(given), None)


def rival_of(own: Site | None, given: Iterable[Value | None]) -> Site | None:
    """An annotation of another function than `own` that any of these rests on."""
    return own and next((e for e in _annotations_of(given) if e.body is not own.body), None)


def _is_computed_anew(array: Array) -> bool:
    """Whether the code itself has given it each size, as `reshape(4, 8)` does."""
    known = [dim for dim in array.dims if isinstance(dim, Size) and dim.number is not None]
    return 0 < len(known) == len(array.dims) and not annotation_of(known)


def hand_on(operands: Iterable[Value], result: Value) -> None:
    """An operation has made new arrays, which rest on what its operands do."""
    annotation = annotation_of(operands)
    for each in values.fixed_items(result) or (result,) if annotation else ():
        if isinstance(each, Array) and each.identity and not _is_computed_anew(each):
            each.identity.declared = annotation


def blamed(mismatch: Mismatch, operands: Iterable[Value]) -> Mismatch:
    """The mismatch, with the unenforced annotation without which the operands might fit."""
    learned = (comparing.resolved(each, Known.NEEDED) for each in mismatch.sizes)
    suspects = (*mismatch.sizes, *learned) if mismatch.sizes else operands
    return mismatch.but(rests_on=mismatch.rests_on or annotation_of(suspects))
