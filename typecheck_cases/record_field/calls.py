"""Every way in which a class becomes a record. Each class here is reached by one of them."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

from substrax import records
from substrax.records import Record, dump_record, load_record, record_schema, save_record
from substrax.records import read_record as read
from substrax.typing import JsonValue


@dataclass(frozen=True)
class Read:
    raw: bytes  # finds: record-field


@dataclass(frozen=True)
class Dumped:
    raw: bytes  # finds: record-field


@dataclass(frozen=True)
class Loaded:
    raw: bytes  # finds: record-field


@dataclass(frozen=True)
class Saved:
    raw: bytes  # finds: record-field


@dataclass(frozen=True)
class Described:
    raw: bytes  # finds: record-field


def directly(saved: Saved | None) -> None:
    read(Read, {})
    records.read_record(data={}, record_type=Read)
    dump_record(Dumped(b""))
    load_record(Loaded, "run.json")
    record_schema(Described)
    if saved is not None:
        save_record(saved, "run.json")


@dataclass(frozen=True)
class ReadsItself:
    raw: bytes  # finds: record-field

    @classmethod
    def from_dict(cls, data: Mapping[str, JsonValue]) -> Self:
        return read(cls, data)


class JsonMixin:
    label: str = ""

    @classmethod
    def from_dict(cls, data: Mapping[str, JsonValue]) -> Self:
        return read(cls, data)

    def to_dict(self) -> dict[str, JsonValue]:
        return dump_record(self)


@dataclass(frozen=True)
class ThroughMixin(JsonMixin):
    raw: bytes  # finds: record-field


@dataclass(frozen=True)
class MixinNeverUsed(JsonMixin):
    raw: bytes


ThroughMixin.from_dict({})


@dataclass(frozen=True)
class Bound:
    raw: bytes  # finds: record-field


@dataclass(frozen=True)
class PassedLater:
    raw: bytes  # finds: record-field


read_bound = functools.partial(read, Bound)
save_here = partial(save_record, path="run.json")
save_here(PassedLater(b""))


@dataclass(frozen=True)
class Wrapped:
    raw: bytes  # finds: record-field


@dataclass(frozen=True)
class Listed:
    raw: bytes  # finds: record-field


@dataclass(frozen=True)
class ListedBeside:
    raw: bytes  # finds: record-field


@dataclass(frozen=True)
class ListedInPartial:
    raw: bytes  # finds: record-field


@dataclass(frozen=True)
class Stored:
    raw: bytes  # finds: record-field


@dataclass(frozen=True)
class Fetched:
    raw: bytes  # finds: record-field


@dataclass(frozen=True)
class OnlyContext:
    raw: bytes


def load[R: Record](name: str, cls: type[R], context: object = None) -> R:
    return load_record(cls, name)


def dump_all(items: Sequence[Record]) -> list[JsonValue]:
    return [dump_record(item) for item in items]


class Store[R: Record]:
    def __init__(self, cls: type[R]) -> None:
        self.cls = cls

    def fetch[Other: Record](self, cls: type[Other]) -> Other:
        return load_record(cls, "other.json")


def not_a_wrapper[T](cls: type[T]) -> type[T]:
    return cls


load("run.json", Wrapped, OnlyContext(b""))
dump_all([Listed(b""), ListedBeside(b"")])
partial(dump_all, [Listed(b""), ListedInPartial(b"")])
Store(Stored).fetch(Fetched)
not_a_wrapper(OnlyContext)
