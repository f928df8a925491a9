from dataclasses import dataclass
from typing import Generic

from typing_extensions import TypeVar

from substrax.records import read_record

T = TypeVar("T", default=int)


@dataclass(frozen=True)
class Box(Generic[T]):
    item: T


read_record(Box, {})


def one() -> None:
    @dataclass(frozen=True)
    class Local:
        raw: bytes  # finds: record-field

    read_record(Local, {})


def another() -> None:
    @dataclass(frozen=True)
    class Local:
        raw: bytes  # finds: record-field

    read_record(Local, {})
