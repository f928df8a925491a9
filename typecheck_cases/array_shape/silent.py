"""Code that looks like a mistake, and is none."""

from collections.abc import Callable
from dataclasses import dataclass

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from flax import nnx
from jaxtyping import Array, Float

from substrax.arrays import JaxArray, NDArray, Shape

SIZES = [3]
LIMIT = 3


def grow() -> None:
    global LIMIT
    LIMIT = 4
    SIZES.append(4)


def changed_elsewhere() -> object:
    return jnp.ones(LIMIT) + jnp.ones(4), jnp.ones(tuple(SIZES)) @ jnp.ones(4)


def rebinding(x: JaxArray[Shape[3, 4]]) -> JaxArray[Shape[12]]:
    x = x.reshape(-1)
    return x


def branches(flag: bool) -> object:
    if flag:
        x, w = jnp.ones(3), jnp.ones(3)
    else:
        x, w = jnp.ones(4), jnp.ones(4)
    return x @ w


def growing(steps: int) -> object:
    x = jnp.ones(1)
    for step in range(steps):
        if step == 2:
            x = x + jnp.ones(3) @ x
        x = jnp.concatenate([x, jnp.ones(1)])
    return x + jnp.ones(7)


def leaving_a_loop(items: list[int]) -> object:
    x = jnp.ones(2)
    for item in items:
        x = jnp.ones(3)
        if item:
            break
        x = jnp.ones(2)
    return x + jnp.ones(3)


def guarded(x: Float[Array, "n d"], y: Float[Array, "m d"]) -> object:
    if x.shape[0] == y.shape[0]:
        return x + y
    assert x.shape[1] == 3
    return x @ jnp.ones(3)


def by_rank(x: Float[Array, "n"]) -> object:
    return x[:, 0] if x.ndim == 2 else x


def equal_by_convention(rows: int, columns: int) -> object:
    return jnp.ones((rows, columns)) + jnp.eye(rows)


def wildcards(x: NDArray[Shape["*", "*"]], y: Float[Array, "#n _"]) -> object:
    return x + x.T + y, x @ np.ones(3), x.reshape(-1, 2)


def product_of_names(x: Float[Array, "b dim"], w: Float[Array, "heads size"]) -> object:
    return x.reshape(x.shape[0], *w.shape)


def late_binding() -> object:
    x = jnp.ones(2)

    def read() -> object:
        return x + jnp.ones(3)

    x = jnp.ones(3)
    return read()


def escaping(change: Callable[[list[int]], None]) -> object:
    shape = [2]
    change(shape)
    return jnp.ones(shape) + jnp.ones(3)


def resized() -> object:
    x = np.ones(4)
    x.shape = (2, 2)
    return x @ np.ones(2)


def ragged() -> object:
    rows = np.empty(2, dtype=object)
    rows[0] = np.ones(3)
    return rows[0][:-1]


def expected_failures() -> object:
    with pytest.raises(TypeError):
        jnp.ones(2) + jnp.ones(3)
    try:
        return np.ones(2) + np.ones(3)
    except ValueError:
        return jnp.ones(3)[5]  # finds: array-index


def shadowed(jnp: type) -> object:
    return jnp.ones(2) + jnp.ones(3)


def maybe_projected(x: jax.Array, project: bool) -> jax.Array:
    if project:
        return x @ jnp.ones((3, 3))
    return x


def undecided_call(project: bool) -> object:
    return maybe_projected(jnp.ones(4), project), maybe_projected(jnp.ones(4), False)


class Residual(nnx.Module):
    def __init__(self, din: int, dout: int, rngs: nnx.Rngs) -> None:
        self.linear = nnx.Linear(din, dout, rngs=rngs)
        self.shortcut = nnx.Linear(din, dout, rngs=rngs) if din != dout else None

    def __call__(self, x: Float[Array, "b d"]) -> jax.Array:
        return self.linear(x) + (x if self.shortcut is None else self.shortcut(x))


class Square(nnx.Module):
    def __init__(self, a: int, b: int, rngs: nnx.Rngs) -> None:
        self.linear = nnx.Linear(a, b, rngs=rngs)
        self.head = nnx.Linear(8, 2, rngs=rngs)

    def __call__(self, x: jax.Array) -> jax.Array:
        return self.head(self.linear(self.linear(x)))


def surgery(rngs: nnx.Rngs) -> object:
    model = Square(4, 4, rngs)
    model.head = nnx.Linear(4, 2, rngs=rngs)
    return model(jnp.ones(4))


@dataclass(frozen=True)
class Padded:
    size: int = 3

    def __post_init__(self) -> None:
        object.__setattr__(self, "size", 4)


class Buffer:
    rows: NDArray[Shape["n", 2]]

    def add(self) -> object:
        self.rows = np.concatenate([self.rows, np.ones((1, 2))])
        return jnp.ones(Padded().size) + jnp.ones(4)


@dataclass
class Options:
    size: int = 3


def overridden(key: str) -> object:
    options = Options()
    setattr(options, key, 4)
    return jnp.ones(options.size) + jnp.ones(4)


def empty(x: Float[Array, "n 3"]) -> Float[Array, "n 3"]:
    return x if x.size else jnp.zeros((0, 3))


def halves(x: Float[Array, "b d"], cos: Float[Array, "half"]) -> object:
    return jnp.split(x, 2, axis=-1)[0] * cos


def sometimes_appended(flag: bool, steps: int) -> object:
    first, second = [jnp.ones(2)], [jnp.ones(2)]
    if flag:
        first.append(jnp.ones(2))
    for _ in range(steps):
        second.append(jnp.ones(2))
    return jnp.concatenate(first) + jnp.ones(2), jnp.concatenate(second) + jnp.ones(8)


def masks_made_in_a_loop(targets, classes: int) -> object:
    masks = []
    for label in range(classes):
        masks.append(targets == label)
    return jnp.stack(masks, axis=1)


@jax.jit
def signed(rows, spin: int = 0) -> object:
    if spin.size > 1:
        return jnp.einsum("nm,n->nm", rows, (-1) ** spin)
    return rows * (-1) ** spin
