"""Methods whose jaxtyping annotations nothing checks, around calls that cannot be followed."""

import operator

import equinox as eqx
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

unseen = operator.itemgetter(0)


class Widening(eqx.Module):
    linear: eqx.nn.Linear

    def __init__(self, key):
        self.linear = eqx.nn.Linear(3, 8, key=key)

    def __call__(self, x: Float[Array, "channels"]) -> Float[Array, "channels"]:  # finds: array-annotation
        return unseen([self.linear])(x)

    def doubled(self, x: Float[Array, "features"]):  # finds: array-annotation
        return 2 * x

    def widened(self, x) -> Float[Array, "8"]:  # finds: array-annotation
        return unseen([self.linear])(x)


def widening():
    return Widening(jax.random.key(0))


def right_result_that_is_only_described():
    return widening()(jnp.ones(3)) @ jnp.ones(8)


def right_argument_that_is_only_described():
    return widening().doubled(unseen([jnp.ones((2, 3))])).sum(axis=1)


def wrong_result_with_a_number():
    return widening().widened(jnp.ones(3)) @ jnp.ones(3)


class Adding(eqx.Module):
    inputs: int
    states: int

    def __init__(self, inputs: int, states: int):
        if inputs != states:
            raise ValueError
        self.inputs, self.states = inputs, states

    def __call__(self, x: Float[Array, "n inputs"], h: Float[Array, "n states"]):  # finds: array-annotation
        return x + h


class Unguarded(eqx.Module):
    inputs: int
    states: int

    def __call__(self, x: Float[Array, "n inputs"], h: Float[Array, "n states"]):
        return x + h  # finds: array-shape


def right_names_that_the_constructor_makes_equal():
    return Adding(3, 3)(jnp.ones((2, 3)), jnp.ones((2, 3)))


def wrong_names_that_nothing_makes_equal():
    return Unguarded(3, 4)(jnp.ones((2, 3)), jnp.ones((2, 4)))


def potential(x) -> Float[Array, "1"]:  # finds: array-annotation
    return unseen([jnp.sum])(x)


def right_scalar_that_is_declared_of_one_element():
    return jax.grad(potential)(jnp.ones(3))


class Transition(eqx.Module):
    done: Float[Array, ""]

    def earlier(self):
        return self.done[:-1]


def right_module_that_only_holds_a_batch():
    return Transition(jnp.ones(4)).earlier()


def signed(x, spin: int):
    return jnp.einsum("nl,n->nl", x, jnp.abs(spin)) if hasattr(spin, "__len__") else x * spin


def right_integer_that_may_be_several():
    return signed(jnp.ones((2, 3)), 1), signed(jnp.ones((2, 3)), jnp.ones(2))
