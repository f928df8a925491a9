"""Between values and the Python constants that they are, for calculating with those."""

import re
from collections.abc import Callable
from pathlib import PurePath
from typing import Any

from substrax._analysis.domain import joins, sizes, values
from substrax._analysis.domain.calls import Call, Operation
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.values import UNKNOWN, Constant, List, Value

_LONGEST_TEXT = 2000
_TEXT_METHODS = frozenset(
    {"lower", "upper", "casefold", "strip", "lstrip", "rstrip", "split", "rsplit", "replace"}
    | {"startswith", "endswith", "removeprefix", "removesuffix", "partition", "join", "count"}
    | {"format"}
)
PATH_PROPERTIES = frozenset({"parent", "parents", "name", "stem", "suffix", "parts"})


def is_path(value: Value) -> bool:
    """Whether it is a `Path` that is known."""
    return isinstance(value, Constant) and isinstance(value.value, PurePath)


def constant_of(value: Value) -> Any:
    """Raises `Unsure` if it is not known."""
    if isinstance(value, Constant):
        return value.value
    if isinstance(value, Size) and value.number is not None:
        return value.number
    items = values.fixed_items(value)
    if items is None:
        raise Unsure
    return tuple(map(constant_of, items))


def value_of(constant: Any) -> Value:
    kind: type = constant.__class__
    if kind is int:
        return sizes.exactly(constant) if abs(constant) < sizes.LARGEST else values.INT
    if kind in (tuple, list):
        series = joins.tuple_of([value_of(each) for each in constant])
        return List(series) if kind is list else series
    if issubclass(kind, PurePath) and len(str(constant)) > _LONGEST_TEXT:
        return values.Scalar("Path")
    return values.STRING if kind is str and len(constant) > _LONGEST_TEXT else Constant(constant)


def calculated(function: Callable[..., Any], *given: Value) -> Value:
    """A pure function of Python's, of constants. Their bounded size bounds its cost."""
    try:
        result = value_of(function(*map(constant_of, given)))
    except (Unsure, ArithmeticError, TypeError, ValueError):
        return UNKNOWN
    return result.set_at(None, as_setting=True) if isinstance(result, Size) else result


def formatted(text: str, fill: Callable[..., str], *given: Value) -> Value:
    """A template with a large or a computed width, or that looks anything up, is not filled."""
    if re.search(r"\d{3}|\*|\{[^}:]*[.\[]|\{[^}]*\{", text) or List in map(type, given):
        return values.STRING
    try:
        found = calculated(fill, *given)
    except LookupError:
        return values.STRING
    return found if isinstance(found, Constant) else values.STRING


def text_method(text: str, name: str) -> Operation | None:
    def run(call: Call) -> Value:
        if name == "format" and not call.keywords:
            return formatted(text, text.format, *call.arguments)
        return UNKNOWN if call.keywords else calculated(getattr(text, name), *call.arguments)

    return Operation(run) if name in _TEXT_METHODS else None
