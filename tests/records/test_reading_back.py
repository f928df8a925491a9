"""A field under a custom validator or serializer is read back when it is dumped."""

import math
import re
import traceback
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated

import jax.numpy as jnp
import numpy as np
import pytest
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    PlainSerializer,
    PlainValidator,
    SecretBytes,
    SecretStr,
    ValidationError,
    field_serializer,
    field_validator,
    model_validator,
)

from substrax.records import CustomValidated, dump_record, read_record, save_record

TOKEN = "hunter2"


class Login(BaseModel):
    token: SecretStr


class Score(BaseModel):
    loss: float = 0.0
    note: str = Field("", exclude=True)


class Tokenizer:
    def __init__(self, name, size=0):
        self.name, self.size = name, size

    @cached_property
    def words(self):
        return [self.name]


def used(tokenizer):
    assert tokenizer.words
    return tokenizer


def under(annotation, read, write):
    return Annotated[annotation, PlainValidator(read), PlainSerializer(write)]


Secret = CustomValidated[SecretStr]
Revealed = Annotated[SecretStr, PlainSerializer(SecretStr.get_secret_value)]
InRuns = Annotated[Path, AfterValidator(lambda path: "runs" / path)]
Upper = Annotated[str, AfterValidator(str.upper)]
Weights = under(np.ndarray, np.array, np.ndarray.tolist)
Named = under(Tokenizer, Tokenizer, lambda each: each.name)
Function = under(object, lambda name: getattr(np, name), lambda each: each.__name__[:6])


@pytest.mark.parametrize(
    ("annotation", "value", "path"),
    [
        (Secret, SecretStr(TOKEN), ()),
        (Secret | None, SecretStr(TOKEN), ()),
        (CustomValidated[SecretBytes], SecretBytes(b"key"), ()),
        (CustomValidated[Login], Login(token=TOKEN), ()),
        (CustomValidated[Score], Score(note="lost"), ()),
        (InRuns, Path("runs/a"), ()),
        (list[Upper], ["A", "b"], (1,)),
        (dict[str, tuple[int, Upper]], {"a": (1, "b")}, ("a", 1)),
        (dict[Upper, int], {"a": 1}, ()),
        (dict[Secret, int], {SecretStr(TOKEN): 1}, ()),
        (frozenset[Upper], frozenset({"A", "b"}), ()),
        (Annotated[float, PlainSerializer(lambda x: round(x, 2))], 0.123, ()),
        (Annotated[Sequence[int], AfterValidator(list)], (1, 2), ()),
        (Weights, np.ones(2, np.float32), ()),
        (Weights, np.ones((0, 3)), ()),
        (Named, Tokenizer("bpe", size=8), ()),
        (Function, np.arcsinh, ()),
        (under(bytes, bytes.fromhex, list), b"a", ()),
    ],
)
def test_what_comes_back_unequal_is_refused(holding, refusals, annotation, value, path):
    assert refusals(dump_record, holding(annotation)(value)) == [("round_trip", ("value", *path))]


@pytest.mark.parametrize(
    ("annotation", "value"),
    [
        (Revealed, SecretStr(TOKEN)),
        (Secret | None, None),
        (dict[Upper, frozenset[Upper]], {"A": frozenset("BC")}),
        (Annotated[float, AfterValidator(abs)], math.nan),
        (Annotated[float, AfterValidator(abs)], 3),
        (under(float, float, float), jnp.float32(0.5)),
        (CustomValidated[Score], Score(loss=math.nan)),
        (CustomValidated[Score], Score()),
        (CustomValidated[re.Pattern[str]], re.compile("a+")),
        (dict[str, Weights], {"a": np.array([1.0, math.nan])}),
        (under(object, jnp.asarray, lambda each: each.tolist()), jnp.ones((2, 2))),
        (Named, used(Tokenizer("bpe"))),
        (frozenset[Named], frozenset({Tokenizer("a"), Tokenizer("b")})),
        (Function, np.arcsin),
    ],
)
def test_what_comes_back_equal_is_written(holding, annotation, value):
    data = dump_record(holding(annotation)(value))
    assert repr(dump_record(read_record(holding(annotation), data))) == repr(data)


def test_decorated_methods_are_read_back_and_nothing_is_saved(refusals, tmp_path):
    @dataclass(frozen=True)
    class Run:
        folder: str
        rate: float

        @field_validator("folder")
        @classmethod
        def in_runs(cls, folder):
            return f"runs/{folder}"

        @field_serializer("rate")
        def rounded(self, rate):
            return round(rate, 1)

    found = refusals(save_record, Run("runs/a", 0.25), tmp_path / "run.json")
    assert found == [("round_trip", ("folder",)), ("round_trip", ("rate",))]
    assert not any(tmp_path.iterdir())


@dataclass(frozen=True)
class Checked:
    token: Revealed

    @model_validator(mode="after")
    def expired(self):
        raise ValueError(f"{self.token.get_secret_value()} has expired")


@pytest.mark.parametrize(
    ("annotation", "value"),
    [
        (Secret, SecretStr(TOKEN)),
        (Annotated[str, PlainSerializer(lambda _: "***")], TOKEN),
        (list[Annotated[str, PlainSerializer(lambda _: object())]], [TOKEN]),
        (Annotated[Revealed, BeforeValidator(lambda text: f"Bearer {text}")], SecretStr(TOKEN)),
        (Annotated[Revealed, BeforeValidator(int)], SecretStr(TOKEN)),
        (Annotated[Revealed, BeforeValidator({}.__getitem__)], SecretStr(TOKEN)),
        (Annotated[Revealed, Field(min_length=20)], SecretStr(TOKEN)),
        (Checked, Checked(SecretStr(TOKEN))),
    ],
)
def test_a_refusal_shows_no_secret(holding, annotation, value):
    with pytest.raises(ValidationError) as caught:
        dump_record(holding(annotation)(value))
    error = caught.value
    assert error.errors()[0]["loc"][0] == "value"
    assert TOKEN not in f"{traceback.format_exception(error)} {error.errors()} {error.json()}"


def test_a_validator_that_changes_its_input_does_not_change_the_dump(holding):
    annotation = under(Tokenizer, lambda data: Tokenizer(data.pop("name")), vars)
    assert dump_record(holding(annotation)(Tokenizer("a"))) == {"value": {"name": "a", "size": 0}}
