import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal

import h5py
import numpy as np
import pytest
from pydantic import AfterValidator, BaseModel, ValidationError

from substrax.arrays import NDArray, Shape
from substrax.records import CustomValidated, dump_record, load_record
from tests.records.configs import Adam, Config, Layer, Sgd


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def load(*texts, cls=Config, names=("a.yaml", "b.yaml", "c.yaml"), **options):
        for name, text in zip(names, texts, strict=False):
            Path(name).write_text(text)
        return load_record(cls, names[: len(texts)], **options)

    return load


def refusal(load, *texts, **options):
    with pytest.raises(ValidationError) as raised:
        load(*texts, **options)
    [error] = raised.value.errors()
    return error["loc"], error["msg"]


@pytest.mark.parametrize(
    ("name", "base", "later", "value"),
    [
        ("steps", "1", "2", 2),
        ("steps", "???", "2", 2),
        ("head", "{width: 1, name: a}", "{width: 2}", Layer(2, "a")),
        ("head", "{name: 007}", "{width: 2}", Layer(2, "007")),
        ("head", "{width: 1}", "null", None),
        ("head", "null", "{width: 1}", Layer(1)),
        ("weights", "{a: 1, b: 2}", "{b: 3, c: 4}", {"a": 1, "b": 3, "c": 4}),
        ("weights", "{b: 2}", "{}", {"b": 2}),
        ("free", "{a: {b: 1, c: [1]}}", "{a: {c: [2]}}", {"a": {"b": 1, "c": [2]}}),
        ("widths", "[1, 2, 3]", "[4]", (4,)),
        ("layers", "[{width: 1, name: a}]", "[{width: 2}]", (Layer(2),)),
        ("optimizer", "{kind: sgd, rate: 2}", "{momentum: 3e-1}", Sgd("sgd", 2, 0.3)),
        ("optimizer", "{kind: sgd, rate: 2}", "{kind: 'sgd', momentum: 1}", Sgd("sgd", 2, 1)),
        ("optimizer", "{kind: sgd, rate: 2, momentum: 1}", "{kind: adam}", Adam()),
        ("optimizer", "{rate: 2, beta: 1}", "{kind: sgd}", Sgd("sgd")),
        ("optimizer", "{rate: 2}", "{kind: adam}", Adam(rate=2)),
    ],
)
def test_a_later_value_is_laid_over_an_earlier_one(load, name, base, later, value):
    config = load(f"name: kept\n{name}: {base}", f"{name}: {later}")
    assert config == Config(name="kept", **{name: value})


@dataclass(frozen=True)
class Lion:
    kind: Literal["lion"]
    rate: float = 0.0


@dataclass(frozen=True)
class Run:
    optimizer: Lion | Sgd
    steps: int


def test_a_base_may_leave_the_tag_to_a_later_file(load):
    run = load("optimizer: {rate: 3e-1}", "steps: 1\noptimizer: {kind: lion}", cls=Run)
    assert run.optimizer == Lion("lion", 0.3)


def test_formats_mix_and_overrides_come_last(load):
    texts = '{"$schema": "s", "steps": 1, "note": "1e3"}', "name: 1.10", "day = 2024-01-02\nsteps=2"
    config = load(*texts, names=("a.json", "b.yml", "c.toml"), overrides=["steps=3"])
    assert (config.steps, config.note, config.name, config.day.day) == (3, "1e3", "1.10", 2)


def test_text_of_json_stays_text_beside_yaml(load):
    loc, message = refusal(load, '{"steps": "1"}', "name: a", names=("a.json", "b.yaml"))
    assert loc == ("steps",)
    assert "(a.json, line 1)" in message


def test_an_alias_is_not_changed_with_its_anchor(load):
    config = load("head: &h {width: 1}\nlayers: [*h]", "head: {width: 2}", "")
    assert (config.head, config.layers) == (Layer(2), (Layer(1),))


@pytest.mark.parametrize(
    ("texts", "loc", "where"),
    [
        (["head:\n  width: x", "head: {name: a}"], ("head", "width"), "a.yaml, line 2"),
        (["head: {width: 1}", "\nhead:\n  width: x", "{}"], ("head", "width"), "b.yaml, line 3"),
        (["\nstpes: 1", "steps: 1"], ("stpes",), "a.yaml, line 2"),
        (["widths:\n- 1\n- x", "steps: 1", "name: a"], ("widths", 1), "a.yaml, line 3"),
        (["head: {name: a}", "\nhead: {name: b}", ""], ("head", "width"), "b.yaml, line 2"),
        (["steps: ???", "name: a"], ("steps",), "a.yaml, line 1"),
    ],
)
def test_an_error_names_the_file_that_gave_the_value(load, texts, loc, where):
    found, message = refusal(load, *texts)
    assert found == loc
    assert f"({where})" in message


def test_no_file_is_blamed_for_a_field_that_all_lack(load):
    assert refusal(load, "optimizer: {kind: sgd}", "", cls=Run) == (("steps",), "Field required")


def test_an_override_is_blamed_before_any_file(load):
    assert '(override "steps=x")' in refusal(load, "steps: 1", "", overrides=["steps=x"])[1]


@pytest.mark.parametrize("texts", [("[1]", "steps: 1"), ("steps: 1", "[1]", "steps: 2")])
def test_a_file_that_is_no_object_is_not_passed_over(load, texts):
    assert f"({'ab'[texts.index('[1]')]}.yaml" in refusal(load, *texts)[1]


def test_a_syntax_error_names_only_its_file(load):
    with pytest.raises(ValidationError, match=r"for Config in b\.yaml\n"):
        load("steps: 1", "steps: [", "name: a")


def test_a_missing_file_and_an_empty_list_are_refused(load):
    assert load("steps: 1").steps == 1
    with pytest.raises(FileNotFoundError, match=r"gone\.yaml"):
        load_record(Config, [Path("a.yaml"), "gone.yaml"])
    with pytest.raises(ValueError, match="list of files is empty"):
        load_record(Config, [])


Row = NDArray[Shape["*"], np.int64]


class Model(BaseModel):
    row: Row


@dataclass(frozen=True)
class Data:
    first: Row | None = None
    second: Row | None = None
    checked: Annotated[Row, AfterValidator(lambda row: row)] | None = None
    named: dict[str, Row] = field(default_factory=dict)
    listed: tuple[Row, ...] = ()
    model: CustomValidated[Model] | None = None


IN_FOLDERS = {"cls": Data, "names": ("1/a.yaml", "2/b.json")}
ROW = ["rows.h5", "row"]


@pytest.fixture
def rows(tmp_path):
    """A file of the same name in two folders, each holding its folder's number."""
    for number in (1, 2):
        (tmp_path / str(number)).mkdir()
        with h5py.File(tmp_path / f"{number}/rows.h5", "w") as file:
            file["row"] = np.array([number])


def test_an_arrays_path_is_relative_to_the_file_that_gave_it(load, rows):
    base = {"first": ROW, "checked": ROW, "named": {"a": ROW}, "listed": [ROW]}
    texts = json.dumps(base | {"model": {"row": ROW}}), json.dumps({"named": {"b": ROW}})
    data = load(*texts, overrides=["second=[rows.h5, row]"], **IN_FOLDERS)
    earlier = data.first, data.checked, data.named["a"], data.listed[0], data.model.row
    assert [each[0] for each in earlier] == [1] * 5
    assert (data.named["b"][0], data.second[0]) == (2, 2)


def test_each_file_may_name_only_what_is_under_its_own_folder(load, rows, tmp_path):
    texts = "first: [../2/rows.h5, row]", "{}"
    assert "leads outside" in refusal(load, *texts, **IN_FOLDERS)[1]
    assert load(*texts, root=tmp_path, **IN_FOLDERS).first[0] == 2


def test_the_object_of_an_array_is_replaced_whole(load, rows):
    in_file = dump_record(load(f"first: {ROW}", **IN_FOLDERS))["first"]
    inline = dump_record(Data(np.array([7, 8])))["first"]
    assert in_file.keys() - inline.keys()
    data = load(json.dumps({"first": in_file}), json.dumps({"first": inline}), **IN_FOLDERS)
    assert list(data.first) == [7, 8]
