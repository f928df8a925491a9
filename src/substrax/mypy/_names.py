"""The qualified names of the things that the plugin looks for."""

RECORD_BOUND = "substrax.records._api.Record"
RECORD_FUNCTIONS = frozenset(
    f"substrax.records._api.{name}"
    for name in ("read_record", "dump_record", "load_record", "save_record", "record_schema")
) | {"substrax.testing._round_trip.assert_round_trips"}

PARTIAL = "functools.partial"
PARTIAL_CALL = "functools.partial.__call__"

FLAX_DATACLASS = "flax.struct.dataclass"

ARRAY_ALIASES = frozenset({"substrax.arrays.NDArray", "substrax.arrays.JaxArray"})
PYDANTIC_MODEL = "pydantic.main.BaseModel"

ANALYSIS_PROBE = "substrax analysis probe"
