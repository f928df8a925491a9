"""The models that are set aside. Whoever works on the analysis should not read them."""

from tests.benchmarks.mutants.model import EQUINOX, JAX, LINEN, NNX, Model
from tests.benchmarks.mutants.tuning import ARTIFEX, ARTIFEX_CONFIGS, TUNIX_UTILITIES

_MODELS = (
    Model(
        "stylegan3",
        NNX,
        "avitai-artifex",
        f"{ARTIFEX}.gan.stylegan3",
        ARTIFEX_CONFIGS,
        needs="dacite",
    ),
    Model(
        "gemma3",
        NNX,
        "google-tunix",
        "tunix.models.gemma3.model",
        f"{TUNIX_UTILITIES} utils.sharding_utils models.gemma3.utils "
        "models.gemma3.vision models.gemma3.merge_embeddings",
    ),
    Model(
        "simple_dit",
        LINEN,
        "flaxdiff",
        "flaxdiff.models.simple_dit",
        "models.vit_common models.common models.attention models.hilbert",
        absent="matplotlib matplotlib.pyplot matplotlib.colors",
    ),
    Model(
        "simple_unet",
        LINEN,
        "flaxdiff",
        "flaxdiff.models.simple_unet",
        "models.common models.attention",
    ),
    Model(
        "lstm",
        EQUINOX,
        "memax",
        "memax.equinox.set_actions.lstm",
        "mtypes utils equinox.groups equinox.gras equinox.scans",
        needs="beartype",
    ),
    Model("linoss", EQUINOX, "linax", "linax.sequence_mixers.linoss", "sequence_mixers.base"),
    Model(
        "kalman",
        JAX,
        "dynamax",
        "dynamax.linear_gaussian_ssm.info_inference",
        "utils.utils",
        absent="dynamax.linear_gaussian_ssm.inference",
    ),
    Model(
        "value_learning",
        JAX,
        "rlax",
        "rlax._src.value_learning",
        "_src.base _src.clipping _src.multistep",
        absent="rlax._src.distributions",
        needs="chex",
    ),
)
MODELS = tuple(each._replace(is_held_out=True) for each in _MODELS)
