import jax
import jax.numpy as jnp
from memax.linen.semigroups.lru import LRU

# Its annotations hold the two sizes to be equal.
model = LRU(
    algebra=LRU.default_algebra(recurrent_size=6),
    scan=LRU.default_scan(),
    hidden_size=6,
    recurrent_size=6,
)
inputs = jnp.ones((7, 6)), jnp.ones((7,), bool)
carry = model.zero_carry()
variables = model.init(jax.random.key(0), carry, inputs)
states, out = model.apply(variables, carry, inputs)
