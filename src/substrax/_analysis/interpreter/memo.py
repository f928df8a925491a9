"""Remembers what a call gave, so that the same call is not followed twice."""

from collections.abc import Callable
from dataclasses import replace

from substrax._analysis.domain import dims, values
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.sizes import Kind, Size, Symbol
from substrax._analysis.domain.state import Cell, Mark
from substrax._analysis.domain.values import (
    Array,
    Constant,
    Items,
    Name,
    Scalar,
    Unknown,
    Value,
)
from substrax._analysis.interpreter.frame import Place
from substrax._analysis.interpreter.functions import Function


def _is_plain(value: Value, since: Mark | None = None) -> bool:
    """Whether it holds nothing that can change, nor any size that was made since the mark."""
    if isinstance(value, Items):
        return all(_is_plain(each, since) for each in (*value.items, value.each))
    if isinstance(value, Array):
        return all(dim is None or _is_plain(dim, since) for dim in value.dims)
    if isinstance(value, Size):
        return since is None or all(symbol.born < since.time for symbol in value.symbols)
    if isinstance(value, Unknown):
        return not value.may_be and (since is None or value.identity is None)
    return isinstance(value, Constant | Scalar | Name | dims.Variadic | values.Dtype)


def _without_identity(value: Value, since: Mark) -> Value:
    """A result as another call could give it too. Raises `Unsure` for one that is not new."""
    if isinstance(value, Items):
        return Items(tuple(_without_identity(each, since) for each in value.items), value.each)
    if not isinstance(value, Array | Unknown):
        return value
    identity = value.identity
    symbols = identity.size.symbols if identity and identity.size else set[Symbol]()
    if (identity and identity.born < since.time) or any(
        each.kind is not Kind.MEASURED for each in symbols
    ):
        raise Unsure
    if identity and identity.declared:
        raise Unsure
    return replace(value, identity=None)


def remembered(
    caller: Place, function: Function, given: Call, follow: Callable[[], Value]
) -> Value:
    """What the call gives. One with no effect is followed once, until what it can see changes."""
    run, state = caller.run, caller.state
    if not all(isinstance(e, Cell | values.Invocable) or _is_plain(e) for e in given.everything):
        return follow()
    is_closed = not (function.closure or run.script or state.has_donations)
    sees_little = is_closed and all(map(_is_plain, given.everything))
    versions, effects, mark = (state.version, state.shared_version), run.effects, state.mark()
    version = state.shared_version if sees_little else state.version
    around = (*run.traces[-1:], *map(id, run.contexts[-1:]))
    key = (function, version, *around, tuple(given.arguments), *given.keywords.items())
    if key in run.memo:
        return run.memo[key][0]
    result = follow()
    if effects != run.effects or state.touched_older_cells(mark):
        return result
    try:
        general = _without_identity(result, mark)
    except Unsure:
        return result
    is_open = any(isinstance(each, Unknown) for each in given.everything)
    if _is_plain(general, mark) and (not is_open or isinstance(general, Unknown | Constant)):
        run.memo[key] = general, run.contexts[-1:]
        state.version, state.shared_version = versions  # It has written only to its own cells.
    return result
