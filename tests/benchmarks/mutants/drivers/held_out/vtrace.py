import jax
import jax.numpy as jnp
from rlax._src.vtrace import leaky_vtrace_td_error_and_advantage, vtrace_td_error_and_advantage

values, steps = jnp.ones((3, 8)), jnp.ones((3, 7))
arguments = values[:, :-1], values[:, 1:], steps, steps, steps
out = jax.vmap(vtrace_td_error_and_advantage)(*arguments)
leaky = jax.vmap(leaky_vtrace_td_error_and_advantage)(*arguments)
