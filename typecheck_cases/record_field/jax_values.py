from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import jax
import jax.numpy as jnp
import jaxtyping as jt
import numpy as np
from jax.sharding import PartitionSpec
from jax.typing import DTypeLike
from jaxtyping import Array, Float, PRNGKeyArray
from jaxtyping import Int as Whole

from substrax.records import UNKNOWN_FIELDS_REFUSED, read_record

type Weights = Float[Array, "n d"]


@dataclass(frozen=True)
class Right:
    __pydantic_config__ = UNKNOWN_FIELDS_REFUSED
    weights: Weights
    bias: jt.Float[jax.Array, "d"] | None
    counts: tuple[Whole[np.ndarray, "n"], ...]
    key: PRNGKeyArray
    exact: jnp.dtype
    by_name: dict[str, np.dtype[Any]]
    spec: PartitionSpec
    specs: tuple[jax.P, ...]
    dtype: DTypeLike | None = jnp.bfloat16


@dataclass(frozen=True)
class Bare:
    array: Array  # finds: record-field


@dataclass(frozen=True)
class Wrong:
    __pydantic_config__ = UNKNOWN_FIELDS_REFUSED
    half: tuple[Float[Array, "n"], jax.Array]  # finds: record-field
    remark: Annotated[jax.Array, "n"]  # finds: record-field
    inner: tuple[Float[Array, "n"], Bare]
    unhashable: frozenset[Float[Array, "n"]]  # finds: record-field
    text: DTypeLike | Path  # finds: record-field
    name: jnp.dtype | str  # finds: record-field
    axes: PartitionSpec | list[str]  # finds: record-field


@dataclass(frozen=True)
class Box[T]:
    item: T


def read_a_shape_that_is_given_at_the_call() -> object:
    return read_record(Box[Weights], {"item": [[1.0]]})
