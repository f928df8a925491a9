"""What a config must never be taken for, and what its errors must not cost or show."""

import json
import subprocess
import sys
import traceback
from dataclasses import dataclass, field, make_dataclass
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, TypedDict

import numpy as np
import pytest
import tomli_w
import yaml
from omegaconf import OmegaConf
from pydantic import (
    AfterValidator,
    BaseModel,
    PlainSerializer,
    ValidationError,
    computed_field,
    field_serializer,
    model_validator,
)

from substrax.arrays import NDArray, Shape
from substrax.records import CustomValidated, dump_record, load_record, read_record, save_record
from substrax.typing import JsonValue
from tests.records.configs import Adam, Config, Layer, Sgd

SPELLERS = {"json": json.dumps, "yaml": yaml.safe_dump, "toml": tomli_w.dumps}


def record(annotation, **config):
    fields = [("value", annotation), ("seed", int, 0)]
    return make_dataclass("Run", fields, frozen=True, namespace={"__pydantic_config__": config})


@pytest.fixture
def load(tmp_path):
    def load(cls, text, *overrides, suffix="yaml"):
        (tmp_path / f"run.{suffix}").write_text(text, "utf-8")
        return load_record(cls, tmp_path / f"run.{suffix}", overrides=overrides)

    return load


def same(value):
    return value


class Sizes(TypedDict):
    width: int


class Span(NamedTuple):
    width: int


class Model(BaseModel):
    width: int


@dataclass(frozen=True)
class Stripped:
    __pydantic_config__ = {"str_strip_whitespace": True}
    width: int


@dataclass(frozen=True)
class Ignoring:
    __pydantic_config__ = {"extra": "ignore"}
    width: int


SLIP = {"width": 1, "widht": 2}


@pytest.mark.parametrize("suffix", SPELLERS)
@pytest.mark.parametrize(
    ("annotation", "value"),
    [
        *((each, SLIP) for each in (Layer, Layer | None, Layer | int, Sizes, Span, Stripped)),
        *((Annotated[each, AfterValidator(same)], SLIP) for each in (Layer, Sizes, Stripped)),
        (CustomValidated[Model], SLIP),
        (dict[str, tuple[Layer, ...]], {"a": [SLIP]}),
        (Annotated[list[Layer], AfterValidator(same)], [SLIP]),
    ],
)
def test_an_undeclared_key_is_refused_at_any_depth(load, suffix, annotation, value):
    with pytest.raises(ValidationError, match=r'widht\n.*did you mean "width"\? \(line'):
        load(record(annotation), SPELLERS[suffix]({"value": value}), suffix=suffix)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("value.width: 3", 'mean "value", with "width" inside it.*not split at its dots'),
        ("valeu.widht: 3", 'mean "value", with "width" inside it'),
        ("defaults:\n- base\n- db: ???", "Run has value, seed.*Hydra"),
        ("sede: ${a}", 'mean "seed"'),
    ],
)
def test_an_undeclared_key_is_told_its_fix(load, text, says):
    with pytest.raises(ValidationError, match=says):
        load(record(Layer), f"value: {{width: 1}}\n{text}")


def test_an_override_cannot_add_a_key_to_a_model(load):
    with pytest.raises(ValidationError, match=r'mean "width"\? \(override "value.widht=2"'):
        load(record(CustomValidated[Model]), "value: {width: 1}", "value.widht=2")


def test_a_record_may_say_that_it_takes_other_keys(load):
    text = f"value: {SLIP}\nother: ${{a}}"
    assert load(record(Layer, extra="ignore"), text).value == Layer(1)
    assert load(record(Layer, extra="allow"), f"value: {SLIP}").value.widht == 2
    for annotation in (Ignoring, Annotated[Ignoring, AfterValidator(same)]):
        assert load(record(annotation), f"value: {SLIP}").value == Ignoring(1)
    with pytest.raises(ValidationError, match=r"other\n.*OmegaConf"):
        load(record(Layer, extra="allow"), text)
    assert read_record(record(Layer), {"value": SLIP, "other": 1}).value == Layer(1)


@dataclass(frozen=True)
class Renamed:
    width: int

    @model_validator(mode="before")
    @classmethod
    def renamed(cls, data):
        return {"width": data["size"]}


def test_a_validator_may_rename_a_key(load):
    assert load(record(Renamed), "value: {size: 2}").value == Renamed(2)


class Square(BaseModel):
    side: int

    @computed_field
    def area(self) -> int:
        return self.side**2


@dataclass(frozen=True)
class Drawing:
    square: CustomValidated[Square]
    twice: int = field(init=False, default=2)

    @field_serializer("square")
    def as_it_is(self, square):
        return square


def test_a_computed_field_is_declared(load):
    assert load(Drawing, "square: {side: 2, area: 4}\ntwice: 2") == Drawing(Square(side=2))


def test_a_key_that_a_serializer_adds_is_declared(load, tmp_path):
    versioned = PlainSerializer(lambda layer: vars(layer) | {"version": 2})
    cls = record(Annotated[Layer, AfterValidator(same), versioned])
    save_record(cls(Layer(1)), tmp_path / "a.json")
    assert load_record(cls, tmp_path / "a.json") == cls(Layer(1))
    with pytest.raises(ValidationError, match=r"1 validation error.*\nvalue\.nmae"):
        load(cls, "value: {width: 1, version: 2, nmae: a}")


UNRESOLVED = ["???", "${rate}", "runs/${now:%Y}/a", "${oc.env:HOME}", "\\${a}"]


@pytest.mark.parametrize("word", UNRESOLVED)
@pytest.mark.parametrize(
    "annotation",
    [str, Path, Path | None, int, JsonValue, Layer, list[str], CustomValidated[str]],
    ids=str,
)
def test_what_omegaconf_would_replace_is_refused(load, annotation, word):
    with pytest.raises(ValidationError, match=r"value\n.*OmegaConf.*quote it \(line 1\)"):
        load(record(annotation), f"value: {word}\n")
    with pytest.raises(ValidationError, match=r"OmegaConf.*quote it.*override"):
        load(record(annotation), "", f"value={word}")


@pytest.mark.parametrize("text", ["[${a}]", "{a: ${b}}", "\n- a: [b]\n  c: ${d}", "&a ${b}"])
def test_it_is_refused_inside_a_container(load, text):
    with pytest.raises(ValidationError, match="OmegaConf"):
        load(record(JsonValue), f"value: {text}")


@pytest.mark.parametrize("word", UNRESOLVED)
def test_quoted_it_is_text_and_is_saved_so(load, tmp_path, word):
    cls = record(str)
    for text in (f"'{word}'", f"|-\n  {word}", f"!!str {word}"):
        assert load(cls, f"value: {text}") == cls(word)
    assert load(cls, "", f"value='{word}'") == cls(word)
    save_record(cls(word), tmp_path / "a.yaml")
    assert load(cls, "# a note\n" + (tmp_path / "a.yaml").read_text()) == cls(word)


def test_an_override_fills_in_a_missing_value(load):
    config = load(Config, "name: ???\nsteps: ${n}\nhead: ???", "name=a", "steps=1", "head.width=2")
    assert config == Config("a", 1, head=Layer(2))
    with pytest.raises(ValidationError, match=r"head\n.*OmegaConf"):
        load(Config, "head: ${base}", "head.width=2")


@pytest.mark.parametrize(
    ("annotation", "word", "value"),
    [
        *((each, "None", None) for each in (Path | None, str | None, JsonValue, list[str] | None)),
        *((Path | None, word, None) for word in ("none", "NONE", "null")),
        (Path | None, "'None'", Path("None")),
        (str | None, "none", "none"),
        (str, "None", "None"),
        (Literal["None"] | None, "None", "None"),
        (list[str | None], "[None, a]", [None, "a"]),
        (dict[str, Path | None], "{None: None}", {"None": None}),
        *((float, word, 0.0) for word in ("0e-400", "0.000", "0_0.0e999")),
        (float, "5e-324", 5e-324),
        (str, "1e-400", "1e-400"),
        (Decimal, "1e-400", Decimal("1e-400")),
    ],
    ids=str,
)
def test_a_file_and_an_override_agree(load, annotation, word, value):
    cls = record(annotation)
    assert load(cls, f"value: {word}") == load(cls, "", f"value={word}") == cls(value)


@pytest.mark.parametrize("word", ["None", "none", "null"])
def test_none_is_no_path(load, word):
    for arguments in ([f"value: {word}"], ["", f"value={word}"]):
        with pytest.raises(ValidationError, match="quote it"):
            load(record(Path), *arguments)


@pytest.mark.parametrize(
    ("annotation", "text", "value"),
    [
        *((each, "{x:1,y:2}", {"x": 1, "y": 2}) for each in (JsonValue, dict[str, int | None])),
        (JsonValue, "{'x':1,\"y\":{z:[1,{a:None}]}}", {"x": 1, "y": {"z": [1, {"a": None}]}}),
        (JsonValue, "{x:(1,2),y:(a),z:f(b)}", {"x": [1, 2], "y": "(a)", "z": "f(b)"}),
        (JsonValue, "{at:s3://b:80/c, é:'a:b,c: d'}", {"at": "s3://b:80/c", "é": "a:b,c: d"}),
        (JsonValue, "{a:b: 1, c: 12:30, d:}", {"a:b": 1, "c": "12:30", "d": None}),
        (JsonValue, "[a:1,{b:-1}]", ["a:1", {"b": -1}]),
        (tuple[Layer, ...], "{width:1},{width:2}", None),
        (tuple[Layer, ...], "({width:1},{width:2})", (Layer(1), Layer(2))),
        (Adam | Sgd, "{kind:sgd,rate:2}", Sgd("sgd", 2.0)),
        (JsonValue, "{x=1,y=2}", None),
        (JsonValue, "{x,y}", None),
    ],
    ids=str,
)
def test_an_override_takes_a_dictionary_without_spaces(load, annotation, text, value):
    if value is None:
        with pytest.raises(ValidationError, match="override"):
            load(record(annotation), "", f"value={text}")
    else:
        assert load(record(annotation), "", f"value={text}").value == value


@pytest.mark.parametrize("text", ["{x:1,y:2}", "{é😀: 1, y=2}", "[{a: 1,000}]"])
def test_a_file_is_refused_a_key_with_no_value(load, text):
    with pytest.raises(ValidationError, match=r"no value \(line 2\).*a space"):
        load(record(JsonValue), f"# é😀\nvalue: {text}")
    assert load(record(JsonValue), "# é😀\nvalue:\n  é:\n  b: {c: }").value["b"] == {"c": None}


WITH_A_NUMBER = {"json": '{{\n"value": [{}]}}', "yaml": "\nvalue: [{}]", "toml": "\nvalue = [{}]"}


@pytest.mark.parametrize("suffix", WITH_A_NUMBER)
@pytest.mark.parametrize(
    "word", ["1e-400", "-2.5E-999", "2e-324", f"0.{'0' * 400}1", "1e400"], ids=lambda w: w[:9]
)
def test_a_number_that_no_float_holds(load, suffix, word):
    text = WITH_A_NUMBER[suffix].format(word)
    for annotation in (list[float], list[float | str], JsonValue, NDArray[Shape[1], np.float64]):
        with pytest.raises(ValidationError, match=r"value\.0\n.*for a float.*\(line 2\)"):
            load(record(annotation), text, suffix=suffix)
        with pytest.raises(ValidationError, match=r"for a float.*\(override"):
            load(record(annotation), text, f"value=[{word}]", suffix=suffix)
    assert load(record(list[Decimal]), text, suffix=suffix).value == [Decimal(word)]
    assert load(record(list[float]), text, "value.0=1", suffix=suffix).value == [1]


def test_a_tag_does_not_let_such_a_number_in(load):
    with pytest.raises(ValidationError, match="too small"):
        load(record(float), "value: !!float 1e-400")


def test_errors_are_gathered_up_to_a_limit(refusals):
    cls, items = record(dict[str, list[int]]), [0] * 20_000
    items[3] = items[19_000] = None
    assert refusals(read_record, cls, {"value": {"a": items, "b": 1}}) == [
        ("int_type", ("value", "a", 3)),
        ("int_type", ("value", "a", 19_000)),
        ("list_type", ("value", "b")),
    ]
    many = {key: [None] * 70 for key in "abc"}
    paths = [("value", key, index) for key in "ab" for index in range(70)][:100]
    expected = [*(("int_type", path) for path in paths), ("too_many_errors", ())]
    assert refusals(read_record, cls, {"value": many}) == expected
    assert refusals(dump_record, cls(many)) == expected


_UNDER_A_CAP = """
import resource, sys
from dataclasses import make_dataclass
from typing import Annotated
from pydantic import AfterValidator, ValidationError
from substrax.records import load_record
from substrax.typing import JsonValue
resource.setrlimit(resource.RLIMIT_DATA, (2**28, 2**28))
Wide = make_dataclass("Wide", [(f"a{n}", int) for n in range(20)], frozen=True)
fields = {
    "ints": tuple[int, ...], "wide": list[Wide], "named": dict[str, Wide], "one": Wide,
    "custom": Annotated[list[Wide], AfterValidator(list)], "free": JsonValue,
}
Run = make_dataclass("Run", [(*each, None) for each in fields.items()], frozen=True)
for path in sys.argv[1:]:
    try:
        load_record(Run, path)
    except ValidationError as error:
        print(error.error_count() <= 101 and len(str(error)) < 50_000)
"""


def test_a_large_wrong_file_is_refused_within_a_cap_on_memory(tmp_path):
    keys = {str(n): {} for n in range(200_000)}
    cases = {
        "ints.json": json.dumps({"ints": [None] * 700_000}),
        "ints.yaml": "ints:\n" + "- null\n" * 300_000,
        "ints.toml": f"ints = [{'true,' * 300_000}]",
        "repeats.json": '{"free": [' + '{"a": 1, "a": 1}, ' * 200_000 + "1]}",
        **{f"{name}.json": json.dumps({name: [{}] * 300_000}) for name in ("wide", "custom")},
        **{f"{name}.json": json.dumps({name: keys}) for name in ("named", "one")},
    }
    for name, text in cases.items():
        (tmp_path / name).write_text(text)
    command = [sys.executable, "-c", _UNDER_A_CAP, *cases]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert result.stdout.split() == ["True"] * len(cases), result.stderr


TOKEN = "hunter2"


def told(call, *arguments, **options):
    with pytest.raises(ValidationError) as caught:
        call(*arguments, **options)
    return ("".join(traceback.format_exception(caught.value)) + repr(caught.value)).lower()


@pytest.mark.parametrize("hides", [True, False])
@pytest.mark.parametrize(
    ("suffix", "text", "override"),
    [
        *(
            ("yaml", f"value: {each}", "seed=1")
            for each in ("@", "*@", "!@ a", "${@}", "[@", "{@}")
        ),
        ("yaml", "tokne: @", "value=1"),
        ("json", '{"value": "@",}', "seed=1"),
        ("json", '{"value": "@", "value": 1}', "seed=1"),
        ("toml", "value = @", "seed=1"),
        *(("yaml", "value: 1", each) for each in ("value=@", "valeu=@", "value:@", "value.a=@")),
    ],
)
def test_hidden_input_stays_out_of_a_config_s_errors(load, hides, suffix, text, override):
    arguments = (each.replace("@", TOKEN) for each in (text, override))
    cls = record(int, hide_input_in_errors=hides)
    assert (TOKEN in told(load, cls, *arguments, suffix=suffix)) != hides


@pytest.mark.parametrize("hides", [True, False])
def test_hidden_input_stays_out_of_every_other_error(tmp_path, hides):
    def holding(annotation):
        return record(annotation, hide_input_in_errors=hides, str_to_upper=True)

    texts = [
        told(read_record, holding(int), {"value": TOKEN}),
        told(read_record, holding(int), {"token": TOKEN}),
        told(read_record, record(holding(int)), {"value": {"value": TOKEN}}),
        told(read_record, record(CustomValidated[holding(int)]), {"value": {"value": TOKEN}}),
        told(read_record, holding(NDArray), {"value": {"type": TOKEN}}),
        told(read_record, holding(int), OmegaConf.create({"value": f"${{{TOKEN}}}"})),
        told(dump_record, holding(int)(TOKEN)),
        told(dump_record, holding(str)(TOKEN)),
        told(save_record, holding(int)(2**70), tmp_path / "a.toml").replace(str(2**70), TOKEN),
    ]
    assert [TOKEN in each for each in texts] == [not hides] * len(texts)
