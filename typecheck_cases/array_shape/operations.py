"""Right and wrong uses of each family of operations, with literal sizes."""

import jax
import jax.numpy as jnp
import numpy as np
import optax

BATCH, WIDTH = 8, 16


def right_broadcast() -> object:
    return jnp.ones((3, 4)) + jnp.ones(4)


def wrong_broadcast() -> object:
    return jnp.ones((3, 4)) + jnp.ones(3)  # finds: array-shape


def right_broadcast_in_numpy() -> object:
    return np.zeros((BATCH, WIDTH)) * np.ones((BATCH, 1))


def wrong_broadcast_in_numpy() -> object:
    return np.zeros((BATCH, WIDTH)) * np.ones((WIDTH, 1))  # finds: array-shape


def right_in_place() -> object:
    x = np.zeros((3, 4))
    x += np.ones((1, 4))
    return x


def wrong_in_place() -> object:
    x = np.zeros((3, 4))
    x += np.ones((2, 3, 4))  # finds: array-shape
    return x


def right_activation() -> object:
    return jax.nn.gelu(jnp.exp(jnp.ones((3, 4)))) - jnp.ones((3, 4))


def wrong_activation() -> object:
    return jax.nn.gelu(jnp.exp(jnp.ones((3, 4)))) - jnp.ones((2, 4))  # finds: array-shape


def right_where() -> object:
    x = jnp.ones((3, 4))
    return jnp.where(jnp.arange(4) > 1, x, 0.0)


def wrong_where() -> object:
    x = jnp.ones((3, 4))
    return jnp.where(jnp.arange(3) > 1, x, 0.0)  # finds: array-shape


def right_matmul() -> object:
    return jnp.ones((BATCH, WIDTH)) @ jnp.ones((WIDTH, 2))


def wrong_matmul() -> object:
    return jnp.ones((BATCH, WIDTH)) @ jnp.ones((BATCH, 2))  # finds: array-shape


def right_batched_matmul() -> object:
    q = jnp.ones((2, 5, 8))
    return q @ q.swapaxes(-1, -2)


def wrong_batched_matmul() -> object:
    q = jnp.ones((2, 5, 8))
    return q @ q  # finds: array-shape


def right_dot() -> object:
    return np.dot(np.ones((3, 4)), np.ones(4))


def wrong_dot() -> object:
    return np.dot(np.ones((3, 4)), np.ones(3))  # finds: array-shape


def right_einsum() -> object:
    return jnp.einsum("btd,dk->btk", jnp.ones((2, 3, 4)), jnp.ones((4, 5)))


def wrong_einsum() -> object:
    return jnp.einsum("btd,kd->btk", jnp.ones((2, 3, 4)), jnp.ones((4, 5)))  # finds: array-shape


def right_reshape() -> object:
    return jnp.arange(24).reshape(2, 12)


def wrong_reshape() -> object:
    return jnp.arange(24).reshape(2, 10)  # finds: array-shape


def right_reshape_with_a_free_size() -> object:
    return jnp.ones((4, 6)).reshape(-1, 8)


def wrong_reshape_with_a_free_size() -> object:
    return jnp.ones((4, 6)).reshape(-1, 5)  # finds: array-shape


def right_flatten() -> object:
    x = jnp.ones((4, 2, 3))
    return x.reshape(x.shape[0], -1) @ jnp.ones((6, 1))


def wrong_flatten() -> object:
    x = jnp.ones((4, 2, 3))
    return x.reshape(x.shape[0], -1) @ jnp.ones((3, 1))  # finds: array-shape


def right_transpose() -> object:
    return jnp.ones((2, 3, 4)).transpose(2, 0, 1) + jnp.ones((4, 2, 3))


def wrong_transpose() -> object:
    return jnp.ones((2, 3, 4)).transpose(1, 2, 0) + jnp.ones((4, 2, 3))  # finds: array-shape


def right_expand_dims() -> object:
    return jnp.expand_dims(jnp.ones(3), 1) * jnp.ones((3, 4))


def wrong_expand_dims() -> object:
    return jnp.expand_dims(jnp.ones(3), 0) * jnp.ones((3, 4))  # finds: array-shape


def right_squeeze() -> object:
    return jnp.ones((3, 1)).squeeze(1)


def wrong_squeeze() -> object:
    return jnp.ones((3, 1)).squeeze(0)  # finds: array-shape


def right_reduction() -> object:
    x = jnp.ones((3, 4))
    return x / x.sum(axis=1, keepdims=True)


def wrong_reduction() -> object:
    x = jnp.ones((3, 4))
    return x / x.sum(axis=1)  # finds: array-shape


def right_axis() -> object:
    return jnp.mean(jnp.ones((3, 4)), axis=1)


def wrong_axis() -> object:
    return jnp.mean(jnp.ones((3, 4)), axis=2)  # finds: array-shape


def right_slice() -> object:
    x = jnp.ones((2, 10))
    return x[:, 1:] - x[:, :-1]


def wrong_slice() -> object:
    x = jnp.ones((2, 10))
    return x[:, 1:] - x[:, :]  # finds: array-shape


def right_index() -> object:
    return jnp.ones((3, 4))[0, None, 1]


def wrong_index() -> object:
    return jnp.ones((3, 4))[0, 0, 1]  # finds: array-shape


def right_mask() -> object:
    x = np.ones((3, 4))
    return x[x[:, 0] > 0]


def wrong_mask() -> object:
    x = np.ones((3, 4))
    return x[x[0] > 0]  # finds: array-shape


def right_update() -> object:
    return jnp.zeros((3, 4)).at[0].set(jnp.ones(4))


def wrong_update() -> object:
    return jnp.zeros((3, 4)).at[0].set(jnp.ones(3))  # finds: array-shape


def right_concatenate() -> object:
    return jnp.concatenate([jnp.ones((2, 3)), jnp.ones((2, 5))], axis=-1)


def wrong_concatenate() -> object:
    return jnp.concatenate([jnp.ones((2, 3)), jnp.ones((2, 5))], axis=0)  # finds: array-shape


def right_stack() -> object:
    return np.stack([np.ones((2, 3)), np.ones((2, 3))])


def wrong_stack() -> object:
    return np.stack([np.ones((2, 3)), np.ones((3, 2))])  # finds: array-shape


def right_split() -> object:
    return jnp.split(jnp.ones((2, 12)), 3, axis=-1)


def wrong_split() -> object:
    return jnp.split(jnp.ones((2, 12)), 5, axis=-1)  # finds: array-shape


def right_unpacking() -> object:
    b, t, d = jnp.ones((2, 3, 4)).shape
    return b


def wrong_unpacking() -> object:
    b, t, d = jnp.ones((2, 3)).shape  # finds: array-shape
    return b


def right_one_hot() -> object:
    return jax.nn.one_hot(jnp.arange(4), 10) * jnp.ones((4, 10))


def wrong_one_hot() -> object:
    return jax.nn.one_hot(jnp.arange(4), 9) * jnp.ones((4, 10))  # finds: array-shape


def right_random() -> object:
    return jax.random.normal(jax.random.key(0), (3, 4)) @ jnp.ones((4, 2))


def wrong_random() -> object:
    return jax.random.normal(jax.random.key(0), (4, 3)) @ jnp.ones((4, 2))  # finds: array-shape


def right_labels() -> object:
    logits = jnp.ones((4, 10))
    return optax.softmax_cross_entropy_with_integer_labels(logits, jnp.zeros(4, int))


def wrong_labels() -> object:
    logits = jnp.ones((4, 10))
    return optax.softmax_cross_entropy_with_integer_labels(logits, jnp.zeros((4, 10), int))  # finds: array-shape


def right_squared_error() -> object:
    return optax.l2_loss(jnp.ones((4, 1))[:, 0], jnp.ones(4))


def wrong_squared_error() -> object:
    return optax.l2_loss(jnp.ones((4, 1)), jnp.ones(4))  # finds: array-shape


def right_gradient() -> object:
    return jax.grad(lambda x: (x**2).sum())(jnp.ones((3, 4)))


def wrong_gradient() -> object:
    return jax.grad(lambda x: (x**2).sum(0))(jnp.ones((3, 4)))  # finds: array-shape


def right_vmap() -> object:
    return jax.vmap(jnp.dot, (0, None))(jnp.ones((3, 4)), jnp.ones(4))


def wrong_vmap() -> object:
    return jax.vmap(jnp.dot, 0)(jnp.ones((3, 4)), jnp.ones(4))  # finds: array-shape


def right_loop() -> object:
    x = jnp.ones((2, 4))
    for _ in range(3):
        x = x @ jnp.ones((4, 4))
    return x


def wrong_loop() -> object:
    x = jnp.ones((2, 4))
    for _ in range(3):
        x = x @ jnp.ones((4, 5))  # finds: array-shape
    return x


def right_scan() -> object:
    return jax.lax.scan(lambda c, x: (c + x, c), jnp.zeros(3), jnp.ones((5, 3)))


def wrong_scan() -> object:
    return jax.lax.scan(lambda c, x: (c + x, c), jnp.zeros(1), jnp.ones((5, 3)))  # finds: array-shape


def right_condition() -> object:
    return 1 if (np.ones(3) > 0).all() else 0


def wrong_condition() -> object:
    return 1 if (np.ones(3) > 0) else 0  # finds: array-shape


def right_scalar_cases():
    return jax.vmap(lambda row: jax.lax.select(row > 0, 0, 1))(jnp.ones((4, 2)))


def wrong_scalar_cases():
    return jax.lax.select(jnp.ones(2) > 0, 0, 1)  # finds: array-shape


def right_bounds():
    return jax.random.uniform(jax.random.key(0), (), minval=jnp.zeros(1)).squeeze(0)


def wrong_bounds():
    return jax.random.randint(jax.random.key(0), (2,), jnp.zeros(3, int), 5)  # finds: array-shape


def right_system():
    return jax.scipy.linalg.solve(jnp.eye(2), jnp.ones((2, 4)))


def wrong_system():
    return jax.scipy.linalg.solve(jnp.eye(2), jnp.ones((4, 2)))  # finds: array-shape
