"""What `Annotated`, `Field(...)` and pydantic's decorators say about a field."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator
from typing import Annotated, Any

type Metadata = tuple[Any, ...]


class _Marker:
    def __repr__(self) -> str:
        return "CustomValidated"


MARK = _Marker()

type CustomValidated[T] = Annotated[T, MARK]
"""Marks a type that a pydantic validator of yours reads: `CustomValidated[jax.Array]`.

The type is then left to pydantic, and the plugin accepts it. Each dump reads the value back.
"""


@dataclasses.dataclass(frozen=True, eq=False)
class MethodSerializer:
    """A `@field_serializer`. It has no `Annotated` twin, as it may take the record as `self`."""

    options: Any
    method: Callable[..., Any]


_LIBRARIES = ("pydantic", "annotated_types")
# These have a schema hook like a validator's, but only ever check a value.
_HOOKED_CONSTRAINTS = frozenset({"PathType", "UuidVersion"})
_ALIAS_OPTIONS = ("alias", "validation_alias", "serialization_alias")
# Other tools use a dataclass field's metadata too, and mean other things by words like "pattern".
_METADATA_OPTIONS = (*_ALIAS_OPTIONS, "gt", "ge", "lt", "le", "min_length", "max_length")


def is_field_info(item: object) -> bool:
    """Whether `item` came from `pydantic.Field`. By name, as importing that takes 50 ms."""
    return any(
        (base.__module__, base.__name__) == ("pydantic.fields", "FieldInfo")
        for base in type(item).__mro__
    )


def is_custom(item: object) -> bool:
    hooked = hasattr(item, "__get_pydantic_core_schema__") and not hasattr(
        item, "__substrax_field__"
    )
    ours = item is MARK or isinstance(item, MethodSerializer)
    return ours or (hooked and type(item).__name__ not in _HOOKED_CONSTRAINTS)


def is_constraint(item: object) -> bool:
    """Anything else in `Annotated`, such as a string, is meant for other tools."""
    return any(base.__module__.startswith(_LIBRARIES) for base in type(item).__mro__)


def has_alias(metadata: Iterable[Any]) -> bool:
    return any(
        getattr(item, option) is not None
        for item in metadata
        if is_field_info(item)
        for option in _ALIAS_OPTIONS
    )


def flattened(metadata: Iterable[Any]) -> Iterator[Any]:
    """The constraints and validators alone, taken out of any `Field(...)`."""
    for item in metadata:
        if is_field_info(item):
            yield from item.metadata
        elif item is not MARK and not isinstance(item, MethodSerializer):
            yield item


def of_field(field: dataclasses.Field[Any]) -> Metadata:
    """The `Field(...)` given as a default, or through `dataclasses.field(metadata=...)`."""
    if is_field_info(field.default):
        return (field.default,)
    given = {key: value for key, value in field.metadata.items() if key in _METADATA_OPTIONS}
    if not given:
        return ()
    from pydantic import Field

    return (Field(**given),)


def default_of(field: dataclasses.Field[Any], metadata: Metadata) -> dict[str, Any]:
    """The default as the arguments of `with_default_schema`. Empty if the field is required."""
    default = _default(field, metadata)
    checked = any(info.validate_default for info in filter(is_field_info, metadata))
    return default | {"validate_default": True} if default and checked else default


def _default(field: dataclasses.Field[Any], metadata: Metadata) -> dict[str, Any]:
    if field.default_factory is not dataclasses.MISSING:
        return {"default_factory": field.default_factory}
    if field.default is not dataclasses.MISSING and not is_field_info(field.default):
        return {"default": field.default}
    for info in filter(is_field_info, reversed(metadata)):
        if info.default_factory is not None:
            takes_data = info.default_factory_takes_validated_data
            return {
                "default_factory": info.default_factory,
                "default_factory_takes_data": takes_data,
            }
        if not info.is_required():
            return {"default": info.default}
    return {}


def _decorated(cls: type, kind: str) -> Iterator[tuple[Any, Callable[..., Any]]]:
    """The methods under one of pydantic's decorators, each with the decorator's arguments."""
    found: dict[str, tuple[Any, Callable[..., Any]]] = {}
    for base in reversed(cls.__mro__[:-1]):
        # pydantic's own dataclasses move the arguments from the methods to a table.
        table = getattr(vars(base).get("__pydantic_decorators__"), f"{kind}s", {})
        found |= {name: (each.info, getattr(cls, name)) for name, each in table.items()}
        for name, member in vars(base).items():
            if type(member).__name__ != "PydanticDescriptorProxy":
                continue
            if member.decorator_info.decorator_repr == f"@{kind}":
                found[name] = (member.decorator_info, getattr(cls, name))
    return iter(found.values())


def _validator(mode: str, function: Callable[..., Any]) -> Any:
    import pydantic

    return getattr(pydantic, f"{mode.title()}Validator")(function)


def from_decorators(cls: type, name: str) -> Metadata:
    """A field's `@field_validator` and `@field_serializer` methods, as `Annotated` metadata."""

    def naming_it(kind: str) -> list[tuple[Any, Callable[..., Any]]]:
        return [each for each in _decorated(cls, kind) if {name, "*"} & set(each[0].fields)]

    return (
        *(_validator(info.mode, method) for info, method in naming_it("field_validator")),
        *(MethodSerializer(info, method) for info, method in naming_it("field_serializer")),
    )


def model_validators(cls: type) -> Metadata:
    found = _decorated(cls, "model_validator")
    return tuple(_validator(info.mode, method) for info, method in found)
