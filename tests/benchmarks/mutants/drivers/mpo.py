import jax.numpy as jnp
from rlax._src.mpo_ops import LagrangePenalty, mpo_loss, vmpo_loss

temperature = LagrangePenalty(jnp.ones(()), 0.1)
constraints = [(jnp.ones((7, 5, 3)), LagrangePenalty(jnp.ones(3), 0.01, per_dimension=True))]
loss, outputs = mpo_loss(jnp.ones((4, 7, 5)), jnp.ones((4, 7, 5)), temperature, constraints)
v_loss, v_outputs = vmpo_loss(jnp.ones((7, 5)), jnp.ones((7, 5)), temperature, constraints)
