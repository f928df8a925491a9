from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path

import pytest
from pydantic import ValidationError

from substrax.records import load_record
from tests.records.configs import Adam, Config, Layer, Sgd, Window


@pytest.fixture
def load(tmp_path):
    def load(*overrides, text="", cls=Config):
        (tmp_path / "run.yaml").write_text(text)
        return load_record(cls, tmp_path / "run.yaml", overrides=overrides)

    return load


@pytest.mark.parametrize(
    ("override", "value"),
    [
        *((f"name={text}", text) for text in ("007", "1.10", "a: b #c", "x=y", "", "null", "[a")),
        ("name='a b'", "a b"),
        ("steps=100_000", 100_000),
        ("steps = 3", 3),
        ("remat=True", True),
        ("clip=3e-4", 3e-4),
        ("clip=None", None),
        ("note=null", None),
        ("note=None", None),
        ("note='None'", "None"),
        ("note=[a]", "[a]"),
        ("folder=2024", Path("2024")),
        ("price=1.10", Decimal("1.10")),
        *((f"widths={text}", (1, 2)) for text in ("[1, 2]", "(1,2)", "1,2")),
        *((f"widths={text}", ()) for text in ("[]", "()", "")),
        ("widths=8", (8,)),
        *((f"widths{step}=8", (64, 8)) for step in (".1", "[1]", "[-1]")),
        ("optimizer.rate=1", Adam(rate=1.0, beta=0.8)),
        ("optimizer.kind=sgd", Sgd("sgd")),
        ("optimizer={kind: sgd, rate: 2}", Sgd("sgd", 2.0)),
        ("layers=[{width: 1, name: 1}]", (Layer(1, "1"),)),
        ("layers=({width: 1, name: f(x)},)", (Layer(1, "f(x)"),)),
        ("head.width=3", Layer(3)),
        ("window.end=3", Window(1, 3)),
        ("window[0]=3", Window(3, 9)),
        ('weights["b.c"]=2', {"a": 1.0, "b.c": 2.0}),
        ("free.a.b=[1, no]", {"a": {"b": [1, "no"]}}),
    ],
    ids=str,
)
def test_a_value_is_read_by_its_field(load, override, value):
    name = next(each for each in vars(Config()) if override.startswith(each))
    assert repr(load(override)) == repr(Config(**{name: value}))


def test_a_tag_switches_the_member_wherever_it_stands(load):
    text = "optimizer: {rate: 0.5, beta: 0.1}"
    overrides = ["optimizer.momentum=0.9", "optimizer.kind=sgd"]
    assert load(*overrides, text=text) == load(*overrides[::-1], text=text)
    assert load(*overrides, text=text).optimizer == Sgd("sgd", 0.5, 0.9)


def test_the_last_wins_and_mends_the_file(load):
    assert load("steps=x", "steps=2", text="steps: y").steps == 2
    assert load("widths.0=5", "widths=1,2", "widths.1=3", "widths[-1]=4").widths == (1, 4)


def test_a_mistake_in_the_file_is_not_hidden(load):
    with pytest.raises(ValidationError, match=r"should be an object \(line 1\)"):
        load("optimizer.rate=1", text="optimizer: sgd")


def test_an_alias_keeps_its_value(load):
    config = load("layers.1.width=2", text="layers: [&a {width: 1}, *a]")
    assert config.layers == (Layer(1), Layer(2))


@pytest.mark.parametrize(
    ("override", "says"),
    [
        ("step=1", 'did you mean "steps"'),
        ("optimiser.rate=1", 'did you mean "optimizer"'),
        ("optimizer.momentum=1", "Adam has no field.*kind, rate, beta"),
        ("optimizer.kind=sdg", "'adam' or 'sgd'"),
        ("steps", "name=value"),
        ("a..b=1", "name=value"),
        ("steps=1.5", r'integer \(override "steps=1.5"\)'),
        ("widths=[1, x]", r"widths\.1\n.*override"),
        ("widths=[1", "Invalid YAML.*override"),
        ("widths=None", "valid array"),
        ("widths.2=1", "from 0 to 1"),
        ("steps.a=1", "as a whole"),
        ("head.name=a", r'required \(override "head.name=a"\)'),
    ],
)
def test_a_bad_override_is_named(load, override, says):
    with pytest.raises(ValidationError, match=says):
        load("name=fine", override)


@dataclass(frozen=True)
class Lax:
    layer: Layer = Layer(1)
    twice: int = field(init=False, default=2)


@pytest.mark.parametrize(
    "overrides",
    [["layer.widht=2"], ["layer={width: 1, widht: 2}"], ["layer.widht=2", "layer={width: 1}"]],
)
def test_a_lax_record_refuses_a_misspelt_name_too(load, overrides):
    with pytest.raises(ValidationError, match='did you mean "width"'):
        load(*overrides, cls=Lax)


def test_misuse(load, tmp_path):
    with pytest.raises(ValidationError, match="computed"):
        load("twice=3", cls=Lax)
    with pytest.raises(TypeError, match="list of strings"):
        load_record(Lax, tmp_path / "run.yaml", overrides="twice=3")
