import jax.numpy as jnp
from artifex.generative_models.core.configuration.network_configs import (
    StyleGAN3DiscriminatorConfig,
    StyleGAN3GeneratorConfig,
)
from artifex.generative_models.models.gan.stylegan3 import (
    StyleGAN3Discriminator,
    StyleGAN3Generator,
)
from flax import nnx

generator_config = StyleGAN3GeneratorConfig(
    name="generator",
    hidden_dims=(20,),
    activation="relu",
    latent_dim=10,
    output_shape=(16, 16, 3),
    style_dim=12,
    mapping_layers=2,
    img_resolution=16,
)
critic_config = StyleGAN3DiscriminatorConfig(
    name="critic",
    hidden_dims=(20,),
    activation="relu",
    input_shape=(16, 16, 3),
    img_resolution=16,
    base_channels=6,
)
generator = StyleGAN3Generator(generator_config, rngs=nnx.Rngs(0))
critic = StyleGAN3Discriminator(critic_config, rngs=nnx.Rngs(1))
scores = critic(generator(jnp.ones((5, 10)), rngs=nnx.Rngs(2)))
