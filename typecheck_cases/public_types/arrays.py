from dataclasses import dataclass
from typing import Annotated, Literal, assert_type

import jax
import numpy as np
import numpy.typing as npt

from substrax.arrays import Float, H5Proxy, Integer, JaxArray, NDArray, NDArraySchema, Shape
from substrax.records import read_record

type Image = NDArray[Shape["*", "2-*", 3], np.uint8]


@dataclass(frozen=True)
class Batch:
    image: Image
    labels: JaxArray[Shape["batch"], Integer] | None
    pinned: Annotated[npt.NDArray[np.float32], NDArraySchema(Shape[3], np.float32)]
    called: Annotated[npt.NDArray[np.float32], NDArraySchema(Shape(3, "*"), np.float32)]
    others: tuple[NDArray, JaxArray, NDArray[Shape[Literal[1], Literal["..."]], Float | bool]]


@dataclass(frozen=True)
class Unhashable:
    arrays: frozenset[NDArray]  # finds: record-field


def brightness(image: Image) -> float:
    return float(np.asarray(image[0] * 2).mean() + image.mean())


def use(on_device: JaxArray[Shape["4 x, 4 y, 3"], np.uint8], proxy: H5Proxy) -> None:
    assert_type(on_device, jax.Array)
    print(brightness(on_device), brightness(proxy), brightness(read_record(Batch, {}).image))
    read_record(Unhashable, {})
