import jax
import jax.numpy as jnp
from equimo.core.layers.mamba import Mamba2Mixer

key = jax.random.key(0)
model = Mamba2Mixer(12, head_dim=8, d_state=5, key=key)
out = model(jnp.ones((7, 12)), key=key)
