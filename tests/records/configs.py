"""A training config, for the tests of formats and overrides."""

from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Literal, NamedTuple

from substrax.records import UNKNOWN_FIELDS_REFUSED
from substrax.typing import JsonValue


@dataclass(frozen=True)
class Adam:
    kind: Literal["adam"] = "adam"
    rate: float = 1e-3
    beta: float = 0.9


@dataclass(frozen=True)
class Sgd:
    kind: Literal["sgd"]
    rate: float = 0.1
    momentum: float = 0.0


@dataclass(frozen=True)
class Layer:
    width: int
    name: str = ""


class Window(NamedTuple):
    start: int
    end: int = 9


@dataclass(frozen=True)
class Config:
    __pydantic_config__ = UNKNOWN_FIELDS_REFUSED
    name: str = "run"
    steps: int = 10
    remat: bool = False
    clip: float | None = None
    note: str | None = None
    folder: Path = Path("runs")
    optimizer: Adam | Sgd = Adam(beta=0.8)
    widths: tuple[int, ...] = (64, 64)
    layers: tuple[Layer, ...] = ()
    head: Layer | None = None
    window: Window = Window(1)
    weights: dict[str, float] = field(default_factory=lambda: {"a": 1.0})
    day: date | None = None
    start: datetime | None = None
    price: Decimal = Decimal(0)
    free: JsonValue = None
