"""Programs that run, though nothing enforces their annotations and these are wrong."""

from dataclasses import dataclass

import jax
import jax.numpy as jnp
from flax import nnx
from jaxtyping import Array, Float, Int, Key, jaxtyped


def descend(w: Float[Array, " n"]) -> tuple[Float[Array, "1"], Float[Array, " n"]]:  # finds: array-annotation
    return jnp.sum(w**2), 0.9 * w


def right_one_for_a_scalar():
    return jax.grad(lambda w: descend(w)[0])(jnp.ones(3))


def accepted(scores: Float[Array, " n"]) -> Int[Array, " n"]:  # finds: array-annotation
    return scores > 0


def right_bools_that_count():
    return accepted(jnp.arange(-1.0, 3.0)).sum()


def jitter(key: Key[Array, ""]):  # finds: array-annotation
    return jax.random.normal(key)


def right_raw_key():
    return jitter(jax.random.PRNGKey(0))


def project(
    x: Float[Array, "in features"],  # finds: array-annotation
    matrix: Float[Array, "m n"],
):
    return x @ matrix


def right_one_finding_for_the_body_and_all_calls():
    return project(jnp.ones(3), jnp.ones((3, 2))), project(jnp.ones(4), jnp.ones((4, 2)))


def doubled(x: Float[Array, "n"]) -> Float[Array, "n"]:  # finds: array-annotation
    return jnp.stack([x, x])


def right_what_the_body_computes_wins():
    return doubled(jnp.ones(3))[1, 2]


def start_of(
    features: Float[Array, "n"],
    start: Float[Array, ""],  # finds: array-annotation
):
    return features + jnp.exp(2 * start)[0]


def loaded(text) -> Float[Array, "3"]:  # finds: array-annotation
    return jnp.asarray(eval(text))


def right_result_that_is_not_seen():
    return jnp.zeros(loaded("[1, 2, 3, 4]").shape[0] + 1) + jnp.ones(5)


def beside_an_annotation(x: Float[Array, "n d"]):
    return jnp.resize(x, (4, 8)) @ jnp.ones((7, 2))  # finds: array-shape


@jaxtyped(typechecker=None)
def enforced(x: Float[Array, "n d"]):
    return x - x.mean(axis=1)  # finds: array-shape


@dataclass(frozen=True)
class Config:
    width: int = 24
    heads: int = 4


class Heads(nnx.Module):
    def __init__(self, config: Config, rngs: nnx.Rngs):
        self.heads, self.each = config.heads, config.width // config.heads
        self.inner = nnx.Linear(config.width, config.width, rngs=rngs)

    def __call__(self, x: Float[Array, "b t d"]) -> Float[Array, "b t d"]:
        b, t, d = x.shape
        return self.inner(x).reshape(b, t, self.heads, self.each).reshape(b, t, d)


def right_a_name_learns_its_size_from_a_layer():
    return Heads(Config(), nnx.Rngs(0))(jnp.ones((2, 5, 24)))
