"""Tuples and lists: their items, slices, operators and methods."""

from collections.abc import Callable, Sequence

from substrax._analysis.domain import dims, identities, joins, sizes, values
from substrax._analysis.domain.calls import Call, Operation
from substrax._analysis.domain.dims import VARIADIC, Variadic
from substrax._analysis.domain.escaping import escape
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.state import State
from substrax._analysis.domain.values import (
    ANY_ITEMS,
    INT,
    MOST_ITEMS,
    PYTHON_NONE,
    UNKNOWN,
    Array,
    Items,
    List,
    Slice,
    Unknown,
    Value,
)
from substrax._analysis.libraries import effects
from substrax._analysis.libraries.python import literals
from substrax._analysis.libraries.rows import number


def iterated(value: Value) -> Items:
    """All that iterating over a value gives."""
    value = joins.present(value)
    if isinstance(value, values.Object) and value.cls.is_tuple:
        return Items(tuple(value.slots.get(e, UNKNOWN) for e in value.cls.children(value) or ()))
    if (known := values.entries_of(value)) and known.is_complete:
        keys = [key for key in known.entries if isinstance(key, values.Abstract | Size)]
        return Items(tuple(keys))
    if isinstance(value, Array) and value.dims:
        count = sizes.number_of(value.dims[0])
        if count is not None and count <= MOST_ITEMS // 4:
            each = value.part(value.dims[1:])
            return Items(tuple(element(value, index, each) for index in range(count)))
        return Items((VARIADIC,), joins.element_of(value), length=count)
    return values.items_of(value) or Items((VARIADIC,), joins.element_of(value))


def element(array: Array, index: int, part: Array) -> Array:
    """`array[index]`, which is one array however often it is taken, as a key from a split is."""
    count = sizes.number_of(array.dims[0])
    # JAX clamps an index that is out of range.
    place = min(max(index + count * (index < 0), 0), count - 1) if count else index
    owner = array.identity
    identity = identities.identity_of_part(owner, place) if owner else None
    return Array(part.dims, part.dtype, part.library, part.trace, identity, part.reason)


def concatenated(parts: Sequence[Items]) -> Items:
    items = [item for series in parts for item in series.items]
    runs = [index for index, item in enumerate(items) if isinstance(item, Variadic)]
    unplaced = [series.each for series in parts if dims.rank(series.items) is None]
    between = [e for e in items[runs[0] : runs[-1]] if not isinstance(e, Variadic)] if runs else []
    chained = dims.chained(items, MOST_ITEMS)
    if len(items) > MOST_ITEMS:
        between = [each for each in items if not isinstance(each, Variadic)]
    return joins.tuple_of(chained, joins.join_all([*unplaced, *between]))


def like(sequence: Value, series: Items) -> Value:
    if not isinstance(sequence, List):
        return series
    made = List(series)
    made.is_promised = sequence.is_promised
    return made


def combined(symbol: str, a: Value, b: Value) -> Value:
    first, second = values.items_of(a), values.items_of(b)
    sequence, other = (a, b) if first else (b, a)
    if symbol == "+" and (first and second):
        return like(a, concatenated([first, second]))
    series = first or second
    if symbol != "*" or not series or not values.is_whole(other):
        return Unknown(may_be=(series or ANY_ITEMS,))
    count = sizes.number_of(other)
    if (
        count is None
        or count * max(len(series.items), 1) > MOST_ITEMS
        or dims.rank(series.items) is None
    ):
        length = max(count or 0, 0) * (dims.rank(series.items) or 0) or None
        return like(sequence, Items((VARIADIC,), joins.element_of(series), length=length))
    return like(sequence, joins.tuple_of(series.items * count))


def item(sequence: Value, series: Items, index: Value, place: Call) -> Value:
    """`sequence[index]`."""
    if isinstance(index, Slice):
        return like(sequence, part(_cut_open(series, index, place), index))
    position = sizes.number_of(index)
    if position is None:
        return joins.element_of(series) if values.is_whole(index) else Unknown(may_be=(series,))
    run = dims.variadic_in(series.items)
    known = (
        series.items
        if run is None
        else series.items[:run]
        if position >= 0
        else series.items[run + 1 :]
    )
    if -len(known) <= position < len(known):
        return known[position]
    if series.shape_of is not None:
        return _axis(series.shape_of, position, place)
    return UNKNOWN if run is None else joins.element_of(series)


def _cut_open(series: Items, cut: Slice, place: Call) -> Items:
    """After `x.shape[:-1]`, those axes are the same run wherever they go."""
    array = series.shape_of and values.current(series.shape_of)
    bounds = [sizes.number_of(each) for each in (cut.start, cut.stop) if each != PYTHON_NONE]
    if not isinstance(array, Array) or array.identity is None or VARIADIC not in array.dims:
        return series
    if len(bounds) != 1 or not bounds[0] or cut.step != PYTHON_NONE or abs(bounds[0]) > 1:
        return series  # A longer cut would also run on an array of fewer axes.
    shape = dims.exposed(array.dims, int(bounds[0] > 0), int(bounds[0] < 0))
    shape = tuple(Variadic() if dim is VARIADIC else dim for dim in shape)
    shape = identities.measure(place.host.state, array, shape, place.origin)
    return Items(tuple(dim or INT for dim in shape), INT)


def _axis(measured: Array, position: int, place: Call) -> Value:
    array = values.current(measured)
    if not isinstance(array, Array):
        raise Unsure
    if dims.rank(array.dims) is not None and not -len(array.dims) <= position < len(array.dims):
        problem = f"The shape {dims.show(array.dims)} has no axis {position}"
        raise dims.wrong_rank(problem, "Count axes from 0, or from -1 at the end", array.dims)
    shape, [axis] = dims.located(array.dims, [position], "The shape")
    return identities.measure(place.host.state, array, shape, place.origin)[axis] or INT


def part(series: Items, cut: Slice) -> Items:
    given = (cut.start, cut.stop, cut.step)
    start, stop, step = numbers = [sizes.number_of(each) for each in given]
    known = step != 0 and all(
        n is not None or v == PYTHON_NONE for n, v in zip(numbers, given, strict=True)
    )
    run = dims.variadic_in(series.items)
    if known and run is not None:
        # Each bound must fall on the side of the variadic from which it is counted.
        bounds = [each for each in (start, stop) if each is not None]
        known = step is None and all(run + 1 - len(series.items) <= each <= run for each in bounds)
        known = known and not (start is not None and stop is not None and start < 0 <= stop)
    if not known:
        return Items((VARIADIC,), joins.element_of(series))
    return Items(series.items[start:stop:step], series.each)


def store(state: State, sequence: List, index: Value, value: Value) -> None:
    """`sequence[index] = value`."""
    series, position = sequence.content, sizes.number_of(index)
    count = dims.rank(series.items)
    if count is not None and position is not None and -count <= position < count:
        items = list(series.items)
        items[position] = value
        state.write(sequence, None, joins.tuple_of(items))
    elif series is not ANY_ITEMS and values.is_whole(index):
        items = [e if isinstance(e, Variadic) else joins.join(e, value) for e in series.items]
        state.write(sequence, None, joins.tuple_of(items, joins.join(series.each, value)))
    else:
        escape(state, (sequence, value))


def extend(state: State, sequence: List, added: Value) -> None:
    _change(state, sequence, lambda series: concatenated([series, iterated(added)]), added)


def _change(state: State, sequence: List, change: Callable[[Items], Items], added: Value) -> None:
    # Code that we do not follow may hold a list of which nothing is known, and change it again.
    if sequence.content is ANY_ITEMS:
        escape(state, [added])
    else:
        state.write(sequence, None, change(sequence.content))


def _fixed(sequence: List) -> list[Value]:
    items = values.fixed_items(sequence)
    if items is None:
        raise Unsure
    return list(items)


def _append(sequence: List, call: Call) -> Value:
    effects.note_store(call.host, sequence, Items(tuple(call.arguments)), "a list")
    extend(call.host.state, sequence, Items(tuple(call.arguments)))
    return PYTHON_NONE


def _extend(sequence: List, call: Call) -> Value:
    effects.note_store(call.host, sequence, Items(tuple(call.arguments)), "a list")
    extend(call.host.state, sequence, next(iter(call.arguments), UNKNOWN))
    return PYTHON_NONE


def _insert(sequence: List, call: Call) -> Value:
    items = _fixed(sequence)
    if len(call.arguments) != 2:
        raise Unsure
    items.insert(number(call.arguments[0]), call.arguments[1])
    call.host.state.write(sequence, None, joins.tuple_of(items))
    return PYTHON_NONE


def _pop(sequence: List, call: Call) -> Value:
    items, position = _fixed(sequence), number(call.arguments[0]) if call.arguments else -1
    if not -len(items) <= position < len(items):
        raise Unsure
    result = items.pop(position)
    call.host.state.write(sequence, None, Items(tuple(items)))
    return result


def _reverse(sequence: List, call: Call) -> Value:
    _change(call.host.state, sequence, reversed_items, UNKNOWN)
    return PYTHON_NONE


def reversed_items(series: Items) -> Items:
    return Items(
        tuple(VARIADIC if isinstance(e, Variadic) else e for e in series.items[::-1]), series.each
    )


_LIST_METHODS: dict[str, Callable[[List, Call], Value]] = {
    "append": _append,
    "extend": _extend,
    "insert": _insert,
    "pop": _pop,
    "reverse": _reverse,
    "copy": lambda sequence, _: List(Items(sequence.content.items, sequence.content.each)),
}


def method(sequence: Items | List, name: str) -> Operation | None:
    def look_up(call: Call) -> Value:
        found = literals.calculated(getattr(tuple, name), sequence, *call.arguments)
        return found if isinstance(found, Size) else INT

    if name in ("index", "count"):
        return Operation(look_up)
    if isinstance(sequence, List) and name in _LIST_METHODS:
        return Operation(lambda call: _LIST_METHODS[name](sequence, call), (sequence,))
    return None
