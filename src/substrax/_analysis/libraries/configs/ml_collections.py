"""The record of ml_collections."""

from functools import partial

from substrax._analysis.libraries.classes import rows_of
from substrax._analysis.libraries.configs import absl, config_dicts, config_flags, references
from substrax._analysis.libraries.package import Package
from substrax._analysis.libraries.rows import Row, forwarding

_DICTS, _FLAGS = ("ml_collections.config_dict",), ("ml_collections.config_flags",)
_DEFINE = partial(absl.define, config_flags.flag_of)
_OPTIONS = "help_string flag_values lock_config accept_new_attributes * **"

ROWS = (
    *rows_of(
        ("ml_collections", *_DICTS), config_dicts.OPEN, config_dicts.FROZEN, references.REFERENCE
    ),
    *forwarding(
        Row("create", "**", config_dicts.create, _DICTS),
        Row(
            "placeholder required_placeholder",
            "field_type required",
            references.placeholder,
            _DICTS,
        ),
        Row("DEFINE_config_file", f"name default {_OPTIONS}", _DEFINE, _FLAGS),
        Row("DEFINE_config_dict", f"name default|config {_OPTIONS}", _DEFINE, _FLAGS),
        Row(
            "DEFINE_config_dataclass",
            "name default|config help_string flag_values * **",
            _DEFINE,
            _FLAGS,
        ),
    ),
)

PACKAGE = Package(
    {"Configs": ROWS},
    homes={r"(ml_collections\.(config_dict|config_flags))\.\2": r"\1"},
)
