import jax
import jax.numpy as jnp
from linax.sequence_mixers.linoss import LinOSSSequenceMixer, LinOSSSequenceMixerConfig

key = jax.random.key(0)
model = LinOSSSequenceMixer(5, LinOSSSequenceMixerConfig(state_dim=12), key)
out = model(jnp.ones((7, 5)), key)
