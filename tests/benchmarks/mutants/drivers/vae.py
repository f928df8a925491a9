import jax
import jax.numpy as jnp
from diffusers.models.vae_flax import FlaxDecoder, FlaxDiagonalGaussianDistribution, FlaxEncoder

key = jax.random.key(0)
encoder = FlaxEncoder(
    out_channels=4,
    down_block_types=("DownEncoderBlock2D",) * 2,
    block_out_channels=(16, 24),
    layers_per_block=1,
    norm_num_groups=8,
    double_z=True,
)
decoder = FlaxDecoder(
    in_channels=4,
    up_block_types=("UpDecoderBlock2D",) * 2,
    block_out_channels=(16, 24),
    layers_per_block=1,
    norm_num_groups=8,
)
moments, _ = encoder.init_with_output(key, jnp.ones((2, 10, 14, 3)))
posterior = FlaxDiagonalGaussianDistribution(moments)
images, _ = decoder.init_with_output(key, posterior.sample(key))
kl = posterior.kl()
