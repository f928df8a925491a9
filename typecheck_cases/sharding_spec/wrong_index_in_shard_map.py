"""Raises NameError."""

from functools import partial

import jax
import jax.numpy as jnp
from jax import lax
from jax.sharding import Mesh
from jax.sharding import PartitionSpec as P

mesh = Mesh(jax.devices(), ("data",))


@partial(jax.shard_map, mesh=mesh, in_specs=P("data"), out_specs=P("data"))
def offset(x):
    return x + lax.axis_index("batch")  # finds: sharding-spec


result = offset(jnp.ones(8))
