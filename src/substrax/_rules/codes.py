"""The error codes. Users write them in ignore comments and configs, so they never change."""

from enum import StrEnum


class Code(StrEnum):
    RECORD_FIELD = "record-field"
    RECORD_FROZEN = "record-frozen"
    JAX_KEY_ALIAS = "jax-key-alias"


MEANINGS = {
    Code.RECORD_FIELD: "A record's field has an annotation that cannot read back equal",
    Code.RECORD_FROZEN: "A record is not a frozen dataclass",
    Code.JAX_KEY_ALIAS: "A `type` statement names one of jax's `Any`-typed key classes",
}

# Not a finding: with this code the plugin tells `substrax check` what a failed import hid.
UNCHECKED = "substrax-unchecked"
