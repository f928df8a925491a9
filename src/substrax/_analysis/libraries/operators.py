"""Python's operators, on arrays, numbers and sequences, and the record of `operator`."""

import math
import operator
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from substrax._analysis.domain import dims, identities, joins, learning, promotion, sizes, values
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.escaping import escape
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.promotion import COMPLEX128, FLOAT64, INT64
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.values import (
    INT,
    UNKNOWN,
    Array,
    Constant,
    Dict,
    Identity,
    Library,
    List,
    Passing,
    Scalar,
    Unknown,
    Value,
)
from substrax._analysis.libraries import applying, table
from substrax._analysis.libraries.classes import LibraryClass
from substrax._analysis.libraries.numerics import bounds, recording
from substrax._analysis.libraries.package import Package
from substrax._analysis.libraries.python import conditions, dictionaries, literals, sequences
from substrax._analysis.libraries.rows import Arguments, Row, as_array, computed, require_dtype
from substrax._spec.shapes import MOST_AXES

_FUNCTIONS = {
    **{"+": "add", "-": "subtract", "*": "multiply", "/": "divide", "//": "floor_divide"},
    **{"%": "mod", "**": "power", "@": "matmul", "<<": "left_shift", ">>": "right_shift"},
    **{"&": "bitwise_and", "|": "bitwise_or", "^": "bitwise_xor"},
    **{"==": "equal", "!=": "not_equal", "<": "less", "<=": "less_equal"},
    **{">": "greater", ">=": "greater_equal"},
}
# Whatever is added to an array is taken for an array or a number. What it is compared with is not.
_TAKE_THE_UNKNOWN = frozenset({"+", "-", "*", "/", "**", "@"})
_REALS = frozenset({INT64, FLOAT64, INT64 | FLOAT64})
_METHODS = {"+": "add", "-": "sub", "*": "mul", "/": "truediv", "//": "floordiv", "%": "mod"}
_ON_SIZES = {"+": sizes.add, "-": sizes.subtract, "*": sizes.multiply, "//": sizes.floor_divide}
_ON_FLOATS: dict[str, Callable[[Any, Any], Any]] = {
    **{"+": operator.add, "-": operator.sub, "*": operator.mul, "/": lambda a, b: a / b},
    **{"//": lambda a, b: a // b, "**": math.pow},
}


def _noted(symbol: str, call: Call, result: Value) -> Value:
    """For a result that no row has given."""
    function = _FUNCTIONS[symbol]
    if function in bounds.COMPARISONS:
        bounds.note_test(call.arguments)
    is_flat = function in bounds.COMPARISONS or symbol == "//"
    return recording.noted(function, call, result, Passing.NONE if is_flat else Passing.THROUGH)


def _on_arrays(symbol: str, call: Call) -> Value:
    arrays = [as_array(each) for each in call.arguments]
    if symbol not in _TAKE_THE_UNKNOWN and any(
        array == Array() and array is not given
        for array, given in zip(arrays, call.arguments, strict=True)
    ):
        traced = next((each for each in arrays if each.trace and each.trace.is_abstract), None)
        # What has an order against a tracer is a number or an array.
        is_ordered = traced is not None and symbol in ("<", "<=", ">", ">=")
        mask = Array(dtype=promotion.BOOL, library=Library.JAX)
        return _noted(symbol, call, computed(mask, call) if is_ordered else UNKNOWN)
    home = "jax.numpy" if promotion.library_of(arrays) is Library.JAX else "numpy"
    return applying.apply(f"{home}.{_FUNCTIONS[symbol]}", call, call.origin.what)


def _with_tracers_as_arrays(call: Call, *, is_arithmetic: bool) -> Call:
    """A traced value that meets a number is an array, and no other pytree."""
    has_a_number = any(as_array(each).library is Library.PYTHON for each in call.arguments)
    if not is_arithmetic and not has_a_number:
        return call
    operands = [
        replace(identities.as_array(e), library=Library.JAX)
        if type(e) is Unknown and e.trace
        else e
        for e in call.arguments
    ]
    return call.given(operands, {})


def binary(symbol: str, call: Call) -> Value:
    if call.host.traces:
        call = _with_tracers_as_arrays(call, is_arithmetic=symbol in ("-", "/", "**", "@"))
    a, b = call.arguments
    if isinstance(a, Array) or isinstance(b, Array):
        return UNKNOWN if _may_repeat_a_list(symbol, a, b) else _on_arrays(symbol, call)
    if values.items_of(a) or values.items_of(b):
        return sequences.combined(symbol, a, b)
    if isinstance(a, Dict) and isinstance(b, Dict) and symbol == "|":
        return Dict(dictionaries.updated(a.content, b.content))
    result = _on_numbers(symbol, a, b, call)
    return _noted(symbol, call, result) if isinstance(result, Unknown) else result


def _on_numbers(symbol: str, a: Value, b: Value, call: Call) -> Value:
    if isinstance(a, Size | Unknown) and isinstance(b, Size | Unknown):
        size = _on_sizes(symbol, values.as_size(a), values.as_size(b), call)
        if isinstance(a, Unknown) or isinstance(b, Unknown):
            return _unknown_of_size(size, a, b)
        if size is not None:
            return size
    result, scaled = _on_scalars(symbol, a, b), _scaled(symbol, a, b)
    if scaled and isinstance(result, Unknown):
        return _unknown_of_size(scaled, a, b)
    return Scalar("float", scaled) if scaled and result == values.FLOAT else result


def on_objects(symbol: str, call: Call) -> Value:
    """An object's class may give the operator any meaning. That of a library may say which."""
    (a, b), name = call.arguments, _METHODS.get(symbol)
    for own, other, method in ((a, b, f"__{name}__"), (b, a, f"__r{name}__")):
        if isinstance(own, values.Object):
            is_known = isinstance(own.cls, LibraryClass) and method in own.cls.methods
            return call.of(call.host.attribute(own, method), other) if is_known else UNKNOWN
    return UNKNOWN


def _scaled(symbol: str, a: Value, b: Value) -> Size | None:
    """A size times or by a number, rounded down."""
    ratios = [_ratio(each) for each in (a, b)]
    if symbol == "/" and not isinstance(a, Constant):
        return sizes.floor_divide(dims.size(a), dims.size(b))
    if symbol != "*" or ratios.count(None) != 1:
        return None
    ratio, size = (ratios[0], b) if ratios[0] else (ratios[1], a)
    numerator, denominator = map(sizes.exactly, ratio or (1, 1))
    return sizes.floor_divide(sizes.multiply(values.as_size(size), numerator), denominator)


def _ratio(value: Value) -> tuple[int, int] | None:
    """Only for a float that is exact, as 0.25 is and 0.1 is not."""
    number = value.value if isinstance(value, Constant) else None
    is_exact = isinstance(number, float) and 0 < number < 1024 and (number * 64).is_integer()
    return number.as_integer_ratio() if isinstance(number, float) and is_exact else None


def _unknown_of_size(size: Size | None, *operands: Value) -> Value:
    """They may be arrays. If the result is used as a size, they were sizes."""
    identity = Identity()
    identity.size = size
    unknown = [each for each in operands if isinstance(each, Unknown)]
    return Unknown(unknown[0].reason, identity, unknown[0].trace or unknown[-1].trace)


def _may_repeat_a_list(symbol: str, a: Value, b: Value) -> bool:
    """As one of NumPy's integers does."""
    is_scalar = any(isinstance(each, Array) and each.dims in ((), dims.UNKNOWN) for each in (a, b))
    return symbol == "*" and is_scalar and any(values.items_of(each) for each in (a, b))


def _on_sizes(symbol: str, a: Size | None, b: Size | None, call: Call) -> Size | None:
    x, y = sizes.number_of(a), sizes.number_of(b)
    if symbol in ("**", "<<") and y is not None and 0 <= y <= MOST_AXES:
        factors = [a] * y if symbol == "**" else [a, *[sizes.exactly(2)] * y]
        return sizes.product_of(factors)
    if symbol == "%":
        learning.note_test(call.host.state, a, b)
        return sizes.exactly(x % y) if x is not None and y else None
    return _ON_SIZES[symbol](a, b) if symbol in _ON_SIZES else None


def _on_scalars(symbol: str, a: Value, b: Value) -> Value:
    if any(each == Scalar("Path") or literals.is_path(each) for each in (a, b)):
        joined = literals.calculated(_ON_FLOATS["/"], a, b) if symbol == "/" else UNKNOWN
        return joined if isinstance(joined, Constant) else Scalar("Path")
    if symbol == "+" and (texts := [values.text_of(a), values.text_of(b)]) and None not in texts:
        return literals.value_of("".join(filter(None, texts)))
    if symbol == "%" and (text := values.text_of(a)) is not None:
        return literals.formatted(text, text.__mod__, b)
    kinds = {as_array(each).dtype for each in (a, b)}
    if symbol in ("+", "-", "*", "/", "**") and kinds - _REALS == {COMPLEX128}:
        return values.COMPLEX
    if symbol not in (*_ON_SIZES, "/", "%", "**") or not kinds <= _REALS:
        return Unknown(next((e.reason for e in (a, b) if isinstance(e, Unknown)), None))
    if symbol == "/" or FLOAT64 in kinds:
        result = literals.calculated(_ON_FLOATS.get(symbol, math.fmod), a, b)
        return result if isinstance(result, Constant) and symbol != "%" else values.FLOAT
    return INT if kinds == {INT64} and symbol != "**" else values.REAL


def in_place(symbol: str, call: Call) -> Value:
    """`a += b`. NumPy and a list write into `a`, and JAX makes a new array."""
    a, b = call.arguments
    result = binary(symbol, call)
    if isinstance(a, List | Dict):
        if symbol == "+" and isinstance(a, List):
            sequences.extend(call.host.state, a, b)
        else:
            escape(call.host.state, (a, b))
        return a
    if isinstance(a, Array) and isinstance(result, Array) and a.library is not Library.JAX:
        bounds.forget(a)
        # A NumPy array with no axes may be a scalar, which cannot be written into.
        if a.library is not Library.NUMPY or dims.ends(a.dims) == ((), ()):
            either = Array(result.dims, a.dtype | result.dtype, Library.EITHER, result.trace)
            return recording.noted(_FUNCTIONS[symbol], call, either)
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


def unary(symbol: str, call: Call) -> Value:
    [value] = call.arguments
    if isinstance(value, Array):
        name = {"-": "negative", "+": "positive", "~": "invert"}[symbol]
        home = "jax.numpy" if value.library is Library.JAX else "numpy"
        return applying.apply(f"{home}.{name}", call, call.origin.what)
    return binary(symbol, call.after(sizes.ZERO)) if symbol != "~" else UNKNOWN


def compare(symbol: str, call: Call) -> Value:
    if call.host.traces and symbol in _FUNCTIONS:
        call = _with_tracers_as_arrays(call, is_arithmetic=symbol not in ("==", "!="))
    operands = [joins.present(each) for each in call.arguments]
    item, container = call.arguments
    cls = container.cls if isinstance(container, values.Object) else None
    if (
        symbol in ("in", "not in")
        and isinstance(cls, LibraryClass)
        and "__contains__" in cls.methods
    ):
        is_there = call.of(call.host.attribute(container, "__contains__"), item)
        return is_there if symbol == "in" else conditions.negated(is_there)
    if symbol in _FUNCTIONS and any(isinstance(each, Array) for each in operands):
        if symbol in ("==", "!=") and all(isinstance(each, Array | Unknown) for each in operands):
            for hook in table.hooks(call.host):
                hook.on_comparison(call)
        return _on_arrays(symbol, call.given(operands, {}))
    if symbol in _FUNCTIONS and any(_is_computed(each, symbol) for each in operands):
        return _noted(symbol, call, UNKNOWN)
    return conditions.compared(call.host.state, symbol, *call.arguments)


def _is_computed(value: Value, symbol: str) -> bool:
    """Whether it was computed under a derivative, so that comparing it may give a mask."""
    identity = value.identity if isinstance(value, Unknown) else None
    if identity is None or identity.computation is None or identity.size is not None:
        return False
    return symbol not in ("==", "!=") or identity.computation.passing is Passing.NONE


def _as_a_function(name: str, symbol: str) -> Row:
    def rule(given: Arguments) -> Value:
        operands = [joins.present(given.get(each, UNKNOWN)) for each in "ab"]
        if any(isinstance(each, values.Object) for each in operands):
            raise Unsure
        return binary(symbol, given.call.given(operands, {}))

    return Row(name, "a b", rule, ("operator",), computes=False)


_NAMES = {"add": "+", "sub": "-", "mul": "*", "truediv": "/", "floordiv": "//", "matmul": "@"}
PACKAGE = Package({"Python": [_as_a_function(*each) for each in _NAMES.items()]})
