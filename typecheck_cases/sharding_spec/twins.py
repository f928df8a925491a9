"""Mistakes, each with what it does when run, and each followed by its mended twin."""


import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.experimental.mesh_utils import create_device_mesh
from jax.sharding import Mesh, NamedSharding
from jax.sharding import PartitionSpec as P


def shard(mesh, x, *axes):
    return jax.device_put(x, NamedSharding(mesh, P(*axes)))  # finds: sharding-spec


def wrong_renamed_axis():
    """Raises ValueError."""
    mesh = Mesh(np.array(jax.devices()).reshape(2, 2), ("fsdp", "tensor"))
    return shard(mesh, jnp.ones((4, 4)), "fsdp", "model")


def right_renamed_axis():
    mesh = Mesh(np.array(jax.devices()).reshape(2, 2), ("fsdp", "tensor"))
    return shard(mesh, jnp.ones((4, 4)), "fsdp", "tensor")


def wrong_axis_twice():
    """Raises DuplicateSpecError."""
    mesh = jax.make_mesh((2, 2), ("data", "model"))
    return jax.device_put(jnp.ones((4, 4)), NamedSharding(mesh, P("model", "model")))  # finds: sharding-spec


def right_axis_twice():
    mesh = jax.make_mesh((2, 2), ("data", "model"))
    return jax.device_put(jnp.ones((4, 4)), NamedSharding(mesh, P("data", "model")))


def wrong_bias_like_kernel():
    """Raises ValueError."""
    mesh = jax.make_mesh((4,), ("model",))
    params = {"kernel": jnp.ones((4, 8)), "bias": jnp.ones(8)}
    columns = NamedSharding(mesh, P(None, "model"))
    kernel = jax.device_put(params["kernel"], columns)
    return kernel, jax.device_put(params["bias"], columns)  # finds: sharding-spec


def right_bias_like_kernel():
    mesh = jax.make_mesh((4,), ("model",))
    params = {"kernel": jnp.ones((4, 8)), "bias": jnp.ones(8)}
    columns = NamedSharding(mesh, P(None, "model"))
    kernel = jax.device_put(params["kernel"], columns)
    return kernel, jax.device_put(params["bias"], NamedSharding(mesh, P("model")))


class Loader:
    def __init__(self):
        self.sharding = NamedSharding(jax.make_mesh((4,), ("data",)), P("data"))

    def place(self, batch):
        return jax.device_put(batch, self.sharding)  # finds: sharding-spec


def wrong_last_batch():
    """Raises ValueError."""
    return Loader().place({"x": np.ones((10, 3)), "y": np.ones(10)})


def right_last_batch():
    return Loader().place({"x": np.ones((12, 3)), "y": np.ones(12)})


def wrong_two_axes_on_one():
    """Raises ValueError."""
    mesh = jax.make_mesh((2, 2), ("replica", "data"))
    return jax.device_put(jnp.ones((6, 3)), NamedSharding(mesh, P(("replica", "data"))))  # finds: sharding-spec


def right_two_axes_on_one():
    mesh = jax.make_mesh((2, 2), ("replica", "data"))
    return jax.device_put(jnp.ones((8, 3)), NamedSharding(mesh, P(("replica", "data"))))


def wrong_constraint():
    """Raises ValueError."""
    mesh = Mesh(create_device_mesh((2, 2)), axis_names=("data", "model"))

    @jax.jit
    def pooled(x):
        spec = P("data", None, "model")
        return lax.with_sharding_constraint(x.mean(axis=1), NamedSharding(mesh, spec))  # finds: sharding-spec

    return pooled(jnp.ones((4, 3, 4)))


def right_constraint():
    mesh = Mesh(create_device_mesh((2, 2)), axis_names=("data", "model"))

    @jax.jit
    def pooled(x):
        spec = P("data", "model")
        return lax.with_sharding_constraint(x.mean(axis=1), NamedSharding(mesh, spec))

    return pooled(jnp.ones((4, 3, 4)))


def wrong_shard_map_spec():
    """Raises ValueError."""
    mesh = Mesh(jax.devices(), ("i",))
    double = jax.shard_map(lambda x: 2 * x, mesh=mesh, in_specs=P("x"), out_specs=P("i"))
    return double(jnp.ones(8))  # finds: sharding-spec


def right_shard_map_spec():
    mesh = Mesh(jax.devices(), ("i",))
    double = jax.shard_map(lambda x: 2 * x, mesh=mesh, in_specs=P("i"), out_specs=P("i"))
    return double(jnp.ones(8))


def averaged_gradient(w, x):
    grads = jax.grad(lambda w: jnp.sum(w * x))(w)
    return lax.pmean(grads, axis_name="batch")  # finds: sharding-spec


def wrong_pmean_other_name():
    """Raises NameError."""
    step = jax.pmap(averaged_gradient, axis_name="devices")
    return step(jnp.ones((4, 3)), jnp.ones((4, 3)))


def right_pmean_other_name():
    step = jax.pmap(averaged_gradient, axis_name="batch")
    return step(jnp.ones((4, 3)), jnp.ones((4, 3)))
