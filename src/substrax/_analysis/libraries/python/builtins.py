"""Python's functions of numbers and of single values."""

import math
from collections.abc import Callable
from typing import Any

from substrax._analysis.domain import (
    dims,
    identities,
    joins,
    learning,
    promotion,
    pytrees,
    reaching,
    sizes,
    values,
)
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.values import (
    FLOAT,
    INT,
    PYTHON_NONE,
    UNKNOWN,
    Array,
    Constant,
    Dict,
    Dtype,
    Items,
    Name,
    Slice,
    Unknown,
    Value,
)
from substrax._analysis.libraries import donation
from substrax._analysis.libraries.python import conditions, dictionaries, literals
from substrax._analysis.libraries.rows import (
    Arguments,
    Row,
    Rule,
    always,
    forwarding,
    require_one_element,
)

BUILTINS = ("builtins",)


def _len(call: Arguments) -> Value:
    value = joins.present(call.get("x"))
    if isinstance(value, Array) and value.dims:
        shape = dims.exposed(value.dims, 1, 0)
        return identities.measure(call.state, value, shape, call.call.origin)[0] or INT
    if (known := values.entries_of(value)) and known.is_complete:
        return sizes.exactly(len(known.entries))
    if isinstance(steps := getattr(value, "steps", None), range):
        return sizes.exactly(len(steps))
    if count := pytrees.repeats_in(value):
        return sizes.exactly(count)
    items = values.fixed_items(value)
    return INT if items is None else sizes.exactly(len(items))


def _calculated(function: Callable[..., Any], otherwise: Value) -> Rule:
    def rule(call: Arguments) -> Value:
        result = literals.calculated(function, *call.call.arguments)
        return otherwise if isinstance(result, Unknown) else result

    return rule


def _whole(function: Callable[..., Any]) -> Rule:
    """A rounding, which leaves a size as it is."""

    def rule(call: Arguments) -> Value:
        value = call.get("x")
        size = value.size if isinstance(value, values.Scalar) else None
        if function is int and isinstance(value, Unknown) and value.identity:
            size = value.identity.size
        if isinstance(value, Size) or (size and (function is int or function is math.floor)):
            return size or value
        return _calculated(function, INT)(call)

    return rule


def _float(call: Arguments) -> Value:
    donation.read(call.call, [call.get("x")])
    require_one_element(call.get("x"), call.name, "Reduce it, with .mean() or .sum()")
    return _calculated(float, FLOAT)(call)


def _on_an_array(name: str, otherwise: Rule) -> Rule:
    def rule(call: Arguments) -> Value:
        is_array = isinstance(joins.present(call.get("x")), Array)
        return call.call.to(Name(f"array.{name}")) if is_array else otherwise(call)

    return rule


def _abs(call: Arguments) -> Value:
    value = joins.present(call.get("x"))
    if not isinstance(value, Array):
        return _calculated(abs, joins.some_number([value]) or UNKNOWN)(call)
    return call.call.to(
        Name("jax.numpy.abs" if value.library is values.Library.JAX else "numpy.abs")
    )


def _extreme(function: Callable[..., Any]) -> Rule:
    def rule(call: Arguments) -> Value:
        given = call.rest if len(call.rest) != 1 else values.fixed_items(call.rest[0])
        if not given:
            raise Unsure
        if all(sizes.number_of(each) is not None for each in given):
            chosen: Value = function(given, key=sizes.number_of)
            return chosen
        # After `min(n, m)`, code may rely on which it is.
        for other in given[1:]:
            learning.note_test(call.state, values.as_size(given[0]), values.as_size(other))
        return _calculated(function, joins.some_number(given) or UNKNOWN)(call)

    return rule


def _divmod(call: Arguments) -> Value:
    known = _calculated(divmod, UNKNOWN)(call)
    a, b = dims.size(call.get("x")), dims.size(call.get("y"))
    if not isinstance(known, Unknown) or not (a and b):
        return known
    learning.note_test(call.state, a, b)
    return Items((sizes.floor_divide(a, b) or INT, INT))


def _slice(call: Arguments) -> Value:
    if not 0 < (dims.rank(call.rest) or 0) <= 3:
        raise Unsure
    given = [PYTHON_NONE, *call.rest] if len(call.rest) == 1 else call.rest
    return Slice(*[*given, PYTHON_NONE][:3])


def _str(call: Arguments) -> Value:
    is_plain = len(call.rest) == 1 and isinstance(call.rest[0], Size | Constant)
    return _calculated(str, values.STRING)(call) if is_plain else values.STRING


def _deepcopy(call: Arguments) -> Value:
    """A new array is no donated one, and is meant to repeat a key."""
    if isinstance(value := call.get("x"), Array):
        return value.shaped(value.dims)
    if not isinstance(value, values.Object) or not value.is_exact or value.cls.children(value):
        raise Unsure
    return reaching.copied(value)


def _print(call: Arguments) -> Value:
    donation.read(call.call, call.rest)
    return PYTHON_NONE


def _dtype(call: Arguments) -> Value:
    return Dtype(promotion.requested(call.get("x"), values.Library.NUMPY))


_OF_FLOATS = (
    *("sqrt", "cbrt", "pow", "hypot", "fabs", "copysign", "erf", "erfc", "gamma", "lgamma"),
    *("log", "log2", "log10", "log1p", "exp", "exp2", "expm1", "radians", "degrees"),
    *("sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh"),
)

ROWS = forwarding(
    Row("len", "x", _len, BUILTINS),
    Row("int", "x", _whole(int), BUILTINS),
    Row("round", "x|number", _on_an_array("round", _whole(round)), BUILTINS),
    Row("float", "x", _float, BUILTINS),
    Row("complex", "* **", always(values.COMPLEX), BUILTINS),
    Row("bool", "x", lambda call: conditions.tested(call.state, call.get("x")), BUILTINS),
    Row("str", "*", _str, BUILTINS),
    Row("deepcopy", "x", _deepcopy, ("copy",)),
    Row("issubclass", "* **", always(values.BOOL), BUILTINS),
    Row("repr format", "* **", always(values.STRING), BUILTINS),
    Row("print", "* **", _print, BUILTINS),
    Row("abs", "x", _abs, BUILTINS),
    Row("min", "*", _extreme(min), BUILTINS),
    Row("max", "*", _extreme(max), BUILTINS),
    Row("divmod", "x y", _divmod, BUILTINS),
    Row("slice", "*", _slice, BUILTINS),
    Row("dict", "* **", lambda call: Dict(dictionaries.given_by(call.call)), BUILTINS),
    Row("ceil", "x", _whole(math.ceil), ("math",)),
    Row("floor", "x", _whole(math.floor), ("math",)),
    Row("trunc", "x", _whole(math.trunc), ("math",)),
    Row("factorial comb perm gcd lcm", "* **", always(INT), ("math",)),
    Row("exp sqrt log", "* **", always(values.COMPLEX), ("cmath",)),
    Row("isqrt", "x", _calculated(math.isqrt, INT), ("math",)),
    *(Row(name, "x y", _calculated(getattr(math, name), FLOAT), ("math",)) for name in _OF_FLOATS),
    Row("debug info warning error", "* **", always(PYTHON_NONE), ("logging", "absl.logging")),
    Row("open", "file mode * **", lambda call: call.call.to(Name("io.open")), BUILTINS),
    Row("dtype", "x|dtype", _dtype, ("numpy", "jax.numpy")),
)
