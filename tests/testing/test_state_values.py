"""The table behind `checkpoint-value`, against real Orbax."""

import array
import collections
import dataclasses
import datetime
import decimal
import enum
import fractions
import functools
import json
import pathlib
import random
import types
import uuid

import numpy as np
import pydantic
import pytest

from substrax._spec import state_values
from substrax.testing._stores import HANDLERS, Store


class Model(pydantic.BaseModel):
    size: int = 1


class Plain:
    size = 1


SAMPLES = {
    "collections.abc.KeysView": {1: 2}.keys(),
    "collections.abc.ItemsView": {1: 2}.items(),
    "collections.abc.ValuesView": {1: 2}.values(),
    "builtins.set": {1},
    "builtins.frozenset": frozenset({1}),
    "collections.abc.AbstractSet": {1},
    "builtins.bytes": b"a",
    "builtins.bytearray": bytearray(b"a"),
    "builtins.range": range(2),
    "builtins.complex": 1j,
    "builtins.type": int,
    "functools.partial": functools.partial(int),
    "collections.deque": collections.deque([1]),
    "array.array": array.array("i", [1]),
    "types.MappingProxyType": types.MappingProxyType({"a": 1}),
    "pathlib.PurePath": pathlib.Path("a"),
    "decimal.Decimal": decimal.Decimal(1),
    "fractions.Fraction": fractions.Fraction(1, 2),
    "uuid.UUID": uuid.UUID(int=1),
    "datetime.date": datetime.datetime.min,
    "datetime.time": datetime.time.min,
    "datetime.timedelta": datetime.timedelta(1),
    "random.Random": random.Random(0),
    "numpy.dtype": np.dtype("float32"),
    "numpy.random._generator.Generator": np.random.default_rng(0),
    "numpy.random.mtrand.RandomState": np.random.RandomState(0),
    "pydantic.main.BaseModel": Model(),
    "collections.abc.Iterator": (each for each in [1]),
    "enum.Enum": enum.Enum("Phase", "WARMUP").WARMUP,
}


@pytest.fixture
def writers_of(tmp_path):
    stores = [Store(name, tmp_path) for name in HANDLERS]

    def writes(store, value):
        try:
            store.round_trip(value)
        except (TypeError, ValueError):
            return False
        return True

    return lambda value: [store.name for store in stores if writes(store, value)]


@pytest.mark.parametrize("name", state_values.UNWRITABLE)
def test_no_handler_writes_a_row_but_one_writes_what_its_fix_says(writers_of, name):
    value, fix = SAMPLES[name], state_values.UNWRITABLE[name]
    assert writers_of(value) == []
    if "value" in fix:
        expression = fix.removeprefix("Store ").partition(", and")[0]
        assert writers_of(eval(expression, {"value": value, "json": json}))


@pytest.mark.parametrize("value", [len, Plain(), dataclasses.make_dataclass("Plain", ["size"])(1)])
def test_no_handler_writes_a_function_or_a_plain_class(writers_of, value):
    assert writers_of(value) == []


@pytest.mark.parametrize(
    "value",
    [
        enum.IntEnum("Level", "LOW").LOW,
        enum.StrEnum("Mode", "FAST").FAST,
        collections.OrderedDict(a=1),
        collections.Counter(a=1),
        np.float64(1),
    ],
)
def test_look_alikes_are_written_and_pass(writers_of, value):
    assert writers_of(value)
    assert state_values.fix_for(f"{c.__module__}.{c.__name__}" for c in type(value).__mro__) is None
