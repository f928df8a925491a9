import math
from dataclasses import dataclass, make_dataclass
from datetime import UTC, date, datetime
from pathlib import Path
from types import MappingProxyType
from typing import Annotated

import numpy as np
import pytest
from pydantic import AfterValidator

from substrax.testing import assert_round_trips


def record(annotation, value):
    return make_dataclass("Run", [("value", annotation)], frozen=True)(value)


@pytest.mark.parametrize(
    ("annotation", "value"),
    [
        (tuple[float, ...], (math.nan, 3, np.float32(0.1), np.int8(1))),
        (dict[int, frozenset[Path]], MappingProxyType({1: frozenset({Path("a")})})),
        (datetime | None, datetime(2024, 1, 2, tzinfo=UTC)),
    ],
)
def test_passes(annotation, value):
    assert_round_trips(record(annotation, value))


def test_a_generic_record_is_read_as_the_type_that_is_given():
    @dataclass(frozen=True)
    class Box[T]:
        item: T

    assert_round_trips(Box(date.min), Box[date])
    with pytest.raises(AssertionError, match=r"Box\[int\]"):
        assert_round_trips(Box(date.min))


@pytest.mark.parametrize(
    ("given", "says"),
    [
        (
            record(list[Annotated[str, AfterValidator(str.upper)]], ["A", "b"]),
            r"value\.1\s+Input would read back as another value",
        ),
        (record(tuple[int, ...], [1]), r"(?s)value.*tuple"),
        (record(bytes, b""), r"Run\.value"),
        ({"value": 1}, "frozen dataclass"),
    ],
)
def test_fails(given, says):
    with pytest.raises(AssertionError, match=says):
        assert_round_trips(given)
