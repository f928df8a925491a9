"""substrax's own annotations, on parameters, results, variables and fields."""

from typing import Annotated, Any

import dask.array as da
import jax.numpy as jnp
import numpy as np
import zarr
from array_shape.library import Batch, Image, gray
from pydantic import BaseModel

from substrax.arrays import JaxArray, NDArray, NDArraySchema, Shape

type Few = NDArray[Shape["2-4"]]
type Some = NDArray[Shape["1-8"]]
THREE = np.ones(3)


class Model(BaseModel):
    weights: NDArray[Shape["classes", "*"]]
    bias: NDArray[Shape["classes"]]


def few(x: Few) -> None: ...
def some(x: Some) -> None: ...
def channels_last(x: NDArray[Shape["...", 3]]) -> None: ...
def pinned(x: Annotated[Any, NDArraySchema(Shape(2, "*"))]) -> None: ...
def batch() -> Batch:
    return Batch(jnp.ones((2, 4)), jnp.zeros(2, int))


def right_exact() -> object:
    return gray(np.zeros((4, 6, 3), np.uint8))


def wrong_exact() -> object:
    return gray(np.zeros((4, 6, 4), np.uint8))  # finds: array-shape


def right_rank() -> object:
    return gray(np.zeros((1, 1, 3), np.uint8))


def wrong_rank() -> object:
    return gray(np.zeros((4, 3), np.uint8))  # finds: array-shape


def right_range() -> object:
    few(np.ones(4))
    return None


def wrong_range() -> object:
    few(np.ones(5))  # finds: array-shape
    return None


def right_range_in_a_range(x: Few = THREE, y: Some = THREE) -> object:
    some(x)
    few(x)
    return None


def wrong_range_in_a_range(x: Few = THREE, y: Some = THREE) -> object:
    some(x)
    few(y)  # finds: array-shape
    return None


def right_ellipsis() -> object:
    channels_last(jnp.ones((5, 5, 3)))
    return None


def wrong_ellipsis() -> object:
    channels_last(jnp.ones((3, 5, 5)))  # finds: array-shape
    return None


def right_schema() -> object:
    pinned(da.ones((2, 7), chunks=1))
    return None


def wrong_schema() -> object:
    pinned(da.ones((7, 2), chunks=1))  # finds: array-shape
    return None


def right_zarr() -> object:
    pinned(zarr.zeros((2, 7)))
    return None


def wrong_zarr() -> object:
    pinned(zarr.zeros((2,)))  # finds: array-shape
    return None


def right_result(n: int = 2) -> JaxArray[Shape["*", 3]]:
    return jnp.zeros((n, 3))


def wrong_result(n: int = 2) -> JaxArray[Shape["*", 3]]:
    return jnp.zeros((n, 4))  # finds: array-shape


def right_variable() -> object:
    image: Image = np.zeros((2, 2, 3), np.uint8)
    return image


def wrong_variable() -> object:
    image: Image = np.zeros((2, 2), np.uint8)  # finds: array-shape
    return image


def right_record() -> object:
    return Batch(features=jnp.ones((2, 4)), labels=jnp.zeros(2, int))


def wrong_record() -> object:
    return Batch(features=jnp.ones((2, 4)), labels=jnp.zeros(3, int))  # finds: array-shape


def right_field() -> object:
    return batch().features @ jnp.ones((4, 2))


def wrong_field() -> object:
    return batch().features @ jnp.ones((5, 2))  # finds: array-shape


def right_model() -> object:
    return Model(weights=np.ones((3, 2)), bias=np.ones(3))


def wrong_model() -> object:
    return Model(weights=np.ones((3, 2)), bias=np.ones(2))  # finds: array-shape
