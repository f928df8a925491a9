"""The mended twin of `wrong_unbound_layer`."""


import jax
import jax.numpy as jnp
from flax import linen as nn

layer, x = nn.Dense(2), jnp.ones((1, 3))
variables = layer.init(jax.random.key(0), x)
y = layer.apply(variables, x)
