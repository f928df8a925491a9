import jax
import jax.numpy as jnp
from memax.equinox.set_actions.lstm import LSTM

model = LSTM(6, jax.random.key(0))
states, out = model(model.initialize_carry(), (jnp.ones((7, 6)), jnp.ones((7,), bool)))
