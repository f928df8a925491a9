import jax.numpy as jnp
from artifex.generative_models.core.configuration.backbone_config import UNet1DBackboneConfig
from artifex.generative_models.models.backbones.unet_1d import UNet1D
from flax import nnx

config = UNet1DBackboneConfig(
    name="unet", hidden_dims=(16, 40), activation="gelu", in_channels=3, time_embedding_dim=24
)
model = UNet1D(config, rngs=nnx.Rngs(0))
noise = model(jnp.ones((5, 28, 3)), jnp.ones((5,)))
