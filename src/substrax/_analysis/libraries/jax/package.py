"""The record of jax."""

from substrax._analysis.domain.values import Library
from substrax._analysis.libraries import attention
from substrax._analysis.libraries.arrays import convolutions, lax, special
from substrax._analysis.libraries.arrays.package import PACKAGE as NUMPY
from substrax._analysis.libraries.arrays.package import constants
from substrax._analysis.libraries.jax import (
    collectives,
    control,
    derivatives,
    devices,
    initializers,
    keys,
    linearizing,
    mapping,
    refusals,
    sampling,
    sharding,
    starting,
    transforms,
    trees,
)
from substrax._analysis.libraries.jax.hooks import JaxHooks
from substrax._analysis.libraries.package import Package
from substrax._analysis.libraries.traits import Trait

PACKAGE = Package(
    {
        "Special functions and densities": special.ROWS,
        "Attention": attention.ROWS,
        "Sampling": sampling.ROWS,
        "Structure in lax": lax.ROWS + convolutions.ROWS,
        "Transforms": transforms.ROWS
        + derivatives.ROWS
        + linearizing.ROWS
        + mapping.ROWS
        + control.ROWS,
        "Pytrees": trees.ROWS,
        "Keys and initializers": keys.ROWS + initializers.ROWS,
        "Sharding": devices.ROWS + sharding.ROWS + collectives.ROWS,
    },
    builds_on=[NUMPY],
    homes={
        r"jax\._src\.numpy\.(linalg|fft)": r"jax.numpy.\1",
        r"jax\._src\.numpy\.\w+": "jax.numpy",
        r"jax\._src\.nn\.functions": "jax.nn",
        r"jax\._src\.lax\.(?!linalg)[\w.]+": "jax.lax",
        r"jax\._src\.(random|tree_util|tree)(?:\.core)?": r"jax.\1",
        r"jax\._src\.(?:api|ad_checkpoint|custom_derivatives|basearray)": "jax",
        r"jax\.ad_checkpoint|jax\.experimental\.shard_map": "jax",
        r"jax\._src\.(?:mesh|named_sharding|partition_spec)": "jax.sharding",
        r"jax\._src\.nn\.initializers": "jax.nn.initializers",
    },
    constants=constants("jax.numpy"),
    decorators={
        "jax.tree_util.register_dataclass": Trait.PYTREE,
        "jax.tree_util.register_static": Trait.PLAIN,
        "jax.tree_util.register_pytree_node_class": Trait.REGISTERED,
        "jax.tree_util.register_pytree_with_keys_class": Trait.REGISTERED,
    },
    array_classes=dict.fromkeys(("jax.Array", "jax.numpy.ndarray"), Library.JAX),
    test_cases=("jax.test_util.JaxTestCase", "jax._src.test_util.JaxTestCase"),
    errors=("jax.errors.",),
    hooks=JaxHooks(),
    refusals=(*refusals.REFUSALS, *starting.REFUSALS),
)
