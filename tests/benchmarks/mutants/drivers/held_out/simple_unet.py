import jax
import jax.numpy as jnp
from flaxdiff.models.simple_unet import Unet

model = Unet(
    emb_features=20,
    feature_depths=(16, 24),
    attention_configs=(None, {"heads": 2}),
    num_res_blocks=1,
    norm_groups=4,
)
images, times, text = jnp.ones((5, 12, 28, 3)), jnp.ones((5,)), jnp.ones((5, 9, 10))
noise, variables = model.init_with_output(jax.random.key(0), images, times, text)
