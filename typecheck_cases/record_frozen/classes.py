from abc import ABC
from dataclasses import dataclass
from typing import NamedTuple

import pydantic
from flax import struct

from substrax.records import UNKNOWN_FIELDS_REFUSED, dump_record, read_record


@dataclass
class Mutable:  # finds: record-frozen
    size: int


@dataclass(frozen=False)
class Nested:  # finds: record-frozen
    size: int


@dataclass(frozen=True)
class Holder:
    nested: list[Nested]


class Plain:  # finds: record-frozen
    size: int = 0


class Pair(NamedTuple):  # finds: record-frozen
    size: int


class ForgotTheDecorator:  # finds: record-frozen
    __pydantic_config__ = UNKNOWN_FIELDS_REFUSED
    size: int = 0


class OnlyAConfig:
    __pydantic_config__ = UNKNOWN_FIELDS_REFUSED


@dataclass
class InheritsTheConfig(OnlyAConfig):  # finds: record-frozen
    size: int


@struct.dataclass  # pyright: ignore[reportUnknownMemberType]
class Flax:
    size: int


class FlaxNode(struct.PyTreeNode):  # type: ignore[no-untyped-call, unused-ignore]
    size: int


@pydantic.dataclasses.dataclass(frozen=True)
class Pydantic:
    size: int


class Undecorated(Holder):
    pass


class AnyConfig(ABC):
    name: str


@dataclass
class NeverARecord:
    size: int


for_reading = (read_record(Mutable, {}), read_record(Holder, {}), read_record(Pair, {}))
fine = (read_record(Flax, {}), read_record(FlaxNode, {}), read_record(Pydantic, {}))
read_record(Undecorated, {})
read_record(int, {})  # finds: record-frozen
dump_record({"size": 1})  # finds: record-frozen


def dump_each[T](plain: Plain, config: AnyConfig, anything: object, generic: T) -> T:
    dump_record(plain)
    dump_record(config)
    dump_record(anything)
    dump_record(generic)
    return generic
