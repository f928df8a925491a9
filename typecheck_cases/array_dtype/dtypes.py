"""Dtypes that cannot be right, and those that depend on JAX's x64 flag."""

from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx
from pydantic import BaseModel

from substrax.arrays import Float, Integer, JaxArray, NDArray, Shape

BYTES = np.ones(3, np.uint8)


class Scan(BaseModel):
    volume: NDArray[Shape["..."], np.uint8]


def show(volume: NDArray[Shape["..."], np.uint8]) -> None: ...


def right_default() -> NDArray[Shape[3], np.float64]:
    return np.zeros(3)


def wrong_default() -> NDArray[Shape[3], np.float64]:
    return np.zeros(3, int)  # finds: array-dtype


def right_keyword() -> NDArray[Shape[3], np.uint8 | np.int8]:
    return np.ones(3, dtype="uint8")


def wrong_keyword() -> NDArray[Shape[3], np.uint8 | np.int8]:
    return np.ones(3, dtype="float32")  # finds: array-dtype


def right_kind_of_a_jax_default() -> JaxArray[Shape[3], np.float32]:
    return jnp.arange(3.0)


def wrong_kind_of_a_jax_default() -> JaxArray[Shape[3], np.float32]:
    return jnp.arange(3)  # finds: array-dtype


def right_division(x: NDArray[Shape["n"], np.uint8] = BYTES) -> NDArray[Shape["n"], Integer]:
    return x // 2


def wrong_division(x: NDArray[Shape["n"], np.uint8] = BYTES) -> NDArray[Shape["n"], Integer]:
    return x / 2  # finds: array-dtype


def right_astype() -> JaxArray[Shape[2], jnp.bfloat16]:
    return (jnp.ones(2) * 2).astype(jnp.bfloat16)


def wrong_astype() -> JaxArray[Shape[2], jnp.bfloat16]:
    return (jnp.ones(2) * 2).astype(jnp.float16)  # finds: array-dtype


def right_comparison() -> JaxArray[Shape[2], Float]:
    return (jnp.ones(2) > 0) * 1.0


def wrong_comparison() -> JaxArray[Shape[2], Float]:
    return (jnp.ones(2) > 0)  # finds: array-dtype


def right_argmax() -> JaxArray[Shape[2], Integer]:
    return jax.nn.softmax(jnp.ones((2, 3))).argmax(-1)


def wrong_argmax() -> JaxArray[Shape[2], Integer]:
    return jax.nn.softmax(jnp.ones((2, 3))).max(-1)  # finds: array-dtype


def right_token_ids() -> object:
    return nnx.Embed(10, 4, rngs=nnx.Rngs(0))(jnp.zeros((2, 3), int))


def wrong_token_ids() -> object:
    return nnx.Embed(10, 4, rngs=nnx.Rngs(0))(jnp.zeros((2, 3)))  # finds: array-dtype


def right_index() -> object:
    return jnp.ones(4)[jnp.zeros(2, int)]


def wrong_index() -> object:
    return jnp.ones(4)[jnp.zeros(2)]  # finds: array-dtype


def right_path() -> object:
    show(BYTES)
    return lambda: Scan(volume=Path("scan.zarr"))


def wrong_path() -> object:
    show(Path("scan.zarr"))  # finds: array-dtype
    return lambda: Scan(volume=Path("scan.zarr"))


def right_in_place() -> object:
    image = np.zeros(3, np.float32)
    image /= 255
    return image


def wrong_in_place() -> object:
    image = np.zeros(3, np.uint8)
    image /= 255  # finds: array-dtype
    return image
