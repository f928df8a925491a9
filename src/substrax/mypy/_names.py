"""The qualified names of the things that the rules look for."""

RECORD_BOUND = "substrax.records._api.Record"
RECORD_MARKER = "substrax.records._metadata.CustomValidated"
RECORD_FUNCTIONS = frozenset(
    f"substrax.records._api.{name}"
    for name in ("read_record", "dump_record", "load_record", "save_record", "record_schema")
) | {"substrax.testing._round_trip.assert_round_trips"}

PARTIAL = "functools.partial"
PARTIAL_CALL = "functools.partial.__call__"

DATACLASS_DECORATORS = frozenset({"dataclasses.dataclass", "pydantic.dataclasses.dataclass"})
FLAX_DATACLASS = "flax.struct.dataclass"
# These return the class with its fields as they were. Any other decorator may make a dataclass.
INERT_DECORATORS = frozenset(
    {"functools.total_ordering", "jax._src.tree_util.register_pytree_node_class"}
    | {f"jax._src.util.{name}" for name in ("immutable", "set_module", "use_cpp_class")}
    | {
        f"{module}.{name}"
        for module in ("typing", "typing_extensions")
        for name in ("final", "runtime_checkable", "type_check_only", "disjoint_base")
    }
)

ARRAY_ALIASES = frozenset({"substrax.arrays.NDArray", "substrax.arrays.JaxArray"})
ANNOTATED = frozenset({"typing.Annotated", "typing_extensions.Annotated"})
# jaxtyping's own names for `jax.Array` to a checker, which have a shape at run time.
JAXTYPING_ARRAYS = frozenset({"PRNGKeyArray", "Scalar"})
PYDANTIC_MODEL = "pydantic.main.BaseModel"
ARRAY_SCHEMA = "substrax.arrays._annotations.NDArraySchema"

CUSTOM_VALIDATORS = frozenset(
    {"pydantic.types.GetPydanticSchema", "pydantic.types.Discriminator", "pydantic.types.Json"}
    | {f"pydantic.types.{each}" for each in ("Base64Bytes", "Base64UrlBytes", "EncodedBytes")}
    | {ARRAY_SCHEMA}
    | {
        f"pydantic.functional_validators.{each}Validator"
        for each in ("Before", "After", "Wrap", "Plain")
    }
    | {
        f"pydantic.functional_validators.{each}"
        for each in ("SkipValidation", "InstanceOf", "ValidateAs")
    }
    | {f"pydantic.functional_serializers.{each}Serializer" for each in ("Wrap", "Plain")}
)
FIELD_DECORATORS = frozenset(
    {
        "pydantic.functional_validators.field_validator",
        "pydantic.functional_serializers.field_serializer",
    }
)
WITH_CONFIG = "pydantic.config.with_config"
PYDANTIC_FIELD = "pydantic.fields.Field"

CHECKPOINTABLE = "substrax.typing.Checkpointable"
CHECKPOINT_STATE = "substrax.typing.CheckpointState"

JAX_KEY_CLASSES = frozenset(
    f"jax._src.tree_util.{name}"
    for name in ("DictKey", "SequenceKey", "GetAttrKey", "FlattenedIndexKey")
)
TYPE_ALIAS_TYPES = frozenset({"typing.TypeAliasType", "typing_extensions.TypeAliasType"})
