"""A base class compiles a method that calls what a subclass defines."""

from functools import partial

import jax
import jax.numpy as jnp


class World:
    @partial(jax.jit, static_argnums=0)
    def step(self, places):
        return self.advance(places)

    def advance(self, places):
        raise NotImplementedError


class Road(World):
    def advance(self, places):
        return places + 1, self.is_over(places)

    def is_over(self, places):
        return bool(jnp.sum(places) > 9)  # finds: traced-value


class Track(World):
    def advance(self, places):
        return places + 1, jnp.sum(places) > 9

    def describe(self, places):
        return bool(jnp.sum(places) > 9)


def wrong_hook():
    """Raises TracerBoolConversionError."""
    return next(iter({Road()})).step(jnp.arange(2))


def right_hook():
    return next(iter({Track()})).step(jnp.arange(2))
