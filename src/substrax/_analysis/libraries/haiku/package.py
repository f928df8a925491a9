"""The record of Haiku. A layer with no row is followed through its source."""

from substrax._analysis.libraries.haiku import layers, modules
from substrax._analysis.libraries.jax.package import PACKAGE as JAX
from substrax._analysis.libraries.package import Package
from substrax._analysis.libraries.scoping import ScopeHooks

_CORE = "base|module|transform|stateful|multi_transform"

PACKAGE = Package(
    {"Haiku": modules.ROWS + layers.ROWS},
    builds_on=[JAX],
    homes={
        rf"haiku\._src\.(?:{_CORE})": "haiku",
        r"haiku\._src\.initializers": "haiku.initializers",
    },
    internals=rf"haiku\._src\.(?:{_CORE}|lift|layer_stack)",
    hooks=ScopeHooks(),
)
