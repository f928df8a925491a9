import jax.numpy as jnp
from artifex.generative_models.models.backbones.dit import DiffusionTransformer
from flax import nnx

model = DiffusionTransformer(
    img_size=14,
    patch_size=2,
    in_channels=3,
    hidden_size=48,
    depth=2,
    num_heads=4,
    num_classes=10,
    rngs=nnx.Rngs(0),
)
noise = model(
    jnp.ones((5, 14, 14, 3)), jnp.ones((5,)), jnp.ones((5,), jnp.int32), deterministic=True
)
