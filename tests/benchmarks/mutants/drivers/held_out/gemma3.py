import jax.numpy as jnp
from flax import nnx
from tunix.models.gemma3.model import Gemma3, ModelConfig

config = ModelConfig(
    num_layers=2,
    num_embed=50,
    embed_dim=20,
    hidden_dim=36,
    num_heads=6,
    head_dim=8,
    num_kv_heads=2,
    sliding_window_size=4,
)
model = Gemma3(config, rngs=nnx.Rngs(0))
tokens = jnp.ones((5, 7), jnp.int32)
logits, cache = model(tokens, jnp.ones((5, 7), jnp.int32), None, jnp.ones((5, 7, 7), bool))
