"""The mended twin of `wrong_index_in_shard_map`."""

from functools import partial

import jax
import jax.numpy as jnp
from jax import lax
from jax.sharding import Mesh
from jax.sharding import PartitionSpec as P

mesh = Mesh(jax.devices(), ("data",))


@partial(jax.shard_map, mesh=mesh, in_specs=P("data"), out_specs=P("data"))
def offset(x):
    return x + lax.axis_index("data")


result = offset(jnp.ones(8))
