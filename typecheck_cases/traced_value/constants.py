"""What stays a plain value under a transform."""

import math

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

TABLE = jnp.arange(4)


def wrong_converted_table():
    """Raises TracerArrayConversionError."""
    return jax.jit(lambda x: x * np.asarray(jnp.asarray(TABLE, float)))(1.0)  # finds: traced-value


def right_converted_table():
    return jax.jit(lambda x: x * np.asarray(jnp.asarray(TABLE).reshape(4).T))(1.0)


def wrong_at_compile_time():
    """Raises TracerBoolConversionError."""

    def f(x):
        with jax.ensure_compile_time_eval():
            is_positive = jnp.sin(x) > 0
        return x if is_positive else -x  # finds: traced-value

    return jax.jit(f)(1.0)


def right_at_compile_time():
    def f(x):
        with jax.ensure_compile_time_eval():
            is_positive = jnp.sin(3.0) > 0
        return x if is_positive else -x

    return jax.jit(f)(1.0)


def wrong_custom_rule():
    """Raises ConcretizationTypeError."""
    f = jax.custom_vjp(lambda x: jnp.asarray(math.sin(float(x))))  # finds: traced-value
    f.defvjp(lambda x: (f(x), x), lambda x, g: (g * jnp.cos(x),))
    return jax.jit(jax.grad(f))(1.0)


def right_custom_rule():
    f = jax.custom_vjp(lambda x: jnp.asarray(math.sin(float(x))))
    f.defvjp(lambda x: (f(x), x), lambda x, g: (g * jnp.cos(x),))
    g = jax.custom_jvp(lambda x: jnp.asarray(np.sin(x)))
    g.defjvp(lambda xs, ts: (g(*xs), ts[0] * jnp.cos(*xs)))
    return jax.grad(lambda x: g(f(x)))(1.0)


def wrong_buffer():
    """Raises TracerArrayConversionError."""
    tree = {"w": jnp.ones(3), "mask": jnp.ones(3)}
    return eqx.filter_grad(lambda t: t["w"] @ np.asarray(t["mask"]))(tree)  # finds: traced-value


def right_buffer():
    tree = {"w": jnp.ones(3), "mask": jnp.arange(3)}
    return eqx.filter_grad(lambda t: t["w"] @ np.asarray(t["mask"]))(tree)


def wrong_count_of_devices():
    """Raises ConcretizationTypeError."""
    count = jax.pmap(lambda x: jnp.arange(lax.psum(x, "d")), "d")  # finds: traced-value
    return count(jnp.ones(1, int))


def right_count_of_devices():
    return jax.pmap(lambda x: x * jnp.arange(lax.psum(np.int32(1), "d")), "d")(jnp.ones(1))


class Mixer(eqx.Module):
    gain: jax.Array
    groups: int


def mixers(groups):
    return eqx.filter_vmap(lambda gain: Mixer(gain, groups))(jnp.ones((3, 8)))


def wrong_half():
    """Raises TypeError."""
    arrays, rest = eqx.partition(mixers(2), eqx.is_array)

    def turn(x, one):
        return x.reshape(eqx.combine(one, rest).gain.argmax(), -1).ravel()  # finds: traced-value

    return lax.scan(lambda x, one: (jax.checkpoint(turn)(x, one), None), jnp.ones(8), arrays)


def right_half():
    arrays, rest = eqx.partition(mixers(2), eqx.is_array)

    def turn(x, one):
        return x.reshape(eqx.combine(one, rest).groups, -1).ravel()

    return lax.scan(lambda x, one: (jax.checkpoint(turn)(x, one), None), jnp.ones(8), arrays)
