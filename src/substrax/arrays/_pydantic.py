"""An array annotation in pydantic's models, dataclasses and `validate_call`."""

import sys
from collections.abc import Callable, Mapping
from functools import partial
from types import FrameType
from typing import Any, cast, get_args

from substrax._extras import require_pydantic
from substrax._spec.array_field import ArrayError, Sizes, files
from substrax.arrays._field import Field
from substrax.arrays._interface import interface_for

_SCOPES = "<substrax sizes>"


def core_schema(field: Field) -> Any:
    require_pydantic("An array field")
    from pydantic_core import core_schema as cs

    def json_schema(_schema: object, _handler: object) -> dict[str, Any]:
        return field.json_schema()

    writer = cs.plain_serializer_function_ser_schema(
        partial(_serialize, field), info_arg=True, when_used="json"
    )
    return cs.with_info_plain_validator_function(
        partial(_validate, field),
        serialization=writer,
        metadata={"pydantic_js_functions": [json_schema]},
    )


def _validate(field: Field, value: Any, info: Any) -> Any:
    sizes = _sizes(info) if field.has_names else {}
    try:
        if info.context is None:
            return field.validate(value, sizes, info.field_name or "", trusted=info.mode != "json")
        run = partial(field.validate, trusted=info.mode != "json")
        return _in_context(info.context, run, value, sizes, info.field_name or "")
    except ArrayError as error:
        from pydantic_core import PydanticCustomError

        make: Any = PydanticCustomError  # It is declared for literal strings only.
        raise make(error.kind, error.message.encode(errors="backslashreplace").decode()) from None


def _serialize(field: Field, value: Any, info: Any) -> Any:
    if interface_for(value) is None:
        from pydantic_core import PydanticSerializationUnexpectedValue

        # This lets a union go on to its next member.
        raise PydanticSerializationUnexpectedValue(f"Expected an array, got {type(value).__name__}")
    if info.round_trip:
        return _in_context(info.context, field.write, value, {}, "")
    return field.as_lists(value)


def _in_context(context: object, call: Callable[..., Any], *arguments: Any) -> Any:
    options = cast("Mapping[str, Any]", context if isinstance(context, Mapping) else {})
    with files(options.get("relative_to"), options.get("root")):
        return call(*arguments)


def _sizes(info: Any) -> Sizes:
    """The named sizes of the model being validated.

    pydantic gives a field no place for state that ends with the validation, and `info.data`,
    which tells one model from the next, takes no weak reference. The frame of the pydantic
    function that began the validation lives exactly as long, so the sizes are kept in it.
    """
    frame: FrameType | None = sys._getframe(1)  # pyright: ignore[reportPrivateUsage]
    while frame is not None and not frame.f_globals.get("__name__", "").startswith("pydantic."):
        frame = frame.f_back
    if frame is None:
        return {}
    scopes: dict[int, tuple[object, Sizes]] = frame.f_locals.setdefault(_SCOPES, {})
    data = info.data
    if id(data) not in scopes:
        scopes[id(data)] = data, _of_other_fields(frame.f_locals.get("model"), info.field_name)
    return scopes[id(data)][1]


def _of_other_fields(model: Any, assigned: str) -> Sizes:
    """Under `validate_assignment` only one field is validated, and the others keep their sizes."""
    sizes: Sizes = {}
    for name, declared in getattr(model.__class__, "__pydantic_fields__", {}).items():
        value = getattr(model, name, None)
        for part in (declared.annotation, *get_args(declared.annotation), *declared.metadata):
            if name != assigned and hasattr(part, "__substrax_field__"):
                field: Field = part.__substrax_field__(declared.annotation)
                if field.holds(value):
                    field.validate(value, sizes, name, trusted=True)
    return sizes
