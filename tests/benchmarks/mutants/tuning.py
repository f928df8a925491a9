"""The models whose misses may guide work on the analysis."""

from tests.benchmarks.mutants.model import EQUINOX, JAX, LINEN, NNX, Model

ARTIFEX = "artifex.generative_models.models"
ARTIFEX_CONFIGS = " ".join(
    f"generative_models.core.configuration.{each}"
    for each in (
        "backbone_config",
        "base_dataclass",
        "base_network",
        "network_configs",
        "validation",
    )
)
EQXVISION_LAYERS = " ".join(
    f"layers.{each}"
    for each in ("conv_norm_activation", "drop_path", "extensions_2d", "mlps", "patch_embed")
)
TUNIX_UTILITIES = "utils.compat utils.env_utils generate.mappings"

MODELS = (
    Model("dit", NNX, "avitai-artifex", f"{ARTIFEX}.backbones.dit"),
    Model("llama3", NNX, "google-tunix", "tunix.models.llama3.model", TUNIX_UTILITIES),
    Model(
        "unet_1d",
        NNX,
        "avitai-artifex",
        f"{ARTIFEX}.backbones.unet_1d",
        f"generative_models.models.backbones.unet {ARTIFEX_CONFIGS} "
        "generative_models.core.configuration.__init__ generative_models.core.base "
        "generative_models.core.gradient_checkpointing",
        needs="dacite",
    ),
    Model("made", NNX, "avitai-artifex", f"{ARTIFEX}.flow.made", needs_values=True),
    Model("transformer_2d", LINEN, "diffusers", "diffusers.models.attention_flax"),
    Model(
        "resnet",
        LINEN,
        "flaxmodels",
        "flaxmodels.resnet.resnet",
        "resnet.ops",
        absent="h5py flaxmodels.utils",
    ),
    Model(
        "vae",
        LINEN,
        "diffusers",
        "diffusers.models.vae_flax",
        absent="diffusers.configuration_utils diffusers.utils diffusers.models.modeling_flax_utils",
    ),
    Model(
        "lru",
        LINEN,
        "memax",
        "memax.linen.semigroups.lru",
        "mtypes utils linen.groups linen.gras linen.scans",
        needs="beartype",
    ),
    Model(
        "mamba2",
        EQUINOX,
        "equimo",
        "equimo.core.layers.mamba",
        "core.layers.norm core.layers._registry core.ops.scan",
    ),
    Model(
        "vit",
        EQUINOX,
        "eqxvision",
        "eqxvision.models.classification.vit",
        EQXVISION_LAYERS,
        absent="eqxvision.utils equinox.experimental",
        needs_values=True,
    ),
    Model(
        "convnext",
        EQUINOX,
        "eqxvision",
        "eqxvision.models.classification.convnext",
        EQXVISION_LAYERS,
        absent="eqxvision.utils equinox.experimental",
    ),
    Model("s5", EQUINOX, "linax", "linax.sequence_mixers.s5", "sequence_mixers.base"),
    Model("hmm", JAX, "dynamax", "dynamax.hidden_markov_model.inference", "types"),
    Model("mpo", JAX, "rlax", "rlax._src.mpo_ops", "_src.base", needs="chex"),
    Model("returns", JAX, "rlax", "rlax._src.multistep", "_src.base", needs="chex"),
)
