"""Classes that only another module uses as records, so nothing is reported here."""

from dataclasses import dataclass

import jax

from substrax.records import UNKNOWN_FIELDS_REFUSED


@dataclass(frozen=True)
class Stage:
    weights: jax.Array


@dataclass(frozen=True)
class Run:
    stages: tuple[Stage, ...]


@dataclass(frozen=True)
class Base:
    raw: bytes


@dataclass(frozen=True)
class Other:
    raw: bytes


@dataclass(frozen=True)
class Box[T]:
    item: T


@dataclass(frozen=True)
class Settings:
    __pydantic_config__ = UNKNOWN_FIELDS_REFUSED

    raw: bytes  # finds: record-field
