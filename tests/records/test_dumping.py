import enum
import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from pathlib import Path
from types import MappingProxyType
from typing import Annotated, Literal, TypedDict
from zoneinfo import ZoneInfo

import jax
import jax.numpy as jnp
import numpy as np
import orbax.checkpoint as ocp
import pytest
from flax.core import FrozenDict
from pydantic import Field

from substrax.records import UNKNOWN_FIELDS_REFUSED, dump_record, read_record
from substrax.typing import JsonValue


class Color(enum.Enum):
    RED = "red"


class Cat(TypedDict):
    kind: Literal["cat"]
    lives: int


class Dog(TypedDict):
    kind: Literal["dog"]


@dataclass(frozen=True)
class Base:
    lr: float = 0.1


@dataclass(frozen=True)
class Derived(Base):
    momentum: float = 0.9


@pytest.mark.parametrize("annotation", [float, float | None, JsonValue, int | float])
@pytest.mark.parametrize("value", [math.nan, math.inf, -math.inf])
def test_non_finite_floats_survive(holding, annotation, value):
    holder = holding(annotation)
    read_back = read_record(holder, json.loads(json.dumps(dump_record(holder(value)))))
    assert repr(read_back.value) == repr(value)


def test_a_nan_loss_survives_orbax(holding, tmp_path):
    holder, checkpointer = holding(float), ocp.Checkpointer(ocp.JsonCheckpointHandler())
    checkpointer.save(tmp_path / "step", args=ocp.args.JsonSave(dump_record(holder(math.nan))))
    assert math.isnan(read_record(holder, checkpointer.restore(tmp_path / "step")).value)


REPEATED_HOUR = datetime(2024, 10, 27, 2, 30, tzinfo=ZoneInfo("Europe/Berlin"))


@pytest.mark.parametrize(
    ("annotation", "value", "error_type", "path"),
    [
        (Base, Derived(), "subclass_instance", ()),
        (Base | None, Derived(), "subclass_instance", ()),
        (Base, {"lr": 0.1}, "dataclass_type", ()),
        (str, None, "string_type", ()),
        (str, "\ud800", "string_unicode", ()),
        (int, "3", "int_type", ()),
        (int, True, "int_type", ()),
        (int, np.float32(3), "int_type", ()),
        (float, 2**53 + 1, "round_trip", ()),
        (float, 10**400, "float_type", ()),
        (float, np.zeros(1), "float_type", ()),
        (float, np.ma.masked, "float_type", ()),
        (int, np.datetime64(1, "ns"), "int_type", ()),
        (Literal["a"], "b", "literal_error", ()),
        (Literal[1], True, "literal_error", ()),
        (Color, "red", "enum", ()),
        (tuple[int, ...], [1], "tuple_type", ()),
        (list[int], (1,), "list_type", ()),
        (tuple[int, int], (1,), "too_short", ()),
        (list[Base], [Base(), Base("x")], "float_type", (1, "lr")),
        (dict[str, int], {1: 1}, "string_type", (1, "[key]")),
        (dict[int, int], {"1": 1}, "int_type", ("1", "[key]")),
        (Path, "a", "path_type", ()),
        (date, datetime(2024, 1, 2, 3), "date_parsing", ()),
        (datetime, REPEATED_HOUR, "round_trip", ()),
        (datetime, datetime(2024, 1, 2, tzinfo=timezone(timedelta(seconds=1))), "round_trip", ()),
        (Decimal, Decimal("NaN"), "finite_number", ()),
        (JsonValue, {"a": (1,)}, "invalid-json-value", ("a",)),
        (JsonValue, {1: 1}, "string_type", (1, "[key]")),
        (int | str, 1.5, "union_type", ()),
        (Cat, {"kind": "cat"}, "missing", ("lives",)),
        (Cat | Dog, {"kind": "dog", "lives": 1}, "extra_forbidden", ("lives",)),
        (list[Annotated[int, Field(gt=0)]], [1, 0], "greater_than", (1,)),
    ],
    ids=ascii,
)
def test_what_would_not_read_back_equal_is_refused(
    holding, refusals, annotation, value, error_type, path
):
    assert refusals(dump_record, holding(annotation)(value)) == [(error_type, ("value", *path))]


@pytest.mark.parametrize(
    ("annotation", "value", "written"),
    [
        (float, 3, 3.0),
        (float, np.float32(0.5), 0.5),
        (float, np.float64(0.5), 0.5),
        (float | None, jnp.bfloat16(0.5), 0.5),
        (int, jnp.int32(3), 3),
        (bool, np.True_, True),
        (float | int, np.array(3), 3),
        (Literal[3], np.int8(3), 3),
        (tuple[float, ...], (jnp.float32(1), 2.0), [1.0, 2.0]),
        (JsonValue, {"loss": jnp.float32(0.5)}, {"loss": 0.5}),
        (dict[int, int], {np.int64(1): 2}, {"1": 2}),
        (Mapping[str, int], MappingProxyType({"a": 1}), {"a": 1}),
        (Mapping[Color, int], FrozenDict({Color.RED: 1}), {"red": 1}),
        (set[int], {10, 9, -1}, [-1, 9, 10]),
        (frozenset[str | None], frozenset({"b", None, "a"}), ["a", "b", None]),
        (
            datetime,
            datetime(2024, 7, 1, tzinfo=ZoneInfo("Europe/Berlin")),
            "2024-07-01T00:00:00+02:00",
        ),
    ],
)
def test_what_is_written(holding, annotation, value, written):
    assert repr(dump_record(holding(annotation)(value))) == repr({"value": written})


@pytest.mark.parametrize("annotation", [float, float | None, JsonValue])
def test_a_tracer_is_refused_by_name(holding, refusals, annotation):
    found = []
    jax.jit(lambda loss: found.extend(refusals(dump_record, holding(annotation)(loss))))(1.0)
    assert found == [("traced_value", ("value",))]


def test_a_random_key_is_refused(holding, refusals):
    assert refusals(dump_record, holding(int)(jax.random.key(0))) == [("int_type", ("value",))]


def test_every_refusal_is_collected(refusals):
    assert refusals(dump_record, Derived("a", None)) == [
        ("float_type", ("lr",)),
        ("float_type", ("momentum",)),
    ]


def test_the_dump_shares_nothing_with_the_record(holding):
    record = holding(dict[str, JsonValue])({"a": [1]})
    dump_record(record)["value"]["a"].append(2)
    assert record.value == {"a": [1]}


@pytest.mark.parametrize("not_a_record", [Base, {"lr": 1}, 3, None])
def test_only_an_instance_can_be_dumped(not_a_record):
    with pytest.raises(TypeError, match="instance of a frozen dataclass"):
        dump_record(not_a_record)


@pytest.mark.parametrize("slots", [False, True])
def test_a_computed_field_is_recomputed_and_must_match(refusals, slots):
    @dataclass(frozen=True, slots=slots)
    class Batches:
        __pydantic_config__ = UNKNOWN_FIELDS_REFUSED
        size: int
        total: int = field(init=False)
        loss: float = field(init=False, default=math.nan)

        def __post_init__(self):
            object.__setattr__(self, "total", 2 * self.size)

    record = Batches(2)
    assert dump_record(record)["total"] == 4
    assert read_record(Batches, {"size": 3, "total": 4}).total == 6
    object.__setattr__(record, "total", 5)
    assert refusals(dump_record, record) == [("round_trip", ("total",))]


def test_a_post_init_that_would_change_the_value_again_is_refused(refusals):
    @dataclass(frozen=True)
    class Scaled:
        lr: float

        def __post_init__(self):
            object.__setattr__(self, "lr", self.lr * 8)

    assert refusals(dump_record, Scaled(0.1)) == [("round_trip", ("lr",))]


def test_a_cycle_of_records_is_one_error(refusals):
    @dataclass(frozen=True)
    class Graph:
        edges: "list[Graph]"

    graph = Graph([])
    graph.edges.extend([graph, graph])
    assert refusals(dump_record, graph) == [("recursion_loop", ("edges",))]


def test_an_enum_with_a_fallback_does_not_take_the_other_members_of_a_union(holding):
    class Lenient(enum.StrEnum):
        UNKNOWN = "unknown"

        @classmethod
        def _missing_(cls, value):
            return cls.UNKNOWN

    record = holding(Lenient | Literal["auto"])("auto")
    assert read_record(type(record), dump_record(record)) == record
    assert read_record(type(record), {"value": "other"}).value is Lenient.UNKNOWN


@pytest.mark.parametrize("borrower", [Decimal, float])
def test_a_flag_keeps_its_integers_beside_a_member_that_also_reads_them(holding, borrower):
    access = enum.Flag("access", ["READ", "WRITE"])
    for value in (access.READ, access.READ | access.WRITE, borrower("1.5")):
        record = holding(borrower | access)(value)
        assert read_record(type(record), dump_record(record)) == record


def test_the_post_init_of_a_generic_record_sees_real_values():
    @dataclass(frozen=True)
    class Run[T: Base]:
        optimizer: T

        def __post_init__(self):
            assert self.optimizer.lr > 0

    assert dump_record(Run(Base())) == {"optimizer": {"lr": 0.1}}
