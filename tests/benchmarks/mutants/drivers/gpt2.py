from types import SimpleNamespace

import jax
import jax.numpy as jnp
from flaxmodels.gpt2.gpt2 import GPT2Model

config = SimpleNamespace(
    vocab_size=50,
    n_positions=11,
    n_embd=24,
    n_head=4,
    n_layer=2,
    n_inner=40,
    activation_function="gelu_new",
    layer_norm_epsilon=1e-5,
    scale_attn_weights=True,
    embd_pdrop=0.1,
    attn_pdrop=0.1,
    resid_pdrop=0.1,
)
model = GPT2Model(config=config)
tokens = jnp.ones((3, 7), jnp.int32)
variables = model.init(jax.random.key(0), tokens)
out = model.apply(variables, tokens, attn_mask=jnp.ones((3, 7)))
