import jax.numpy as jnp
from artifex.generative_models.models.flow.made import MADE
from flax import nnx

model = MADE(5, [12, 9], rngs=nnx.Rngs(0))
out = model(jnp.ones((3, 5)))
