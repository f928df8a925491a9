"""The generated functions, against the validators and writers that they stand in for."""

import enum
import random
from collections import OrderedDict
from collections.abc import Mapping
from dataclasses import dataclass, field, make_dataclass
from types import MappingProxyType
from typing import Annotated, Literal

import numpy as np
import pytest
from pydantic import Field, ValidationError

from substrax.records import UNKNOWN_FIELDS_REFUSED, _containers, _reader, dump_record, read_record
from substrax.records._codec import codec_for
from substrax.records._errors import Refused
from substrax.typing import JsonValue
from tests.support import generate

Color = enum.Enum("Color", {"RED": "red", "GREEN": "grün"})
Split = enum.StrEnum("Split", ["train", "test"])
Level = enum.IntEnum("Level", ["LOW", "HIGH"])
Odd = enum.Enum("Odd", {"HALF": 0.5, "TWO": 2.0, "TEXT": "a", "NOTHING": None})
Access = enum.Flag("Access", ["READ", "WRITE"])


class Lenient(enum.Enum):
    RED = "red"

    @classmethod
    def _missing_(cls, value):
        return cls.RED


@dataclass(frozen=True, slots=True)
class Stage:
    rate: float
    name: str = "a"
    sizes: list[int] = field(default_factory=list)

    def __post_init__(self):
        if self.rate == 2:
            raise ValueError("not 2")


@dataclass(frozen=True)
class Strict:
    __pydantic_config__ = UNKNOWN_FIELDS_REFUSED
    stage: Stage


KEYS = [str, int, Color, Split, Lenient, Literal["a", "red"], Split | Color]
KEYS += [Annotated[int, Field(gt=0)]]
VALUES = [
    *(int, float, str, bool | None, JsonValue, Color, Color | None, Level, Odd, Access, Lenient),
    *(Level | float, Access | str, Color | int, Literal[1, True, "a"], Literal[Color.RED] | None),
    *(tuple[int, Color], tuple[()], list[Level], dict[str, float], dict[int, int], Stage, Strict),
]
SOME_KEYS = ["a", "é", "\ud800", "red", "train", "1", "01", "-1", " 1", "1_0", "-", "١", 1, True]  # noqa: RUF001
SOME_KEYS += [*Color, Lenient.RED, Split.train, Level.LOW, np.int64(2)]
SOME_VALUES = [
    *(None, True, 0, 1, 2, 3, 8, 0.5, 1.0, 2.0, 10**400, "a", "red", "grün", "\ud800", [], ()),
    *(*Color, *Level, *Odd, Split.test, Access(3), Lenient.RED, np.float64(0.5), np.True_),
    *([1, "red"], (1, Color.RED), [1, 2], [Level.LOW], {"a": 1}, {"a": 0.5}, {"1": 1, "01": 2}),
    *({1: 1}, {"rate": 1}, {"rate": 2.0}, {"rate": 0.5, "nme": "b"}, {"rate": 0.5, 1: 1}, {}),
    *({"stage": {"rate": 0.5}}, {"stage": {"rate": 0.5, "x": 1}}, Stage(0.5), Strict(Stage(1))),
]


def outcome(convert, *arguments):
    try:
        return repr(convert(*arguments))
    except (ValidationError, Refused):
        return None


def agreements(cls, values):
    """How many values each direction took, having agreed on all."""
    codec = codec_for(cls)
    read, read_count, dump_count = _reader.validator(codec.root).validate_python, 0, 0
    for value in values:
        data = {"value": value}
        expected = outcome(read, data) or outcome(read, _containers.plain(data))
        assert outcome(read_record, cls, data) == expected, value
        dumped = outcome(dump_record, cls(value))
        written = outcome(codec.written, codec.root, cls(value))
        # Only a dump checks constraints.
        assert dumped == written or (dumped is None and "gt=0" in repr(cls.__annotations__)), value
        read_count, dump_count = read_count + bool(expected), dump_count + bool(dumped)
    return read_count, dump_count


@pytest.mark.parametrize("annotation", VALUES, ids=str)
def test_values(holding, annotation):
    assert all(agreements(holding(annotation), SOME_VALUES))


@pytest.mark.parametrize("key", KEYS, ids=str)
def test_mappings(holding, key):
    rng, taken = random.Random(1), []
    for value in VALUES:
        given = [
            rng.choice([dict, dict, OrderedDict, MappingProxyType])(
                dict.fromkeys(rng.sample(SOME_KEYS, rng.choice([1, 1, 2])), each)
            )
            for each in SOME_VALUES * 4
        ]
        taken.append(agreements(holding(Mapping[key, value] | None), given))
    assert min(map(sum, zip(*taken, strict=True))) > 5


def test_generated_records_are_read_as_the_validator_reads_them():
    rng, taken = random.Random(4), 0
    for cls, annotation, make in generate.supported_records(seed=5, count=300, name="quick"):
        read = _reader.validator(codec_for(cls).readable_root).validate_python
        for _ in range(10):
            data = dump_record(make())
            data = generate.mutated(rng, data) if rng.random() < 0.5 else data
            expected = outcome(read, data)
            assert outcome(read_record, cls, data) == expected, (annotation, data)
            taken += expected is not None
    assert taken > 1000


def test_nothing_is_shared_with_the_input_or_between_records():
    fields = [("a", dict[str, list[Level]]), ("b", list[int]), ("c", tuple[list[int]], ([1],))]
    cls, data = make_dataclass("Run", fields, frozen=True), {"a": {"k": []}, "b": []}
    first = read_record(cls, data)
    for each in (first.a["k"], first.b, first.c[0]):
        each.append(2)
    assert read_record(cls, data) == cls({"k": []}, [], ([1],))
