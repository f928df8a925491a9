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
    ARRAY_ANNOTATION = "array-annotation"
    ARRAY_BROADCAST = "array-broadcast"
    ARRAY_MUTATION = "array-mutation"
    ARRAY_INDEX = "array-index"
    ARRAY_PRECISION = "array-precision"
    GRADIENT_ZERO = "gradient-zero"
    GRADIENT_NAN = "gradient-nan"
    KEY_REUSE = "key-reuse"
    TRACED_VALUE = "traced-value"
    TRACED_EFFECT = "traced-effect"
    TRANSFORM_CALL = "transform-call"
    DONATED_USE = "donated-use"
    MODULE_STATE = "module-state"
    SHARDING_SPEC = "sharding-spec"
    COMPILE_REPEAT = "compile-repeat"
    LIBRARY_CALL = "library-call"
    CONFIG_VALUE = "config-value"
    RUNTIME_ERROR = "runtime-error"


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
    Code.ARRAY_ANNOTATION: "A jaxtyping annotation that nothing enforces disagrees with the code",
    Code.ARRAY_BROADCAST: "A column and a row broadcast to a square, which is then reduced whole",
    Code.ARRAY_MUTATION: "A JAX array is assigned into, or the result of an update is dropped",
    Code.ARRAY_INDEX: "An index is sure to lie past its axis, and JAX raises nothing",
    Code.ARRAY_PRECISION: "A dtype is too narrow for what it must hold",
    Code.GRADIENT_ZERO: "A gradient is zero, whatever the data",
    Code.GRADIENT_NAN: "A gradient is not a number, though the loss is",
    Code.KEY_REUSE: "Two draws come from one PRNG key, or a value is no key",
    Code.TRACED_VALUE: "A traced value is needed as a Python value",
    Code.TRACED_EFFECT: "Code under a transform runs only once, or lets a tracer escape",
    Code.TRANSFORM_CALL: "A transform is given what it cannot take",
    Code.DONATED_USE: "An array is used after it was donated",
    Code.MODULE_STATE: "A Flax or Equinox module is used so that its state is lost or refused",
    Code.SHARDING_SPEC: "A partition or an axis name does not fit the mesh or the array",
    Code.COMPILE_REPEAT: "A function is compiled again at each step",
    Code.LIBRARY_CALL: "A call is refused or ignored by its library, whatever the sizes",
    Code.CONFIG_VALUE: "A key, option or value is refused by what reads the config",
    Code.RUNTIME_ERROR: "A statement is sure to raise on the values that reach it",
}
