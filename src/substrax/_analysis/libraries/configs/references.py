"""The `FieldReference` of ml_collections, and the types by which a field keeps to one kind."""

import operator
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from substrax._analysis.domain import sizes, values
from substrax._analysis.domain.calls import Call
from substrax._analysis.domain.escaping import escape
from substrax._analysis.domain.mismatch import Unsure
from substrax._analysis.domain.sizes import Size
from substrax._analysis.domain.values import (
    PYTHON_NONE,
    UNKNOWN,
    Constant,
    Items,
    List,
    Name,
    Object,
    Value,
)
from substrax._analysis.libraries.classes import LibraryClass, Method
from substrax._analysis.libraries.python import literals
from substrax._analysis.libraries.rows import Arguments

_DEEPEST = 16
PLAIN_TYPES = ("int", "float", "bool", "str", "tuple", "list")
# The types that a field of each type takes, beside its own.
_ALSO_TAKEN = {"float": ("int", "bool"), "int": ("bool",), "tuple": ("list",), "list": ("tuple",)}


def _reflected(function: Callable[..., Any], own: Any, other: Any) -> Any:
    return function(other, own)


_ARITHMETIC: dict[str, Callable[..., Any]] = {
    name: getattr(operator, name) for name in ("add", "sub", "mul", "truediv", "floordiv", "mod")
}
_OPERATIONS: dict[str, Callable[..., Any]] = {
    **{f"__{name}__": function for name, function in _ARITHMETIC.items()},
    **{f"__r{k}__": partial(_reflected, f) for k, f in _ARITHMETIC.items()},
    **{"to_int": int, "to_float": float, "to_str": str},
}


class _Reference(LibraryClass):
    """Its slots are a type, and a value or else an operation with its operands."""

    def changeable(self, instance: Object) -> Sequence[str]:
        return ["value", "operation"]

    def unsettled(self, instance: Object) -> Sequence[str]:
        return self.changeable(instance)

    def read(self, instance: Object, name: str, call: Call) -> Value | None:
        return self.bound(instance, name)


def as_reference(value: Value | None) -> Object | None:
    return value if isinstance(value, Object) and value.cls is REFERENCE else None


def type_of(value: Value) -> str | None:
    """The name of its class, if that is one of Python's plain ones."""
    if reference := as_reference(value):
        return values.text_of(reference.slots["type"])
    if isinstance(value, Constant):
        name = type(value.value).__name__
        return name if name in (*PLAIN_TYPES, "NoneType") else None
    if sizes.number_of(value) is not None:
        return "int"
    if isinstance(value, Items | List) and values.fixed_items(value) is not None:
        return "list" if isinstance(value, List) else "tuple"
    return value.kind if isinstance(value, values.Scalar) and value.kind == "str" else None


def fits(value: Value, field: str | None) -> bool:
    """False only if a field of that type is sure to refuse the value."""
    given = type_of(value)
    if given not in PLAIN_TYPES or field not in PLAIN_TYPES or as_reference(value):
        return True
    return given == field or given in _ALSO_TAKEN.get(field, ())


def cast(value: Value, field: str | None) -> Value:
    """The value as a field of that type holds it."""
    series = values.items_of(value)
    if field == "float" and type_of(value) in ("int", "bool") and not as_reference(value):
        return literals.calculated(float, value)
    if series and field == "list":
        return value if isinstance(value, List) else List(series)
    return series if series and field == "tuple" else value


def resolved(value: Value, depth: int = _DEEPEST) -> Value:
    """What reading a field gives."""
    reference = as_reference(value)
    if reference is None:
        return value
    held: Value = reference.slots["value"]
    operation: Value = reference.slots["operation"]
    if depth and operation == PYTHON_NONE:
        return resolved(held, depth - 1)
    function = _OPERATIONS.get(values.text_of(operation) or "")
    if not depth or function is None:
        return UNKNOWN
    operands = [resolved(each, depth // 2) for each in values.fixed_items(held) or (UNKNOWN,)]
    if PYTHON_NONE in operands:
        return PYTHON_NONE if operation.__class__ is Constant and len(operands) > 1 else UNKNOWN
    is_arithmetic = all(type_of(each) in ("int", "float") for each in operands)
    result = literals.calculated(function, *operands) if is_arithmetic else UNKNOWN
    origin = next((each.origin for each in operands if isinstance(each, Size)), None)
    return result.set_at(origin, as_setting=True) if isinstance(result, Size) else result


def _slots(value: Value, kind: str | None, operation: str | None = None) -> dict[str, Value]:
    return {
        "value": value if operation else cast(value, kind),
        "type": UNKNOWN if kind is None else Constant(kind),
        "operation": Constant(operation),
    }


def reference_to(value: Value, call: Call) -> Object:
    return Object(REFERENCE, call.origin, _slots(value, type_of(value)))


def assign(reference: Object, value: Value, call: Call) -> None:
    call.host.state.write(reference, "value", cast(value, type_of(reference)))
    call.host.state.write(reference, "operation", PYTHON_NONE)


def _declared_type(given: Arguments) -> str | None:
    written = given.get("field_type")
    name = written.name.removeprefix("builtins.") if isinstance(written, Name) else None
    return name if name in (*PLAIN_TYPES, "object") else None


def _attributes(given: Arguments) -> dict[str, Value]:
    default = given.get("default")
    if given.has("op") or isinstance(default, values.Dict):
        raise Unsure
    return _slots(default, _declared_type(given) if given.has("field_type") else type_of(default))


def placeholder(given: Arguments) -> Value:
    return Object(REFERENCE, given.call.origin, _slots(PYTHON_NONE, _declared_type(given)))


def _operated(name: str, reference: Object, given: Arguments) -> Value:
    kind = name.removeprefix("to_") if name.startswith("to_") else type_of(reference)
    others = given.rest if name.startswith("__r") else [cast(each, kind) for each in given.rest]
    return Object(REFERENCE, given.call.origin, _slots(Items((reference, *others)), kind, name))


def _set(reference: Object, given: Arguments) -> Value:
    value = given.get("value")
    if isinstance(value, values.Dict):
        escape(given.state, [value])
    assign(reference, value, given.call)
    return PYTHON_NONE


REFERENCE: LibraryClass = _Reference(
    "FieldReference",
    "default field_type op required",
    _attributes,
    {
        "get": Method("", lambda reference, _: resolved(reference), computes=False),
        "set": Method("value type_safe", _set, computes=False),
        "identity": Method("", lambda own, given: reference_to(own, given.call), computes=False),
        **{name: Method("*", partial(_operated, name), computes=False) for name in _OPERATIONS},
    },
)
