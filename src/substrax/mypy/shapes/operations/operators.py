"""Python's operators, on arrays, sizes and tuples."""

import operator
from collections.abc import Callable
from typing import Any

from substrax._spec.shapes import MOST_AXES
from substrax.mypy.shapes import comparing, dims, promotion, sizes, values
from substrax.mypy.shapes.dims import GAP
from substrax.mypy.shapes.operations import table
from substrax.mypy.shapes.operations.arguments import as_array, require_dtype, require_one_element
from substrax.mypy.shapes.promotion import FLOAT64, INT64
from substrax.mypy.shapes.sizes import Size
from substrax.mypy.shapes.values import (
    INT,
    NONE,
    Array,
    Call,
    Constant,
    Items,
    Library,
    Opaque,
    Scalar,
    Slice,
    Value,
)

_FUNCTIONS = {
    **{"+": "add", "-": "subtract", "*": "multiply", "/": "divide", "//": "floor_divide"},
    **{"%": "mod", "**": "power", "@": "matmul", "<<": "left_shift", ">>": "right_shift"},
    **{"&": "bitwise_and", "|": "bitwise_or", "^": "bitwise_xor"},
    **{"==": "equal", "!=": "not_equal", "<": "less", "<=": "less_equal"},
    **{">": "greater", ">=": "greater_equal"},
}
# Whatever is added to an array is taken for an array or a number. What it is compared with is not.
_TAKE_THE_UNKNOWN = frozenset({"+", "-", "*", "/", "**", "@"})
_ON_SIZES = {"+": sizes.add, "-": sizes.subtract, "*": sizes.multiply, "//": sizes.floor_divide}
_TESTS: dict[str, Callable[[Any, Any], bool]] = {
    **{"==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le},
    **{">": operator.gt, ">=": operator.ge, "is": operator.eq, "is not": operator.ne},
}


def _on_arrays(symbol: str, call: Call) -> Value:
    arrays = [as_array(each) for each in call.arguments]
    if symbol not in _TAKE_THE_UNKNOWN and any(
        array == Array() and array is not given
        for array, given in zip(arrays, call.arguments, strict=True)
    ):
        return None
    home = "jax.numpy" if promotion.library_of(arrays) is Library.JAX else "numpy"
    return table.apply(f"{home}.{_FUNCTIONS[symbol]}", call, call.origin.what.strip('"'))


def binary(symbol: str, call: Call) -> Value:
    a, b = call.arguments
    if isinstance(a, Array) or isinstance(b, Array):
        return None if _may_repeat_a_list(symbol, a, b) else _on_arrays(symbol, call)
    if isinstance(a, Items) or isinstance(b, Items):
        return _on_items(symbol, a, b)
    if isinstance(a, Size | Opaque) and isinstance(b, Size | Opaque):
        size = _on_sizes(symbol, values.as_size(a), values.as_size(b))
        if isinstance(a, Opaque) or isinstance(b, Opaque):
            return size and Opaque(size)
        if size is not None:
            return size
    return _on_scalars(symbol, a, b)


def _may_repeat_a_list(symbol: str, a: Value, b: Value) -> bool:
    """As one of NumPy's integers does."""
    is_scalar = any(isinstance(each, Array) and each.dims in ((), dims.UNKNOWN) for each in (a, b))
    return symbol == "*" and is_scalar and any(isinstance(each, Items) for each in (a, b))


def _on_sizes(symbol: str, a: Size | None, b: Size | None) -> Size | None:
    x, y = sizes.number_of(a), sizes.number_of(b)
    if symbol == "**" and y is not None and 0 <= y <= MOST_AXES:
        return sizes.product_of([a] * y)
    if symbol == "%":
        comparing.note_comparison([a, b])
        return sizes.exactly(x % y) if x is not None and y else None
    return _ON_SIZES[symbol](a, b) if symbol in _ON_SIZES else None


def _on_scalars(symbol: str, a: Value, b: Value) -> Value:
    if Scalar("Path") in (a, b):
        return Scalar("Path")
    kinds = {as_array(each).dtype for each in (a, b)}
    if symbol not in (*_ON_SIZES, "/", "%", "**") or not kinds <= {INT64, FLOAT64, INT64 | FLOAT64}:
        return None
    if symbol == "/" or FLOAT64 in kinds:
        return values.FLOAT
    return INT if kinds == {INT64} and symbol != "**" else values.REAL


def _on_items(symbol: str, a: Value, b: Value) -> Value:
    if symbol == "+" and isinstance(a, Items) and isinstance(b, Items):
        gaps = [each.each for each in (a, b) if GAP in each.items]
        items = dims.chained(a.items + b.items)
        exact = len(items) == len(a.items) + len(b.items)
        return values.bounded(Items(items, a.mutable, gaps[0] if gaps and exact else None))
    row, times = (a, b) if isinstance(a, Items) else (b, a)
    if symbol != "*" or not isinstance(row, Items) or not (isinstance(times, Size) or times == INT):
        return None
    count = sizes.number_of(times)
    if count is None or count * max(len(row.items), 1) > MOST_AXES or GAP in row.items:
        return Items((GAP,), row.mutable, values.element_of(row))
    return values.bounded(Items(row.items * count, row.mutable))


def in_place(symbol: str, call: Call) -> Value:
    """`a += b`. NumPy writes into `a`, and JAX makes a new array."""
    a, b = call.arguments
    result = binary(symbol, call)
    if isinstance(a, Items) and a.mutable:
        values.forget(a)
        return None
    if isinstance(a, Array) and isinstance(result, Array) and a.library is not Library.JAX:
        # A NumPy array with no axes may be a scalar, which cannot be written into.
        if a.library is not Library.NUMPY or not any(dim is not GAP for dim in a.dims):
            return Array(result.dims, a.dtype | result.dtype)
        if symbol != "@" and as_array(b).library is not Library.JAX:
            dims.fit_into(as_array(b).dims, a.dims, f'"{symbol}="')
            _check_cast(symbol, a, result)
            return a if as_array(b).library is not Library.EITHER else Array(a.dims)
    return result


def _check_cast(symbol: str, target: Array, result: Array) -> None:
    inexact = promotion.FLOAT | promotion.COMPLEX
    if result.library is Library.NUMPY and result.dtype <= inexact:
        require_dtype(
            target, inexact, f'"{symbol}="', f"Write a = a {symbol} b, or convert it first"
        )


def tested(value: Value) -> bool | None:
    """The truth of a condition."""
    if size := values.as_size(value):
        comparing.note_comparison([size, None])
    require_one_element(value, "A condition", "Reduce it with .any() or .all()")
    return values.truth(value)


def unary(symbol: str, call: Call) -> Value:
    [value] = call.arguments
    if symbol == "not":
        truth = tested(value)
        return values.BOOL if truth is None else Constant(not truth)
    if isinstance(value, Array):
        name = {"-": "negative", "+": "positive", "~": "invert"}[symbol]
        home = "jax.numpy" if value.library is Library.JAX else "numpy"
        return table.apply(f"{home}.{name}", call, symbol)
    return binary(symbol, call.after(sizes.ZERO)) if symbol != "~" else None


def compare(symbol: str, call: Call) -> Value:
    a, b = call.arguments
    if symbol in _FUNCTIONS and (isinstance(a, Array) or isinstance(b, Array)):
        return _on_arrays(symbol, call)
    verdict = _verdict(symbol, a, b) if symbol in _TESTS else None
    if verdict is not None:
        return Constant(verdict)
    if NONE not in (a, b):
        _note(a, b)
    return None if any(isinstance(each, Opaque | None) for each in (a, b)) else values.BOOL


def _verdict(symbol: str, a: Value, b: Value) -> bool | None:
    if isinstance(a, Size) and isinstance(b, Size):
        gap = sizes.number_of(sizes.subtract(a, b))
        return None if gap is None else _TESTS[symbol](gap, 0)
    if symbol[0] in "<>":
        return None
    if isinstance(a, Constant) and isinstance(b, Constant):
        return _TESTS[symbol](a.value, b.value)
    # An array or a layer may stand for one that is optional.
    if NONE in (a, b) and all(isinstance(each, Constant | Size | Items) for each in (a, b)):
        return _TESTS[symbol](0, 1)
    first, second = values.fixed_items(a), values.fixed_items(b)
    if first is None or second is None or symbol[0] == "i":
        return None
    pairs = [_verdict("==", x, y) for x, y in zip(first, second, strict=False)]
    if len(first) != len(second) or False in pairs:
        return symbol == "!="
    return None


def _note(a: Value, b: Value) -> None:
    if isinstance(a, Items) and isinstance(b, Items) and dims.rank(a.items) == dims.rank(b.items):
        for i, j in dims.paired(a.items, b.items):
            _note(a.items[i], b.items[j])
        if dims.rank(a.items) is not None:
            return
    plain = isinstance(a, Size) and isinstance(b, Size)
    comparing.note_comparison([*values.sizes_in(a), *values.sizes_in(b), *[None] * (not plain)])


def item(row: Items, index: Value) -> Value:
    """`row[index]`."""
    if isinstance(index, Slice):
        return _part(row, index)
    place = sizes.number_of(index)
    if place is None:
        is_one = isinstance(index, Size) or index == INT
        values.forget(None if is_one else Items(row.items))
        return values.element_of(row) if is_one else None
    gap = dims.gap_in(row.items)
    known = row.items if gap is None else row.items[:gap] if place >= 0 else row.items[gap + 1 :]
    if -len(known) <= place < len(known):
        return known[place]
    if gap is None and row.is_shape:
        shape = tuple(map(dims.size, row.items))
        problem = f"The shape {dims.show(shape)} has no axis {place}"
        raise dims.wrong_rank(problem, "Count axes from 0, or from -1 at the end", shape)
    return None if gap is None else values.element_of(row)


def _part(row: Items, part: Slice) -> Value:
    given = (part.start, part.stop, part.step)
    start, stop, step = numbers = [sizes.number_of(each) for each in given]
    known = step != 0 and all(
        n is not None or v == NONE for n, v in zip(numbers, given, strict=True)
    )
    gap = dims.gap_in(row.items)
    if known and gap is not None:
        # Each bound must fall on the side of the gap from which it is counted.
        bounds = [each for each in (start, stop) if each is not None]
        known = step is None and all(gap + 1 - len(row.items) <= each <= gap for each in bounds)
        known = known and not (start is not None and stop is not None and start < 0 <= stop)
    if not known:
        return Items((GAP,), row.mutable, values.element_of(row))
    return Items(row.items[start:stop:step], row.mutable, row.each)
