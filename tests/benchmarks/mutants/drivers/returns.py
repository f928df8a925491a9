import jax.numpy as jnp
from rlax._src.multistep import (
    general_off_policy_returns_from_action_values,
    importance_corrected_td_errors,
    lambda_returns,
    n_step_bootstrapped_returns,
    truncated_generalized_advantage_estimation,
)

rewards, discounts, values = jnp.ones(7), jnp.ones(7), jnp.ones(8)
returns = lambda_returns(rewards, discounts, values[1:], 0.9)
n_step = n_step_bootstrapped_returns(rewards, discounts, values[1:], 3)
errors = importance_corrected_td_errors(rewards, discounts, jnp.ones(7), 0.9, values)
advantages = truncated_generalized_advantage_estimation(rewards, discounts, 0.9, values)
off_policy = general_off_policy_returns_from_action_values(
    jnp.ones((7, 4)), jnp.ones(7, jnp.int32), rewards, discounts, jnp.ones(7), jnp.ones((7, 4))
)
