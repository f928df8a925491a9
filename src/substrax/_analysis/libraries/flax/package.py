"""The record of Flax."""

from substrax._analysis.libraries.classes import with_base
from substrax._analysis.libraries.flax import (
    checkpoints,
    linen_layers,
    linen_lifting,
    linen_module,
    linen_trees,
    nnx_graphs,
    nnx_layers,
    nnx_state,
    nnx_transforms,
    pooling,
    refusals,
    train_state,
)
from substrax._analysis.libraries.jax.package import PACKAGE as JAX
from substrax._analysis.libraries.package import Package
from substrax._analysis.libraries.scoping import ScopeHooks
from substrax._analysis.libraries.traits import FIXED_TREE, Trait

PACKAGE = Package(
    {
        "Flax NNX": with_base(nnx_state.MODULE, nnx_layers.ROWS) + pooling.ROWS,
        "State in Flax NNX": nnx_state.ROWS + nnx_graphs.ROWS + nnx_transforms.ROWS,
        "Flax Linen": linen_module.ROWS
        + linen_layers.ROWS
        + linen_lifting.ROWS
        + linen_trees.ROWS
        + train_state.ROWS,
        "Checkpoints in Flax": checkpoints.ROWS,
    },
    builds_on=[JAX],
    homes={
        r"(?:flax\.nnx(?:\.nn)?|flax\.linen)\.initializers": "jax.nn.initializers",
        r"flax\.experimental\.nnx": "flax.nnx",
        r"flax\.nnx\.(?:nn|transforms|training)\.\w+": "flax.nnx",
        r"flax\.nnx\.(?:module|variablelib|rnglib|helpers)": "flax.nnx",
        r"flax\.nnx\.(?:graph|graphlib|pytreelib|object)": "flax.nnx",
        r"flax\.linen\.(?:linear|normalization|stochastic|attention|recurrent)": "flax.linen",
        r"flax\.linen\.(?:activation|module|pooling|combinators|transforms|spmd)": "flax.linen",
        r"flax\.core\.frozen_dict": "flax.core",
    },
    internals=r"flax\.(?!(?:nnx|linen)$|nnx\.nn\.|linen\.(?:linear|normalization|activation"
    r"|attention|recurrent|pooling|stochastic)$).*",
    bases={"flax.struct.PyTreeNode": FIXED_TREE | Trait.INHERITED},
    decorators={"flax.struct.dataclass": FIXED_TREE, "flax.nnx.dataclass": Trait.RECORD},
    errors=("flax.errors.",),
    hooks=ScopeHooks(),
    refusals=refusals.REFUSALS,
)
