"""The error codes. Users write them in ignore comments and configs, so they never change."""

from enum import StrEnum


class Code(StrEnum):
    RECORD_FIELD = "record-field"
    RECORD_FROZEN = "record-frozen"
    JAX_KEY_ALIAS = "jax-key-alias"
    CHECKPOINT_SIGNATURE = "checkpoint-signature"
    CHECKPOINT_KEY = "checkpoint-key"
    CHECKPOINT_UNREAD = "checkpoint-unread"
    CHECKPOINT_VALUE = "checkpoint-value"
    CHECKPOINT_UNSAVED = "checkpoint-unsaved"
    CHECKPOINT_SHARED = "checkpoint-shared"
    ARRAY_SPEC = "array-spec"
    ARRAY_SHAPE = "array-shape"
    ARRAY_DTYPE = "array-dtype"


MEANINGS = {
    Code.RECORD_FIELD: "A record's field has an annotation that cannot read back equal",
    Code.RECORD_FROZEN: "A record is not a frozen dataclass",
    Code.JAX_KEY_ALIAS: "A `type` statement names one of jax's `Any`-typed key classes",
    Code.CHECKPOINT_SIGNATURE: "`get_state` or `set_state` is missing or has the wrong form",
    Code.CHECKPOINT_KEY: "`set_state` needs a key that is never saved, or swaps two keys",
    Code.CHECKPOINT_UNREAD: "A saved key is never restored",
    Code.CHECKPOINT_VALUE: "The state holds something that no checkpoint store writes",
    Code.CHECKPOINT_UNSAVED: "An attribute changes during the run and is not in the state",
    Code.CHECKPOINT_SHARED: "The state hands over a container that the object goes on changing",
    Code.ARRAY_SPEC: "A shape or dtype annotation is malformed",
    Code.ARRAY_SHAPE: "An array's shape cannot be right",
    Code.ARRAY_DTYPE: "An array's dtype cannot be right",
}

# Not a finding: with this code the plugin tells `substrax check` what a failed import hid.
UNCHECKED = "substrax-unchecked"
