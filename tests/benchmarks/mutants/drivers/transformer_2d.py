import jax
import jax.numpy as jnp
from diffusers.models.attention_flax import FlaxTransformer2DModel

model = FlaxTransformer2DModel(in_channels=64, n_heads=4, d_head=16)
images, context = jnp.ones((2, 5, 7, 64)), jnp.ones((2, 9, 24))
variables = model.init(jax.random.key(0), images, context)
out = model.apply(variables, images, context)
