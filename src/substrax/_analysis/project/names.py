"""The one public name of each thing in a library, however it is imported."""

import re
from functools import lru_cache

# Where a library defines or repeats a name, and the module by which the rows know it.
_HOMES = {
    r"typing_extensions|beartype\.typing": "typing",
    r"jax\._src\.numpy\.(linalg|fft)": r"jax.numpy.\1",
    r"jax\._src\.numpy\.\w+": "jax.numpy",
    r"(?:jax\._src\.nn|flax\.nnx(?:\.nn)?|flax\.linen)\.initializers": "jax.nn.initializers",
    r"jax\._src\.nn\.functions": "jax.nn",
    r"jax\._src\.lax\.(?!linalg)[\w.]+": "jax.lax",
    r"jax\._src\.(random|tree_util|tree)(?:\.core)?": r"jax.\1",
    r"jax\._src\.(?:api|ad_checkpoint|custom_derivatives|basearray)": "jax",
    r"jax\.ad_checkpoint|jax\.experimental\.shard_map": "jax",
    r"numpy\._?core\.(?:fromnumeric|numeric|multiarray|shape_base|einsumfunc)": "numpy",
    r"flax\.experimental\.nnx": "flax.nnx",
    r"flax\.nnx\.(?:nn|transforms|training)\.\w+": "flax.nnx",
    r"flax\.nnx\.(?:module|variablelib|rnglib|helpers|graph|graphlib|pytreelib|object)": "flax.nnx",
    r"flax\.linen\.(?:linear|normalization|stochastic|attention|recurrent)": "flax.linen",
    r"flax\.linen\.(?:activation|module|pooling|combinators|transforms|spmd)": "flax.linen",
    r"flax\.core\.frozen_dict": "flax.core",
    r"jax\._src\.(?:mesh|named_sharding|partition_spec)": "jax.sharding",
    r"chex\._src\.\w+": "chex",
    r"equinox\.nn\._\w+": "equinox.nn",
    r"equinox\._[a-z]\w+(?:\._[a-z]\w+)?": "equinox",
    r"optax\.losses(?:\._\w+)?|optax\._src\.\w+": "optax",
    r"einops\.(?:einops|packing)": "einops",
    r"jaxtyping\._[a-z]\w+": "jaxtyping",
    r"pydantic\.(?:main|fields|functional_validators|validate_call_decorator)": "pydantic",
    r"substrax\.(arrays|records)\._[a-z]\w+": r"substrax.\1",
}
_PATTERNS = [(re.compile(pattern), home) for pattern, home in _HOMES.items()]


@lru_cache(maxsize=4096)
def public_home(module: str) -> str:
    for pattern, home in _PATTERNS:
        if found := pattern.fullmatch(module):
            return found.expand(home)
    return module
