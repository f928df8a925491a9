import jax
import jax.numpy as jnp
from flaxdiff.models.simple_dit import SimpleDiT

model = SimpleDiT(patch_size=2, emb_features=24, num_layers=2, num_heads=4)
images, times, text = jnp.ones((5, 14, 14, 3)), jnp.ones((5,)), jnp.ones((5, 9, 10))
variables = model.init(jax.random.key(0), images, times, text)
noise = model.apply(variables, images, times, text)
