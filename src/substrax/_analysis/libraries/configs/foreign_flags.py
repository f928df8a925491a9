"""The flags of absl that installed libraries define as they are imported."""

import sys
from collections.abc import Set

from substrax._analysis.libraries.rows import words

ENDING = words("? help helpshort helpfull helpxml only_check_args flagfile")
"""Those that end the program, or bring in other flags."""
SWITCHES = words(
    "logtostderr alsologtostderr showprefixforinfo run_with_pdb pdb pdb_post_mortem "
    "run_with_profiling use_cprofile_for_profiling op_conversion_fallback_to_while_loop "
    "runtime_oom_exit hbm_oom_exit"
)
NAMES = SWITCHES | words(
    "undefok log_dir v verbosity logger_levels stderrthreshold profile_file delta_threshold "
    "test_srcdir test_tmpdir test_random_seed test_randomize_ordering_seed xml_output_file"
)
_PREFIXES = ("jax_", "flax_", "chex_", "orbax_", "experimental_orbax_", "grain_")

# These define no flag, or only those above.
_PACKAGES = words(
    "absl ml_collections jax jaxlib flax optax orbax chex equinox haiku distrax grain jaxtyping "
    "numpy scipy einops ml_dtypes tree tqdm yaml pydantic beartype typeguard typing_extensions "
    "matplotlib pandas PIL sklearn h5py wandb substrax einshape gym gymnasium gymnax torch "
    "tiktoken sentencepiece tokenizers safetensors seaborn cv2 imageio rich"
)
_IMPORT_OTHERS = words("importlib runpy pkgutil")


def may_be_defined(name: str) -> bool:
    return name in NAMES or name.startswith(_PREFIXES)


def are_known(packages: Set[str]) -> bool:
    """Whether all the flags that these packages define are among those above."""
    return packages <= (_PACKAGES | sys.stdlib_module_names) - _IMPORT_OTHERS
