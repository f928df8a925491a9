import jax
import jax.numpy as jnp
from eqxvision.models.classification.vit import VisionTransformer

key = jax.random.key(0)
model = VisionTransformer(
    img_size=16, patch_size=4, num_classes=10, embed_dim=30, depth=2, num_heads=5, key=key
)
logits = model(jnp.ones((3, 16, 16)), key=key)
