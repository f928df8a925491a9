from typing import Annotated, Any, Literal

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float

from substrax.arrays import JaxArray, NDArray, NDArraySchema, Shape

SIDE = 28
type Empty = NDArray[Shape["5-2"]]  # finds: array-spec
Twice = NDArray[Shape["...", 3, "..."]]  # finds: array-spec
type Swapped = NDArray[np.float32, Shape[3]]  # finds: array-spec
type Loose = NDArray[3, 4]  # finds: array-spec
type Misspelled = NDArray[Shape[3], "flaot32"]  # finds: array-spec
type Commas = Float[Array, "batch, dim"]  # finds: array-spec
type Runs = Float[Array, "*batch ... dim"]  # finds: array-spec

type Labelled = NDArray[Shape["3 x, 4 y, ..."], "<f4"]
type Literals = NDArray[Shape[Literal[1], Literal["2-*"]], "datetime64[s]"]
type Constant = JaxArray[Shape[SIDE, SIDE, ...], jnp.float32 | jnp.bfloat16]
type Open = NDArray[Any, "intp"]
type Documented = Float[Array, "rows=4 #n _ *_ (n+1)//2 {size} min(n,3)"]


def negative(x: "NDArray[Shape[-1]]") -> None: ...  # finds: array-spec
def spaces(x: JaxArray[Shape["batch dim"]]) -> None: ...  # finds: array-spec


class Holder:
    pinned: Annotated[Any, NDArraySchema(Shape(1.5))]  # finds: array-spec
