"""Named sizes. The defaults are there so that the tests can run each function."""

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

ND, DK, BTD = jnp.ones((3, 4)), jnp.ones((4, 5)), jnp.ones((2, 3, 4))


@jax.jit
def project(x: Float[Array, "*batch d"], w: Float[Array, "d k"]) -> Float[Array, "*batch k"]:  # finds: array-annotation
    return x @ w


def right_centre(x: Float[Array, "n d"] = ND) -> object:
    return x - x.mean(axis=0)


def wrong_centre(x: Float[Array, "n d"] = ND) -> object:  # finds: array-annotation
    return x - x.mean(axis=1)


def right_product(x: Float[Array, "n d"] = ND, w: Float[Array, "d k"] = DK) -> object:
    return x @ w


def wrong_product(x: Float[Array, "n d"] = ND, w: Float[Array, "d k"] = DK) -> object:  # finds: array-annotation
    return w @ x


def right_result(x: Float[Array, "n d"] = ND) -> Float[Array, "d n"]:
    return x.T


def wrong_result(x: Float[Array, "n d"] = ND) -> Float[Array, "d n"]:  # finds: array-annotation
    return x


def right_formula(x: Float[Array, "n d"] = ND) -> Float[Array, "n-1 2*d"]:
    return jnp.concatenate([x, x], axis=1)[1:]


def wrong_formula(x: Float[Array, "n d"] = ND) -> Float[Array, "n-1 2*d"]:  # finds: array-annotation
    return jnp.concatenate([x, x], axis=0)[1:]


def right_heads(x: Float[Array, "b t d"] = BTD) -> object:
    b, t, d = x.shape
    return x.reshape(b * t, d)


def wrong_heads(x: Float[Array, "b t d"] = BTD) -> object:  # finds: array-annotation
    b, t, d = x.shape
    return x.reshape(b, d)


def right_scores(x: Float[Array, "b t d"] = BTD) -> object:
    return jnp.einsum("btd,bsd->bts", x, x) @ x


def wrong_scores(x: Float[Array, "b t d"] = BTD) -> object:  # finds: array-annotation
    return jnp.einsum("btd,bsd->bts", x, x) @ x.mT


def right_call(x: Float[Array, "b t d"] = BTD, w: Float[Array, "d k"] = DK) -> object:
    return project(x, w)


def wrong_call(x: Float[Array, "b t d"] = BTD, w: Float[Array, "d k"] = DK) -> object:
    return project(x, w.T)


def right_call_result() -> object:
    return project(BTD, DK) + jnp.ones(5)


def wrong_call_result() -> object:
    return project(BTD, DK) + jnp.ones(4)  # finds: array-shape


def right_variadic(x: Float[Array, "... d"] = BTD) -> Float[Array, "... 1"]:
    return x[..., 0, None]


def wrong_variadic(x: Float[Array, "... d"] = BTD) -> Float[Array, "... 1"]:  # finds: array-annotation
    return x[..., :]
