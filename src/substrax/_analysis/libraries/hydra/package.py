"""The record of OmegaConf and Hydra."""

from substrax._analysis.libraries.files.package import PACKAGE as FILES
from substrax._analysis.libraries.hydra import composing, instantiating, methods, omegaconf
from substrax._analysis.libraries.hydra.converting import MISSING
from substrax._analysis.libraries.hydra.sections import CONFIG
from substrax._analysis.libraries.package import Package

# Its methods make and change configs, so they are written after the class.
CONFIG.methods = methods.METHODS

PACKAGE = Package(
    {"Configs": omegaconf.ROWS + composing.ROWS + instantiating.ROWS},
    builds_on=[FILES],
    homes={r"omegaconf\.(?:omegaconf|dictconfig|listconfig)": "omegaconf"},
    constants={"omegaconf.MISSING": MISSING},
    containers=("omegaconf.DictConfig", "omegaconf.ListConfig"),
    errors=("omegaconf.", "hydra.errors."),
)
