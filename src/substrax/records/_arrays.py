"""Fields annotated by `substrax.arrays` or jaxtyping, and the sizes that they share."""

from collections.abc import Callable
from contextvars import ContextVar
from functools import partial
from importlib import import_module
from typing import Any

from pydantic_core import core_schema as cs

from substrax._spec import annotations
from substrax._spec.array_field import ArrayError, ArrayField, Sizes
from substrax._spec.tree import Form, Node
from substrax.records._errors import custom_error, refuse
from substrax.records._folders import folder_of
from substrax.records._hiding import shown

_SIZES: ContextVar[Sizes | None] = ContextVar("sizes", default=None)
_FIELD: ContextVar[str] = ContextVar("field", default="")
"""The field being written. When reading, pydantic-core knows."""


def field_of(annotation: Any, annotated: Any) -> ArrayField | None:
    make = getattr(annotation, "__substrax_field__", None)
    field: ArrayField | None = make(annotated) if make else None
    return field


def jaxtyped(cls: Any) -> Node | None:
    """The node of an annotation such as `Float[Array, "n d"]`."""
    holder = getattr(cls, "array_type", None) if cls.__module__ == "jaxtyping" else None
    if not isinstance(holder, type):
        return None
    name = annotations.JAXTYPED.get(f"{holder.__module__}.{holder.__name__}")
    if name is None:
        return None
    # It has no hook of ours that would bring the arrays, and other records must not load NumPy.
    field: ArrayField = import_module("substrax.arrays._jaxtyping").JaxtypedField(cls, name)
    return Node(Form.ARRAY, field.text, source=field)


def names_sizes(holder: Node) -> bool:
    """Whether its own fields name a dimension. A record inside it has names of its own."""
    pending, seen = [field.node for field in holder.fields], set[Node]()
    while pending:
        node = pending.pop()
        if node.form is Form.ARRAY and node.source.has_names:
            return True
        if node not in seen and node.form not in (Form.RECORD, Form.TYPED_DICT):
            seen.add(node)
            pending += [*node.args, *(field.node for field in node.fields)]
    return False


def with_own_sizes(value: Any, convert: Callable[[Any], Any]) -> Any:
    return _while_set(_SIZES, {}, convert, value)


def _while_set[T](variable: ContextVar[T], to: T, call: Callable[..., Any], *arguments: Any) -> Any:
    token = variable.set(to)
    try:
        return call(*arguments)
    finally:
        variable.reset(token)


def in_field(name: str, write: Callable[..., Any]) -> Callable[..., Any]:
    return partial(_while_set, _FIELD, name, write)


def _sizes() -> Sizes:
    sizes = _SIZES.get()
    return {} if sizes is None else sizes


def _discreet(kind: str, message: str) -> str:
    """All but those on shapes may quote a value or a path."""
    return message if kind == "array_shape" else shown(message, "Input is not a valid array here")


def reader(field: ArrayField) -> Any:
    def read(data: Any, info: Any) -> Any:
        try:
            with folder_of(data):
                return field.read(data, _sizes(), info.field_name or "")
        except ArrayError as error:
            raise custom_error(error.kind, _discreet(error.kind, error.message)) from None

    return cs.with_info_plain_validator_function(read)


def writer(field: ArrayField) -> Callable[[Any], Any]:
    def write(array: Any) -> Any:
        try:
            return field.write(array, _sizes(), _FIELD.get())
        except ValueError as error:
            kind = getattr(error, "kind", "array_type")
            raise refuse(kind, array, _discreet(kind, str(error))) from None

    return write
