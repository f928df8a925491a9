"""`assert_round_trips`."""

import dataclasses
import json
from typing import Any

from pydantic import ValidationError

from substrax._spec.array_field import EVERYWHERE
from substrax.records import UnsupportedAnnotationError, dump_record, read_record
from substrax.testing._compare import Difference, differences, snapshot


def assert_round_trips(record: object, record_type: type[object] | None = None) -> None:
    """Assert that a record comes back from JSON text as it is, NaN and arrays included.

    Args:
        record: An instance of a frozen dataclass.
        record_type: Needed only for a generic record, such as `Box[int]`.
    """
    __tracebackhide__ = True
    name = type(record).__name__
    if not dataclasses.is_dataclass(type(record)):
        raise AssertionError(f"A record must be an instance of a frozen dataclass, not of {name}")
    try:
        data = json.loads(json.dumps(dump_record(record)))
        read_back: Any = read_record(record_type or type(record), data, root=EVERYWHERE)
    except (ValidationError, UnsupportedAnnotationError) as error:
        raise AssertionError(f"{name} does not round-trip: {error}") from error
    for difference in differences(snapshot(record), snapshot(read_back), name):
        if not _same_number(difference):
            raise AssertionError(f"{name} reads back differently {difference}")


def _same_number(difference: Difference) -> bool:
    """`3` in a float field reads back as `3.0`, which is equal."""
    expected, found = difference.expected, difference.found
    if expected is None or found is None or found.kind != "float":
        return False
    return (
        expected.children is None
        and getattr(expected.value, "ndim", 0) == 0
        and bool(expected.value == found.value)
    )
