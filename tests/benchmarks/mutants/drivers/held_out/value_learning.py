import jax.numpy as jnp
from rlax._src.value_learning import (
    categorical_l2_project,
    double_q_learning,
    expected_sarsa,
    q_lambda,
    quantile_q_learning,
    retrace,
)

q, action, reward, discount = jnp.ones(4), jnp.ones((), jnp.int32), jnp.ones(()), jnp.ones(())
double = double_q_learning(q, action, reward, discount, q, q)
expected = expected_sarsa(q, action, reward, discount, q, q)
projected = categorical_l2_project(jnp.ones(9), jnp.ones(9), jnp.ones(11))
quantiles = jnp.ones((5, 4))
loss = quantile_q_learning(quantiles, jnp.ones(5), action, reward, discount, quantiles, quantiles)
qs, actions, steps = jnp.ones((7, 4)), jnp.ones(7, jnp.int32), jnp.ones(7)
errors = q_lambda(qs, actions, steps, steps, qs, 0.9)
retraced = retrace(qs, qs, actions, actions, steps, steps, qs, steps, 0.9)
