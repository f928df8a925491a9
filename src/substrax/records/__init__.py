"""Records: frozen dataclasses that are written as JSON and read back equal, or are refused."""

from substrax._extras import require_pydantic as _require_pydantic

_require_pydantic("substrax.records")

from substrax.records._api import (
    UNKNOWN_FIELDS_REFUSED,
    Record,
    dump_record,
    load_record,
    read_record,
    record_schema,
    save_record,
)
from substrax.records._errors import UnsupportedAnnotationError
from substrax.records._metadata import CustomValidated

__all__ = [
    "UNKNOWN_FIELDS_REFUSED",
    "CustomValidated",
    "Record",
    "UnsupportedAnnotationError",
    "dump_record",
    "load_record",
    "read_record",
    "record_schema",
    "save_record",
]
