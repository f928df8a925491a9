import jax
import jax.numpy as jnp
from linax.sequence_mixers.s5 import S5SequenceMixer, S5SequenceMixerConfig

key = jax.random.key(0)
model = S5SequenceMixer(5, S5SequenceMixerConfig(state_dim=24, ssm_blocks=3), key)
out = model(jnp.ones((7, 5)), key)
