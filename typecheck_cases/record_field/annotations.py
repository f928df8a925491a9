"""One record of what cannot read back equal, and one of its look-alikes that can."""

import enum
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, InitVar, dataclass
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, ClassVar, Final, Literal, NamedTuple, NewType, Self, TypedDict

import jax
import numpy as np
import numpy.typing as npt
from pydantic import Field

from substrax.records import UNKNOWN_FIELDS_REFUSED
from substrax.typing import JsonValue, PyTree

Seed = NewType("Seed", int)
type Weights = list[jax.Array]
type Rates = list[float]


class Shape(enum.Enum):
    SQUARE = (2, 2)


class Span(NamedTuple):
    start: int
    end: complex  # finds: record-field


class Extra(TypedDict):
    name: str
    raw: bytes  # finds: record-field


@dataclass(frozen=True)
class Adam:
    kind: Literal["adam"] = "adam"


@dataclass(frozen=True)
class Sgd:
    kind: Literal["sgd"] = "sgd"


@dataclass(frozen=True)
class Lion:
    lr: float = 0.1


@dataclass(frozen=True)
class Wrong:
    __pydantic_config__ = UNKNOWN_FIELDS_REFUSED

    array: jax.Array  # finds: record-field
    table: npt.NDArray[np.float32]  # finds: record-field
    scalar: np.float32  # finds: record-field
    weights: Weights  # finds: record-field
    anything: Any  # finds: record-field
    tree: PyTree  # finds: record-field
    sizes: Sequence[int]  # finds: record-field
    activation: Callable[[float], float]  # finds: record-field
    folder: str | Path  # finds: record-field
    when: str | datetime  # finds: record-field
    optimizer: Adam | Lion  # finds: record-field
    by_pair: dict[tuple[int, int], float]  # finds: record-field
    shape: Shape  # finds: record-field
    later: "Later"  # finds: record-field
    renamed: Annotated[int, Field(alias="n")]  # finds: record-field
    limited: Annotated[list[bytes], Field(min_length=1)]  # finds: record-field
    span: Span
    extra: Extra
    seed: InitVar[int]  # finds: record-field
    accepted: bytes  # type: ignore[record-field]


@dataclass(frozen=True)
class Right:
    __pydantic_config__ = UNKNOWN_FIELDS_REFUSED
    cache: ClassVar[dict[str, jax.Array]] = {}

    seed: Seed
    rates: Rates
    _: KW_ONLY
    folder: Path | None
    size: int | float | Literal["auto"]
    optimizer: Adam | Sgd
    by_epoch: Mapping[int, tuple[float, str]]
    by_split: Mapping["Split", float]
    steps: Annotated[int, Field(gt=0)]
    notes: JsonValue
    parent: Self | None
    version: Final[int] = 1


class Later(enum.Enum):
    PAIR = (1, 2)


class Split(enum.StrEnum):
    TRAIN = enum.auto()


@dataclass(frozen=True)
class NotARecord:
    params: jax.Array
