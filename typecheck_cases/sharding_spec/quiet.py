"""Programs that look wrong and are right."""


import jax
import jax.numpy as jnp
from jax import lax
from jax.sharding import NamedSharding
from jax.sharding import PartitionSpec as P


def quiet_fewer_entries():
    mesh = jax.make_mesh((2, 2), ("data", "model"))
    return jax.device_put(jnp.ones((2, 3, 5)), NamedSharding(mesh, P("data")))


def quiet_replicated_odd_size():
    mesh = jax.make_mesh((4, 1), ("data", "model"))
    return jax.device_put(jnp.ones((7, 5)), NamedSharding(mesh, P(None, "model")))


def share(x):
    return x / lax.psum(x, ("rows", "columns"))


def quiet_nested_names():
    return jax.vmap(jax.vmap(share, axis_name="columns"), axis_name="rows")(jnp.ones((2, 3)))


def mean_over(x, axis_name=None):
    return x if axis_name is None else lax.pmean(x, axis_name)


def quiet_optional_axis():
    return jax.jit(mean_over)(jnp.ones(3))


def quiet_two_meshes():
    rows, columns = jax.make_mesh((4,), ("rows",)), jax.make_mesh((4,), ("columns",))
    return [NamedSharding(mesh, P(mesh.axis_names[0])) for mesh in (rows, columns)]
