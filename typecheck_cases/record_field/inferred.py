"""The class of a value, told without a type checker. Each class is reached in one way."""

# pyright: basic
from dataclasses import dataclass, replace

import jax.numpy as jnp
from record_field.library import Box

from substrax.records import dump_record


@dataclass(frozen=True)
class Returned:
    raw: bytes  # finds: record-field


@dataclass(frozen=True)
class Held:
    raw: bytes  # finds: record-field


@dataclass(frozen=True)
class Item:
    raw: bytes  # finds: record-field


@dataclass(frozen=True)
class Narrowed:
    raw: bytes  # finds: record-field


@dataclass(frozen=True)
class RuledOut:
    raw: bytes


@dataclass(frozen=True)
class Fine:
    size: int


def make() -> Returned:
    return Returned(b"")


class Holder:
    def __init__(self, held: Held) -> None:
        self.held = held

    def save(self, items: list[Item], anything: object, either: Fine | RuledOut) -> None:
        made = replace(make(), raw=b"")
        dump_record(made)
        dump_record(self.held)
        print([dump_record(each) for each in items])
        if isinstance(anything, Narrowed):
            dump_record(anything)
        if not isinstance(either, RuledOut):
            dump_record(either)


dump_record(Box(jnp.ones(1)))  # finds: record-field
dump_record(Box(1))
