import jax.numpy as jnp
from dynamax.linear_gaussian_ssm.info_inference import ParamsLGSSMInfo, lgssm_info_smoother

params = ParamsLGSSMInfo(
    initial_mean=jnp.ones(4),
    dynamics_weights=jnp.ones((4, 4)),
    emission_weights=jnp.ones((3, 4)),
    initial_precision=jnp.eye(4),
    dynamics_precision=jnp.eye(4),
    emission_precision=jnp.eye(3),
    dynamics_input_weights=jnp.ones((4, 2)),
    dynamics_bias=jnp.ones(4),
    emission_input_weights=jnp.ones((3, 2)),
    emission_bias=jnp.ones(3),
)
posterior = lgssm_info_smoother(params, jnp.ones((9, 3)), jnp.ones((9, 2)))
