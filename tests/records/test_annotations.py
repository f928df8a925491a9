import enum
from collections.abc import Sequence
from dataclasses import InitVar, dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal

import jax
import numpy as np
import pydantic
import pytest
from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    PlainValidator,
    field_serializer,
    field_validator,
    model_validator,
)

from substrax.records import (
    CustomValidated,
    UnsupportedAnnotationError,
    dump_record,
    read_record,
    record_schema,
)


@dataclass(frozen=True)
class Adam:
    lr: float


@dataclass(frozen=True)
class Sgd:
    lr: float


@dataclass
class Mutable:
    lr: float


class Sizes(enum.Enum):
    SMALL = (1, 2)


@dataclass(frozen=True)
class Nest[T]:
    deeper: "Nest[list[T]] | None"


type Circular = Circular | int


@pytest.mark.parametrize(
    ("annotation", "says"),
    [
        (Adam | Sgd, "have no tag"),
        (str | Path, "same JSON string"),
        (str | datetime, "same JSON string"),
        (list[int] | tuple[int, ...], "same JSON array"),
        (Adam | dict[str, float], "same JSON object"),
        (Sequence[int], r"tuple\[T, \.\.\.\]"),
        (Any, "JsonValue"),
        (InitVar[int], "InitVar"),
        (Annotated[int, Field(alias="n")], "alias"),
        (Sizes, "not a JSON string"),
        (dict[tuple[int, int], int], "keys"),
        (frozenset[list[int]], "hashed"),
        (list[jax.Array], 'holds "Array"'),
        (np.ndarray, "CustomValidated"),
        ("Missing", "TYPE_CHECKING"),
        (Circular, "stands for itself"),
    ],
)
def test_an_unsupported_annotation_is_refused_in_every_direction(holding, annotation, says):
    holder = holding(annotation)
    for use in (
        lambda: read_record(holder, {}),
        lambda: dump_record(holder(None)),
        lambda: record_schema(holder),
    ):
        with pytest.raises(UnsupportedAnnotationError, match=rf"(?s)Holder\.value.*{says}"):
            use()


def test_every_bad_field_is_named_with_its_path():
    @dataclass(frozen=True)
    class Stage:
        weights: bytes
        optimizer: Mutable

    @dataclass(frozen=True)
    class Run:
        stages: list[Stage]
        nest: Nest[int]

    with pytest.raises(TypeError) as caught:
        read_record(Run, {})
    message = str(caught.value)
    assert (
        '"Stage.weights" is "bytes", which JSON cannot carry back (at Run.stages[].weights)'
        in message
    )
    assert 'Record "Mutable" is not frozen (at Run.stages[].optimizer)' in message
    assert "Nest.deeper" in message


def test_aliases_are_refused_however_they_are_given():
    @dataclass(frozen=True)
    class ByDefault:
        a: int = Field(alias="A")
        b: int = field(default=0, metadata={"validation_alias": "B"})

    @dataclass(frozen=True)
    class ByConfig:
        __pydantic_config__ = ConfigDict(alias_generator=str.upper)
        a: int

    with pytest.raises(UnsupportedAnnotationError, match=r"(?s)ByDefault\.a.*ByDefault\.b"):
        read_record(ByDefault, {})
    with pytest.raises(UnsupportedAnnotationError, match="alias"):
        read_record(ByConfig, {})


def test_a_field_default_may_carry_constraints(refusals):
    @dataclass(frozen=True)
    class Run:
        steps: int = Field(default=10, gt=0, description="How long to train")

    assert read_record(Run, {}).steps == 10
    assert refusals(read_record, Run, {"steps": 0}) == [("greater_than", ("steps",))]
    assert record_schema(Run)["properties"]["steps"] == {
        "type": "integer",
        "description": "How long to train",
        "exclusiveMinimum": 0,
        "default": 10,
    }


type Weights = Annotated[np.ndarray, PlainValidator(np.array), PlainSerializer(np.ndarray.tolist)]


@pytest.mark.parametrize("annotation", [Weights, Weights | None, CustomValidated[Weights]])
def test_a_custom_validator_keeps_working(holding, annotation):
    holder = holding(annotation)
    assert read_record(holder, {"value": [1, 2]}).value.tolist() == [1, 2]
    assert dump_record(holder(np.arange(2))) == {"value": [0, 1]}


def test_validators_wrap_a_strict_reading(holding, refusals):
    holder = holding(Annotated[Sequence[int], AfterValidator(sorted)])
    assert read_record(holder, {"value": [2, 1]}).value == [1, 2]
    assert refusals(read_record, holder, {"value": ["1"]}) == [("int_type", ("value", 0))]
    home = holding(Annotated[Path, BeforeValidator(lambda text: Path(text) / "runs")])
    assert read_record(home, {"value": "a"}).value == Path("a/runs")


def test_a_value_with_no_serializer_is_refused_with_its_path(holding, refusals):
    holder = holding(Annotated[np.ndarray, PlainValidator(np.array)])
    assert refusals(dump_record, holder(np.zeros(2))) == [("not_json", ("value",))]


def test_the_marker_alone_leaves_a_type_to_pydantic(holding):
    class Model(pydantic.BaseModel):
        size: int

    holder = holding(CustomValidated[Model])
    assert read_record(holder, dump_record(holder(Model(size=1)))) == holder(Model(size=1))


@pytest.mark.parametrize("decorator", [dataclass, pydantic.dataclasses.dataclass])
def test_pydantics_decorators_keep_working(refusals, decorator):
    @decorator(frozen=True)
    class Schedule:
        warmup: int
        steps: int
        seed: bytes = b""

        @field_validator("steps")
        @classmethod
        def after_warmup(cls, steps, info):
            assert steps > info.data["warmup"]
            return steps

        @field_serializer("seed")
        def as_text(self, seed):
            return seed.decode() * self.warmup

        @model_validator(mode="after")
        def not_too_long(self):
            assert self.steps < 100
            return self

    assert dump_record(read_record(Schedule, {"warmup": 1, "steps": 2, "seed": "a"}))["seed"] == "a"
    assert refusals(read_record, Schedule, {"warmup": 2, "steps": 2}) == [
        ("assertion_error", ("steps",))
    ]
    assert refusals(read_record, Schedule, {"warmup": 2, "steps": 200}) == [("assertion_error", ())]


def test_options_of_the_config_and_of_a_field_hold(refusals):
    @dataclass(frozen=True)
    class Run:
        __pydantic_config__ = ConfigDict(str_min_length=2, regex_engine="python-re")
        name: Annotated[str, Field(pattern="^(?!tmp)")]
        size: Annotated[int | Literal["auto"], Field(gt=0, validate_default=True)] = 0
        glob: str = field(default="*.json", metadata={"pattern": "*.json"})

    assert dump_record(Run("ok", "auto"))["size"] == "auto"
    assert record_schema(Run)["properties"]["size"]["exclusiveMinimum"] == 0
    assert refusals(read_record, Run, {"name": "a"}) == [
        ("string_too_short", ("name",)),
        ("greater_than", ("size",)),
    ]
