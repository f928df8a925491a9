import enum
import gc
import math
import threading
import weakref
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from types import MappingProxyType
from typing import Annotated, ClassVar, Final, Literal, NamedTuple, Self, TypedDict

import numpy as np
import pytest
from flax import struct
from flax.core import FrozenDict
from pydantic import ConfigDict, Field, ValidationError

from substrax.records import UNKNOWN_FIELDS_REFUSED, dump_record, read_record
from substrax.typing import JsonValue


class Level(enum.IntEnum):
    LOW = 1


class Color(enum.Enum):
    RED = "red"


@dataclass(frozen=True, slots=True, kw_only=True)
class Metric:
    name: str
    value: float
    samples: tuple[float, ...] | None = None


@dataclass(frozen=True)
class Adam:
    lr: float = 0.1
    kind: Literal["adam"] = "adam"


@dataclass(frozen=True)
class Sgd:
    lr: float = 0.1
    kind: Literal["sgd"] = "sgd"


@dataclass(frozen=True)
class Box[T]:
    item: T


@dataclass(frozen=True)
class Tree:
    children: tuple[Self, ...] = ()


@dataclass(frozen=True)
class Add:
    terms: "list[Add | Times]"
    op: Literal["+"]


@dataclass(frozen=True)
class Times:
    terms: "list[Add | Times]"
    op: Literal["*"]


def test_defaults_fill_in_and_unknown_keys_are_ignored():
    read = read_record(Metric, {"name": "loss", "value": 1, "later": True})
    assert read == Metric(name="loss", value=1.0)
    assert type(read.value) is float


def test_every_refusal_is_collected_with_its_path(holding, refusals):
    data = {"value": {"loss": {"value": "0.25", "samples": [1, None]}}}
    assert refusals(read_record, holding(Mapping[str, Metric]), data) == [
        ("missing", ("value", "loss", "name")),
        ("float_type", ("value", "loss", "value")),
        ("float_type", ("value", "loss", "samples", 1)),
    ]


@pytest.mark.parametrize(
    ("annotation", "given", "error_type", "path"),
    [
        (int, 1.0, "int_type", ()),
        (int, True, "int_type", ()),
        (float, True, "float_type", ()),
        (float, 10**400, "float_type", ()),
        (datetime, "20240102", "datetime_parsing", ()),
        (datetime, "-1.5e3", "datetime_parsing", ()),
        (date, "86400", "date_parsing", ()),
        (Literal[1], True, "literal_error", ()),
        (Literal[1], 1.0, "literal_error", ()),
        (Literal[True], 1, "literal_error", ()),
        (Level, True, "enum", ()),
        (Level, 1.0, "enum", ()),
        (dict[str, int], {1: 1, "1": 2}, "string_type", (1, "[key]")),
        (dict[int, int], {1: 1, "1": 2}, "duplicate_key", ("1",)),
        (dict[int, int], {"1": 1, "01": 2}, "duplicate_key", ("01",)),
        (float, np.float32(1), "float_type", ()),
        (float, np.True_, "float_type", ()),
        (float, Decimal(1), "float_type", ()),
        (tuple[int, ...], {1}, "tuple_type", ()),
        (Adam, Adam(lr="unchecked"), "dataclass_type", ()),
        (str, "\ud800", "string_unicode", ()),
        (JsonValue, {"a": [np.float32(1)]}, "invalid-json-value", ("a", 0)),
        (JsonValue, ["\ud800"], "string_unicode", (0,)),
        (Annotated[int, Field(gt=0)], 0, "greater_than", ()),
        (Annotated[tuple[int, ...] | None, Field(min_length=1)], [], "too_short", ()),
        (Annotated[str, Field(pattern="^a")], "b", "string_pattern_mismatch", ()),
        (Adam | Sgd, {"kind": "sgd", "lr": "1"}, "float_type", ("Sgd", "lr")),
        (Adam | Sgd | None, {"kind": "lion"}, "literal_error", ("kind",)),
        (Adam | Sgd, {"lr": 1}, "missing", ("kind",)),
        (Adam | Sgd, {"kind": ["adam"]}, "literal_error", ("kind",)),
    ],
    ids=ascii,
)
def test_refused_input(holding, refusals, annotation, given, error_type, path):
    found = refusals(read_record, holding(annotation), {"value": given})
    assert found == [(error_type, ("value", *path))]


@pytest.mark.parametrize(
    ("annotation", "given", "expected"),
    [
        (Literal[Color.RED], "red", Color.RED),
        (float | int, 1, 1),
        (int | float, 1.0, 1.0),
        (Decimal | float, 0.5, 0.5),
        (Final[int], 1, 1),
        (list[int], (1, 2), [1, 2]),
        (dict[int, str], {"-1": "a", 2: "b"}, {-1: "a", 2: "b"}),
        (dict[str, int], MappingProxyType({"a": 1}), {"a": 1}),
        (Adam, FrozenDict({"lr": 1.0}), Adam(1.0)),
        (JsonValue, FrozenDict({"a": (1, {"b": 2})}), {"a": [1, {"b": 2}]}),
        (Annotated[Adam | Sgd, Field(discriminator="kind")], {"kind": "sgd"}, Sgd()),
    ],
)
def test_accepted_input(holding, annotation, given, expected):
    read = read_record(holding(annotation), MappingProxyType({"value": given}))
    assert repr(read.value) == repr(expected)


def test_generic_records(refusals):
    @dataclass(frozen=True)
    class Boxes[U](Box[list[U]]):
        spare: U | None = None

    assert read_record(Box[int], {"item": 1}) == Box(1)
    assert refusals(read_record, Box[str], {"item": 1}) == [("string_type", ("item",))]
    assert read_record(Boxes[Adam], {"item": [{}]}) == Boxes([Adam()])
    assert read_record(Box[Box[date]], dump_record(Box(Box(date.min)))) == Box(Box(date.min))
    with pytest.raises(TypeError, match=r"Box\.item.*\n.*Box\[int\]"):
        read_record(Box, {"item": 1})


@pytest.mark.parametrize("not_a_record", [int, dict[str, int], Adam(), None])
def test_only_a_dataclass_can_be_read(not_a_record):
    with pytest.raises(TypeError, match="must be a frozen dataclass"):
        read_record(not_a_record, {})


def test_flax_dataclasses_and_class_variables():
    @struct.dataclass
    class Schedule:
        version: ClassVar[bytes] = b"1"
        peak: float
        name: str = struct.field(pytree_node=False, default="cosine")

    assert dump_record(Schedule(0.1)) == {"peak": 0.1, "name": "cosine"}
    assert read_record(Schedule, {"peak": 0.1}) == Schedule(0.1)


def test_default_factories_run_for_each_record():
    @dataclass(frozen=True)
    class Tags:
        names: list[str] = field(default_factory=list)

    assert read_record(Tags, {}).names is not read_record(Tags, {}).names


@pytest.mark.parametrize("order", [1, -1])
def test_refusal_of_unknown_keys_goes_by_position(order, refusals):
    @dataclass(frozen=True)
    class Lax:
        __pydantic_config__ = ConfigDict(extra="ignore")
        inner: Adam

    fields = [("direct", Adam), ("lax", Lax)][::order]
    namespace = {"__pydantic_config__": UNKNOWN_FIELDS_REFUSED, "__annotations__": dict(fields)}
    strict = dataclass(frozen=True)(type("Strict", (), namespace))
    data = {"direct": {"typo": 1}, "lax": {"inner": {"typo": 1}}}
    assert refusals(read_record, strict, data) == [
        ("unexpected_keyword_argument", ("direct", "typo"))
    ]
    assert read_record(Adam, {"typo": 1}) == Adam()


def test_a_near_miss_gets_a_suggestion():
    class Options(TypedDict):
        seed: int

    @dataclass(frozen=True)
    class Run:
        __pydantic_config__ = UNKNOWN_FIELDS_REFUSED
        stages: dict[str, tuple[Adam | Sgd | None, ...]]
        options: Options

    data = {"stages": {"a": [{"kind": "sgd", "LR": 1}]}, "options": {"seed": 1, "sed": 1}, "zzz": 1}
    with pytest.raises(ValidationError) as caught:
        read_record(Run, data)
    assert [each["msg"].partition("; ")[2] for each in caught.value.errors()] == [
        'did you mean "lr"?',
        'did you mean "seed"?',
        "",
    ]


def test_named_tuples_read_from_arrays_and_objects(holding, refusals):
    class Point(NamedTuple):
        x: int
        y: int = 2

    holder = holding(Point)
    assert read_record(holder, {"value": [1]}) == read_record(holder, {"value": {"x": 1}})
    assert type(read_record(holder, {"value": [1]}).value) is Point
    assert refusals(read_record, holder, {"value": ["1"]}) == [("int_type", ("value", 0))]


def nested(levels, wrap, seed):
    for _ in range(levels):
        seed = wrap(seed)
    return seed


def test_a_hundred_levels_work(holding):
    tree = nested(100, lambda inner: Tree((inner,)), Tree())
    assert read_record(Tree, dump_record(tree)) == tree
    record = holding(JsonValue)(nested(249, lambda inner: [inner], 1))
    assert read_record(type(record), dump_record(record)) == record


def test_a_deep_tree_of_tagged_records_takes_linear_time(refusals):
    data = nested(100, lambda inner: {"terms": [inner], "op": "*"}, {"terms": 1, "op": "+"})
    assert [error_type for error_type, _ in refusals(read_record, Times, data)] == ["list_type"]


@pytest.mark.parametrize("levels", [250, 300, 10_000, math.inf])
def test_too_deep_is_one_error(holding, refusals, levels):
    free, tree = [], {"children": []}
    if levels == math.inf:
        free += [free, free]
        tree["children"] += [tree, tree]
    else:
        free = nested(levels, lambda inner: [inner], 1)
        tree = nested(levels, lambda inner: {"children": [inner]}, tree)
    holder = holding(JsonValue)
    assert refusals(read_record, holder, {"value": free}) == [("recursion_loop", ("value",))]
    assert refusals(dump_record, holder(free)) == [("recursion_loop", ("value",))]
    assert refusals(read_record, Tree, tree) == [("recursion_loop", ("children",))]


def test_a_class_made_in_a_function_can_be_collected():
    def use_once():
        @dataclass(frozen=True)
        class Local:
            level: Level
            parent: "Local | None" = None

            def __post_init__(self):
                pass

        read_record(Local, dump_record(Local(Level.LOW)))
        return weakref.ref(Local)

    reference = use_once()
    gc.collect()
    assert reference() is None


def test_threads_may_first_use_a_type_together(holding):
    holder, barrier, results = holding(list[Add | Times]), threading.Barrier(8), []
    record = holder([Add([Times([], "*")], "+")])

    def use():
        barrier.wait()
        results.append(read_record(holder, dump_record(record)))

    threads = [threading.Thread(target=use) for _ in range(8)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert results == [record] * 8
