"""An attribute of an object that is not traced is compiled in."""

from functools import partial

import jax
import jax.numpy as jnp


class Amplifier:
    def __init__(self):
        self.gain, self.calls = 1.0, 0

    @partial(jax.jit, static_argnums=0)
    def respond(self, x):
        return self.gain * x


def wrong_static_self():
    """Equal: the second call has the first gain."""
    amplifier, x = Amplifier(), jnp.ones(2)
    first = amplifier.respond(x)
    amplifier.gain = 2.0
    return first, amplifier.respond(x)  # finds: traced-effect


def right_static_self():
    amplifier, x = Amplifier(), jnp.ones(2)
    first = amplifier.respond(x)
    amplifier.gain = 2.0
    amplifier.respond.clear_cache()
    return first, amplifier.respond(x)


class Hashed(Amplifier):
    def __hash__(self):
        return hash(self.gain)


def quiet_stale_look_alikes():
    amplifier, hashed, x = Amplifier(), Hashed(), jnp.ones(2)
    amplifier.gain = 2.0
    amplifier.respond(x)
    amplifier.calls += 1
    amplifier.respond(x)
    amplifier.gain = 3.0
    hashed.respond(x)
    hashed.gain = 3.0
    assert amplifier.respond(jnp.ones(3))[0] == hashed.respond(x)[0] == 3.0


class Player:
    def __init__(self):
        self.amplifier = Amplifier()

    @partial(jax.jit, static_argnums=0)
    def play(self, x):
        return self.amplifier.gain * x


def quiet_stale_part_is_the_same():
    player, x = Player(), jnp.ones(2)
    player.play(x)
    player.amplifier = Amplifier()
    player.play(x)
