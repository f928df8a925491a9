from dataclasses import dataclass
from typing import Any

from record_field.library import Base, Box, Other, Run, Settings

from substrax.records import UNKNOWN_FIELDS_REFUSED, dump_record, read_record


def first_use() -> Run:
    return read_record(Run, {})  # finds: record-field


def said_once(run: Run) -> None:
    dump_record(run)
    read_record(Settings, {})


@dataclass(frozen=True)
class Inherits(Base):
    size: int


@dataclass(frozen=True)
class Overrides(Box[Any]):
    item: int


@dataclass(frozen=True)
class IntBox(Box[int]):
    pass


@dataclass(frozen=True)
class Holds:
    __pydantic_config__ = UNKNOWN_FIELDS_REFUSED

    other: Other  # finds: record-field
    settings: Settings


read_record(Inherits, {})  # finds: record-field
read_record(Overrides, {})
read_record(IntBox, {})
read_record(Box[int], {})
read_record(Box[bytes], {})  # finds: record-field
read_record(Box, {})  # finds: record-field


def holding_anything(box: Box[Any]) -> None:
    dump_record(box)
