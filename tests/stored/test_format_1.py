"""`format_1` was written by release 0.1. Every later release must read it, so never rewrite it."""

import enum
import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Final, Literal, NamedTuple, NewType, NotRequired, TypedDict
from uuid import UUID

import dask.array as da
import jax
import jax.numpy as jnp
import numpy as np
import pytest
import zarr
from flax import struct
from pydantic import Field

from substrax.arrays import H5Proxy, JaxArray, Key, NDArray, NDArraySchema, Shape, VideoProxy
from substrax.records import load_record
from substrax.typing import JsonValue
from tests.support.arrays import frames

FOLDER = Path(__file__).with_name("format_1")
Id = NewType("Id", int)
type Twice[T] = tuple[T, T]


class Colour(enum.Enum):
    RED = "red"


class Access(enum.Flag):
    READ = 1
    WRITE = 2


class Point(NamedTuple):
    x: int
    y: float


class Options(TypedDict):
    name: str
    size: NotRequired[int]


@dataclass(frozen=True)
class Adam:
    rate: float
    kind: Literal["adam"] = "adam"


@struct.dataclass
class Sgd:
    kind: Literal["sgd"] = "sgd"


@dataclass(frozen=True)
class Tree[T]:
    item: T
    children: "tuple[Tree[T], ...]" = ()


@dataclass(frozen=True)
class Plain:
    scalars: tuple[str, bool, None, int, float, float]
    times: tuple[datetime, datetime, date, time, timedelta]
    texts: tuple[Path, UUID, Decimal]
    choices: tuple[Colour, Access, Literal["a", 1]]
    collections: tuple[list[int], set[str], frozenset[int], Point, Options]
    mappings: tuple[dict[int, str], Mapping[Colour, float], dict[Literal["k"], JsonValue]]
    named: tuple[Id, Twice[int], Annotated[float, Field(gt=0)]]
    final: Final[int]
    unions: tuple[Adam | Sgd, Adam | Sgd, int | float, Path | None]
    tree: Tree[str]


PLAIN = Plain(
    ("é\n", True, None, 2**70, 0.1, -math.inf),
    (
        datetime(2024, 2, 29, 1, 2, 3, 4),
        datetime(2024, 1, 1, tzinfo=UTC),
        date(2024, 2, 29),
        time(23, 59),
        timedelta(400, 1, 1),
    ),
    (Path("runs/a b"), UUID(int=5), Decimal("1.10")),
    (Colour.RED, Access.READ | Access.WRITE, 1),
    ([1, 2], {"b", "a"}, frozenset({3}), Point(1, 0.5), {"name": "n"}),
    ({-1: "a"}, {Colour.RED: 2.0}, {"k": {"a": [1, None]}}),
    (Id(4), (1, 2), 0.5),
    3,
    (Adam(0.1), Sgd(), 1.0, None),
    Tree("root", (Tree("leaf"),)),
)
GRID = np.arange(12, dtype=np.int16).reshape(4, 3)
# For each field: its class once read, and its values.
ARRAYS = {
    "small": (np.ndarray, np.array([0.1, np.nan, -np.inf], np.float32)),
    "large": (np.ndarray, np.arange(300, dtype=np.uint8)),
    "complex": (np.ndarray, np.array([1 + 2j])),
    "text": (np.ndarray, np.array(["a", "éé"])),
    "dates": (np.ndarray, np.array(["2024-02-29"], "datetime64[D]")),
    "structured": (np.ndarray, np.array([(1, 0.5)], [("id", "u1"), ("x", "f4")])),
    "masked": (np.ma.MaskedArray, np.ma.array([1, 2], mask=[False, True])),
    "pinned": (np.ndarray, GRID),
    "device": (jax.Array, np.array([1.5, 2], jnp.bfloat16)),
    "lazy": (da.Array, GRID),
    "zarr_memory": (zarr.Array, GRID),
    "zarr_2": (zarr.Array, GRID),
    "zarr_3": (zarr.Array, GRID),
    "hdf5": (H5Proxy, GRID),
    "video": (VideoProxy, frames(3)),
}


@dataclass(frozen=True)
class Arrays:
    small: NDArray[Shape[3], np.float32]
    large: NDArray
    complex: NDArray
    text: NDArray
    dates: NDArray
    structured: NDArray
    masked: NDArray
    pinned: Annotated[np.ndarray, NDArraySchema(Shape["n", 3])]
    device: JaxArray[Shape[2], jnp.bfloat16]
    lazy: NDArray
    zarr_memory: NDArray
    zarr_2: NDArray
    zarr_3: NDArray
    hdf5: NDArray[Shape["n", 3]]
    video: NDArray
    key: JaxArray[Shape[""], Key]


def test_every_annotation():
    assert load_record(Plain, FOLDER / "plain.json") == PLAIN


@pytest.mark.parametrize("name", [each.name for each in fields(Arrays) if each.name != "key"])
def test_every_backend(name):
    found, (cls, values) = getattr(load_record(Arrays, FOLDER / "arrays.json"), name), ARRAYS[name]
    assert isinstance(found, cls)
    assert np.array_equal(np.ma.getmask(found), np.ma.getmask(values))
    np.testing.assert_array_equal(np.asarray(found), np.asarray(values), strict=True)


def test_a_random_key():
    assert load_record(Arrays, FOLDER / "arrays.json").key == jax.random.key(7)
