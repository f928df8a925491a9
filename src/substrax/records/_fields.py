"""Finds the fields of a dataclass, a `NamedTuple` or a `TypedDict` at run time."""

import dataclasses
import typing
from collections.abc import Callable, Iterator, Mapping
from typing import Annotated, Any, get_args, get_origin

import typing_extensions

from substrax._spec import annotations
from substrax._spec.tree import Field, Form, Node, reachable
from substrax.records import _metadata
from substrax.records._metadata import Metadata
from substrax.records._scope import UNEVALUATED, Scope, scope_of

type Lower = Callable[[Any, Metadata, Scope], Node]
type Scopes = Mapping[Any, Scope]

_QUALIFIERS = (typing.Final, typing.Required, typing.NotRequired, typing_extensions.ReadOnly)


def form_of(cls: Any) -> Form | None:
    if dataclasses.is_dataclass(cls):
        return Form.RECORD
    if typing_extensions.is_typeddict(cls):
        return Form.TYPED_DICT
    return Form.NAMED_TUPLE if tuple in cls.__mro__ and hasattr(cls, "_fields") else None


def config_of(cls: Any) -> Mapping[str, Any] | None:
    """A class's own pydantic config. An empty one, as pydantic's dataclasses get, is none."""
    config: Mapping[str, Any] | None = getattr(cls, "__pydantic_config__", None)
    return config or None


def hides_input(root: Node) -> bool:
    """Whether any class in a record sets `hide_input_in_errors`, under a validator too."""
    pending, seen = [root], set[Node]()
    while pending:
        fresh = set(reachable([pending.pop()])) - seen
        seen |= fresh
        pending += [n.source.declared for n in fresh if n.form is Form.CUSTOM and n.source.declared]
    classes = [each.source for each in seen if each.form in (Form.RECORD, Form.TYPED_DICT)]
    configs = [config_of(cls) or {} for cls in classes]
    configs += [each.source.model_config for each in seen if each.form is Form.CUSTOM]
    return any(config.get("hide_input_in_errors") for config in configs)


def fields_of(cls: Any, scopes: Scopes, lower: Lower) -> list[Field]:
    """Each field's `source` is its default, as the arguments of `with_default_schema`."""
    return list(_FINDERS[form_of(cls)](cls, scopes, lower))


def _peeled(annotation: Any, scope: Scope) -> tuple[Any, Metadata, list[object]]:
    """The type itself, and the metadata and qualifiers that may wrap it in any order."""
    metadata: list[Any] = []
    qualifiers: list[object] = []
    while True:
        try:
            annotation = scope.evaluate(annotation)
        except UNEVALUATED:
            break  # Lowering the text refuses it by name.
        origin = get_origin(annotation)
        if origin is not Annotated and origin not in _QUALIFIERS:
            break
        qualifiers.append(origin)
        annotation, *more = get_args(annotation)
        metadata[:0] = more
    return annotation, tuple(metadata), qualifiers


def _declarer(cls: type, declared: dataclasses.Field[Any]) -> type:
    """Subclasses share the `Field` objects of their bases, so the furthest holder made it."""
    return next(
        base
        for base in reversed(cls.__mro__)
        if vars(base).get("__dataclass_fields__", {}).get(declared.name) is declared
    )


def _record_fields(cls: Any, scopes: Scopes, lower: Lower) -> Iterator[Field]:
    real = {each.name for each in dataclasses.fields(cls)}
    renames = (config_of(cls) or {}).get("alias_generator")
    for name, declared in cls.__dataclass_fields__.items():
        # Only this tells an InitVar from a ClassVar without guessing at text.
        if declared._field_type.name == "_FIELD_CLASSVAR":
            continue
        owner = _declarer(cls, declared)
        field = _record_field(cls, declared, scopes.get(owner) or scope_of(owner), lower)
        if name not in real:
            field.node = Node(Form.REFUSED, "InitVar", refusal=annotations.INIT_VAR)
        elif renames:
            field.refusal = annotations.FIELD_ALIAS
        yield field


def _record_field(cls: type, declared: Any, scope: Scope, lower: Lower) -> Field:
    annotation, metadata, _ = _peeled(declared.type, scope)
    if annotation is typing.Final:
        annotation = declared.default.__class__
    metadata += (*_metadata.of_field(declared), *_metadata.from_decorators(cls, declared.name))
    default = _metadata.default_of(declared, metadata)
    node = lower(annotation, metadata, scope)
    return Field(
        declared.name, scope.owner.__name__, node, not default, declared.init, source=default
    )


def _tuple_fields(cls: Any, scopes: Scopes, lower: Lower) -> Iterator[Field]:
    owner = next(base for base in cls.__mro__ if "_fields" in vars(base))
    scope = scopes.get(owner) or scope_of(owner)
    for name in cls._fields:
        annotation, metadata, _ = _peeled(owner.__annotations__.get(name, Any), scope)
        default = {"default": cls._field_defaults[name]} if name in cls._field_defaults else {}
        node = lower(annotation, metadata, scope)
        yield Field(name, owner.__name__, node, required=not default, source=default)


def _dict_fields(cls: Any, scopes: Scopes, lower: Lower) -> Iterator[Field]:
    for name, written in cls.__annotations__.items():
        # A TypedDict copies the annotations of its bases, so the furthest holder declared it.
        owner = [each for each in scopes if each.__annotations__.get(name) is written][-1]
        annotation, metadata, qualifiers = _peeled(written, scopes[owner])
        # `__required_keys__` misses the qualifiers in annotations that are text.
        required = typing.Required in qualifiers or (
            typing.NotRequired not in qualifiers and name in cls.__required_keys__
        )
        node = lower(annotation, metadata, scopes[owner])
        yield Field(name, owner.__name__, node, required=required, source={})


_FINDERS: dict[Form | None, Callable[[Any, Scopes, Lower], Iterator[Field]]] = {
    Form.RECORD: _record_fields,
    Form.NAMED_TUPLE: _tuple_fields,
    Form.TYPED_DICT: _dict_fields,
}
