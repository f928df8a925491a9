"""A custom validator takes a field out of the rules, where it can be seen or is marked."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, TypedDict

import pydantic
from pydantic import PlainValidator, field_validator

from substrax.records import UNKNOWN_FIELDS_REFUSED, CustomValidated

if TYPE_CHECKING:
    from pathlib import Path

from_hex = PlainValidator(bytes.fromhex)
type Hex = Annotated[bytes, PlainValidator(bytes.fromhex)]
OldHex = Annotated[bytes, pydantic.BeforeValidator(bytes.fromhex)]


def made_elsewhere() -> PlainValidator:
    return from_hex


class Signed(TypedDict):
    signature: Hex
    raw: bytes  # finds: record-field


class Message(Signed):
    text: Annotated[str, pydantic.Field(alias=None)]


@dataclass(frozen=True)
class Keys:
    __pydantic_config__ = UNKNOWN_FIELDS_REFUSED

    inline: Annotated[bytes, PlainValidator(bytes.fromhex)]
    named: Annotated[bytes, from_hex]
    aliased: list[Hex]
    abstract: Sequence[Hex]  # finds: record-field
    message: Message
    encoded: pydantic.Base64Bytes
    assigned: OldHex
    decorated: bytes
    marked: CustomValidated[Annotated[bytes, made_elsewhere()]] | None
    unseen: Annotated[bytes, made_elsewhere()]  # finds: record-field
    only_described: Annotated[bytes, "PlainValidator(f)"]  # finds: record-field
    not_imported_at_run_time: "Path"  # finds: record-field

    @field_validator("decorated", mode="before")
    @classmethod
    def decode(cls, text: str) -> bytes:
        return bytes.fromhex(text)
