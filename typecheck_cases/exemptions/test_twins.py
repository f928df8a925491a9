"""For each exemption, a function that it keeps quiet and a twin that is reported."""

import jax
import jax.numpy as jnp
from jax import random

from substrax.arrays import JaxArray, Shape


def test_quiet_in_a_test(key):
    return random.normal(key), random.uniform(key)


def loud_in_a_test(key):
    return random.normal(key), random.uniform(key)  # finds: key-reuse


def quiet_names_behind_a_flag(x: JaxArray[Shape["n"]], y: JaxArray[Shape["m"]], residual):
    return x + y if residual else y


def loud_names_behind_a_flag(x: JaxArray[Shape["n"]], y: JaxArray[Shape["m"]]):
    return x + y  # finds: array-shape


def quiet_one_shuffle(key, inputs, labels):
    return random.permutation(key, inputs), random.permutation(key, labels)


def loud_one_shuffle(key, epochs):
    return [random.permutation(key, 16) for _ in range(epochs)]  # finds: key-reuse


def loss(params, batch, key):
    return jnp.sum((params * batch - random.normal(key, (3,))) ** 2)


def quiet_common_noise(params, batches, held_out, key, fixed):
    scores = []
    for batch in batches:
        key, subkey = random.split(key)
        params = params - jax.grad(loss)(params, batch, subkey)
        scores.append(loss(params, held_out, fixed))
    return scores, [scale * random.normal(key) for scale in (0.1, 1.0)]


def loud_common_noise(params, batches, key):
    for batch in batches:
        params = params - jax.grad(loss)(params, batch, key)  # finds: key-reuse
    return params


def quiet_thrown_away(key):
    for _ in range(100):
        random.normal(key, (999, 999)).block_until_ready()


def loud_thrown_away(key, total):
    for _ in range(100):
        total += random.normal(key, (999, 999)).block_until_ready()  # finds: key-reuse
    return total


def quiet_equal_and_compared(key):
    first, second = random.normal(key, (3,)), random.normal(key, (3,))
    return jnp.allclose(first, second)


def loud_equal_and_compared(key, rate):
    first, second = random.normal(key, (3,)), random.normal(key, (3,))  # finds: key-reuse
    return first + second, jnp.allclose(rate, first)


def quiet_cases_of_a_choice(key, is_wide):
    return jnp.where(is_wide, 3 * random.normal(key, (4,)), random.uniform(key, (4,)))


def loud_cases_of_a_choice(key):
    return jnp.where(random.bernoulli(key, 0.5, (4,)), random.normal(key, (4,)), 0)  # finds: key-reuse


def quiet_never_read(key, model):
    tokens, mask = random.normal(key, (3,)), None
    example = random.uniform(key, (3,))
    momentum = 2 * random.normal(key, (3,))
    momentum = jnp.zeros(3)
    return model.init(key, example, mask), tokens + momentum


def loud_never_read(key, model):
    tokens = random.normal(key, (3,))
    example = random.uniform(key, (3,))
    noise = random.normal(key, (3,))  # finds: key-reuse
    return model.init(key, example, noise), tokens + noise


def quiet_index_that_is_tested():
    following = jnp.arange(8) + 1
    return jnp.ones(8)[following] * (following < 8)


def loud_index_that_is_tested():
    following = jnp.arange(8) + 1
    return jnp.ones(8)[following]  # finds: array-index


def quiet_over_settings():
    x = jnp.ones(2)
    for rate in (0.1, 0.2, 0.3):
        jax.jit(lambda x: rate * x)(x)


def loud_over_settings():
    x = jnp.ones(2)
    for rate in jnp.ones(3):
        jax.jit(lambda x: rate * x)(x)  # finds: compile-repeat


def quiet_once_per_run():
    for _ in range(3):
        step, x = jax.jit(lambda y: y + 1), jnp.ones(2)
        for _ in range(100):
            x = step(x)


def loud_once_per_run():
    x = jnp.ones(2)
    for _ in range(3):
        step = jax.jit(lambda x: x + 1)  # finds: compile-repeat
        for _ in range(100):
            x = step(x)


def quiet_traced_by_a_caller(x):
    for _ in range(3):
        x = jax.jit(lambda x: x + 1)(x)
    return x


compiled_whole = jax.jit(quiet_traced_by_a_caller)


def loud_traced_by_a_caller(x):
    for _ in range(3):
        x = jax.jit(lambda x: x + 1)(x)  # finds: compile-repeat
    return x


def quiet_derivative_of_one_operation():
    return jax.grad(lambda x: jnp.round(x))(5.6)


def loud_derivative_of_one_operation():
    return jax.grad(lambda x: (jnp.round(x) - 3) ** 2)(5.6)  # finds: gradient-zero
