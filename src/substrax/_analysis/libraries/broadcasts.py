"""Follows the square that a column and a row broadcast to, until it is reduced."""

from substrax._analysis.domain import dims, joins, sizes
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.hazards import OuterBroadcast, ReducedWhole
from substrax._analysis.domain.values import Array, Value


def _is_square_of(column: Array, row: Array) -> bool:
    if len(column.dims) != 2 or len(row.dims) != 1 or dims.rank(row.dims) is None:
        return False
    (length, width), [other] = dims.resolved(column.dims), dims.resolved(row.dims)
    is_unmeant = isinstance(width, sizes.Size) and width.number == 1 and not width.is_added
    return is_unmeant and length is not None and length == other != sizes.ONE


def follow(call: Call, result: Value, *, broadcasts: bool, sums: bool) -> None:
    if not isinstance(result, Array) or result.identity is None:
        return
    given = [each for each in map(joins.present, call.everything) if isinstance(each, Array)]
    grown = next(filter(None, map(_outer_broadcast_of, given)), None)
    if grown and sums and not result.dims:
        call.host.record(ReducedWhole(grown, call.origin.what))
    if not broadcasts or len(result.dims) != 2:
        return
    if any(
        len(e.dims) == 2 and e.dims[0] == e.dims[1] and not _outer_broadcast_of(e) for e in given
    ):
        return  # A square that is meant is there too.
    pairs = ((a, b) for a in given for b in given if _is_square_of(a, b))
    if not grown and (pair := next(pairs, None)):
        shapes = dims.show(pair[0].dims), dims.show(pair[1].dims), dims.show(result.dims)
        width = dims.size(pair[0].dims[1])
        grown = OuterBroadcast(
            call.origin.what, shapes, call.host.sites, width.origin if width else None
        )
    result.identity.outer_broadcast = grown


def _outer_broadcast_of(array: Array) -> OuterBroadcast | None:
    return array.identity.outer_broadcast if array.identity else None
