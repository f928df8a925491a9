import jax
import jax.numpy as jnp
from eqxvision.models.classification.convnext import ConvNeXt, _CNBlockConfig

key = jax.random.key(0)
model = ConvNeXt([_CNBlockConfig(12, 20, 1), _CNBlockConfig(20, None, 2)], num_classes=7, key=key)
logits = model(jnp.ones((3, 32, 40)), key=key)
