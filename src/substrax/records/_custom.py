"""Types under a custom validator, which pydantic reads and writes by its own rules."""

import inspect
import json
from collections.abc import Callable, Mapping
from functools import cached_property, partial
from typing import Annotated, Any, NewType, get_args, get_origin

from pydantic_core import PydanticSerializationError, ValidationError, core_schema

from substrax._spec.tree import Node
from substrax.records import _json, _metadata
from substrax.records._adapted import Adapted
from substrax.records._errors import Refused, custom_error, refuse
from substrax.records._folders import folder_of
from substrax.records._hiding import shown
from substrax.records._metadata import Metadata, MethodSerializer
from substrax.typing import JsonValue

_FUNCTIONAL = frozenset({"BeforeValidator", "AfterValidator", "WrapValidator", "PlainValidator"})


def adapter(annotation: Any, metadata: Metadata = (), **config: Any) -> Any:
    # Imported here because it takes 100 ms, and most records never need it.
    from pydantic import TypeAdapter

    # An adapter takes a config only for a type that cannot have its own, as a NewType cannot.
    hidden: Any = NewType
    target = hidden("Value", Annotated[annotation, *metadata] if metadata else annotation)
    settings: Any = {"arbitrary_types_allowed": True, "ser_json_inf_nan": "constants", **config}
    return TypeAdapter[Any](target, config=settings)


def around(schema: Any, metadata: Metadata) -> Any:
    """A schema of ours inside validators, which so see the record's other fields as usual."""
    from pydantic import GetCoreSchemaHandler

    class Handler(GetCoreSchemaHandler):
        def __call__(self, source_type: Any, /) -> Any:
            return schema

        def generate_schema(self, source_type: Any, /) -> Any:
            return core_schema.any_schema()

    for item in metadata:
        if type(item).__name__ in _FUNCTIONAL:
            schema = item.__get_pydantic_core_schema__(Any, Handler())
        else:
            check = core_schema.no_info_plain_validator_function(
                adapter(Any, (item,)).validate_python
            )
            schema = core_schema.chain_schema([schema, check])
    return schema


class Custom:
    def __init__(self, annotation: Any, metadata: Metadata, declared: Node | None) -> None:
        self.declared = declared
        """The type under the validators, by which unquoted text is understood."""
        if get_origin(annotation) is Annotated:
            annotation, *inner = get_args(annotation)
            metadata = (*inner, *metadata)
        self._annotation = annotation
        self.model_config: Mapping[str, Any] = getattr(annotation, "model_config", {})
        self._metadata = tuple(_metadata.flattened(metadata))
        self._serializer = next((m for m in metadata if isinstance(m, MethodSerializer)), None)

    def schema(self, config: Mapping[str, Any], *, closed: bool, catches: bool) -> Any:
        functional = [type(item).__name__ in _FUNCTIONAL for item in self._metadata]
        first = functional.index(True) if any(functional) else len(functional)
        own = adapter(self._annotation, self._metadata[:first], **config)
        inner = Adapted(own, config, self.write, closed=closed)
        read = core_schema.no_info_plain_validator_function(partial(_read_inner, inner))
        schema = around(read, self._metadata[first:])
        return core_schema.no_info_wrap_validator_function(_caught, schema) if catches else schema

    @cached_property
    def _writer(self) -> Any:
        return adapter(self._annotation, self._metadata)

    def write(self, value: object, record: object = None) -> JsonValue:
        dump = partial(
            self._writer.dump_python,
            mode="json",
            round_trip=True,
            warnings=False,
            fallback=_json.unboxed,
        )
        try:
            written = dump(value) if self._serializer is None else self._by_method(value, record)
        except (PydanticSerializationError, Refused, ValueError) as error:
            message = f"Its validator has no serializer that makes JSON of it: {shown(str(error))}"
            raise refuse("not_json", "...", message) from None
        return _json.copy_for_writing(written)

    def _by_method(self, value: object, record: object) -> Any:
        import pydantic

        assert self._serializer is not None
        options, method = self._serializer.options, self._serializer.method
        takes_self = next(iter(inspect.signature(method).parameters)) == "self"
        bound: Callable[..., Any] = method.__get__(record) if takes_self else method
        serializer = getattr(pydantic, f"{options.mode.title()}Serializer")
        metadata = (*self._metadata, serializer(bound, when_used=options.when_used))
        return adapter(self._annotation, metadata).dump_python(value, mode="json", warnings=False)


def _caught(value: object, read: Callable[[Any], Any]) -> Any:
    try:
        return read(value)
    except ValidationError:
        raise
    except Exception as error:
        message = (
            f"Input would not read back: its validator raises {type(error).__name__} on what is "
            "written. Give it a serializer that writes what the validator takes"
        )
        raise custom_error("round_trip", message) from None


def _read_inner(inner: Any, value: object) -> Any:
    """The value under the validators: JSON as it came, or an object that one of them made."""
    try:
        text = json.dumps(_json.copy_for_reading(value))
    except Refused:
        return inner.validate_python(value, strict=True)
    with folder_of(value):
        return inner.validate_json(text, strict=True)
