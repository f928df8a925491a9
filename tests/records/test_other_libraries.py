"""The containers of other config libraries, and the fields of jax and jaxtyping."""

import pickle
import re
import runpy
from collections import deque
from dataclasses import dataclass, make_dataclass
from functools import cached_property
from pathlib import Path

import jax
import jax.numpy as jnp
import jsonschema
import numpy as np
import pytest
from jax.sharding import PartitionSpec as P
from jax.typing import DTypeLike
from jaxtyping import Array, Bool, Float, Int, PRNGKeyArray
from ml_collections import ConfigDict
from omegaconf import OmegaConf
from pydantic import ValidationError

from substrax.arrays import JaxArray, Shape
from substrax.records import (
    UnsupportedAnnotationError,
    dump_record,
    load_record,
    read_record,
    record_schema,
    save_record,
)
from substrax.testing import assert_round_trips
from tests.records.configs import Config, Layer, Sgd
from tests.support.checkers import CASES


def test_omegaconf_as_it_is():
    data = {"steps": 3, "widths": ["${steps}"], "optimizer": {"kind": "sgd"}, "free": [{"a": [1]}]}
    config = OmegaConf.create(data | {"folder": Path("a")}, flags={"struct": True})
    expected = Config(
        steps=3, widths=(3,), optimizer=Sgd("sgd"), free=[{"a": [1]}], folder=Path("a")
    )
    assert read_record(Config, config) == expected
    assert read_record(Config, dict(config) | {"folder": "a"}) == expected


@pytest.mark.parametrize(("value", "says"), [("???", "Missing"), ("${nope}", "'nope' not found")])
def test_what_omegaconf_cannot_give_is_named(value, says):
    with pytest.raises(ValidationError, match=rf"head\.width\n.*{says}"):
        read_record(Config, OmegaConf.create({"head": {"width": value}}))


def test_any_sequence_but_text(refusals):
    config = read_record(Config, {"widths": range(2), "layers": deque([{"width": 1}])})
    assert (config.widths, config.layers) == ((0, 1), (Layer(1),))
    assert refusals(read_record, Config, {"widths": b"ab"}) == [("tuple_type", ("widths",))]


def test_a_config_dict_is_told_what_to_call():
    config = ConfigDict({"head": {"width": 1}})
    for data in (config, dict(config)):
        with pytest.raises(ValidationError, match=r"Call \.to_dict\(\)"):
            read_record(Config, data)
    assert read_record(Config, config.to_dict()).head == Layer(1)


@pytest.mark.parametrize("suffix", ["json", "yaml", "toml"])
@pytest.mark.parametrize(
    ("annotation", "value", "stored"),
    [
        (jnp.dtype, jnp.dtype("int8"), "int8"),
        (jnp.dtype, jnp.bfloat16, "bfloat16"),
        (DTypeLike, np.float32, "float32"),
        (DTypeLike, "float8_e4m3fn", "float8_e4m3fn"),
        (DTypeLike | None, bool, "bool"),
        (P, P(), []),
        (P | None, P("data", None, ("a", "no")), ["data", None, ["a", "no"]]),
    ],
    ids=str,
)
def test_dtypes_and_partitions(tmp_path, holding, suffix, annotation, value, stored):
    record = holding(annotation)(value)
    assert dump_record(record) == {"value": stored}
    jsonschema.validate({"value": stored}, record_schema(type(record)))
    assert_round_trips(record)
    save_record(record, tmp_path / f"a.{suffix}")
    assert load_record(type(record), tmp_path / f"a.{suffix}") == record


def test_they_are_overridden(tmp_path):
    cls = make_dataclass("Run", [("dtype", DTypeLike), ("spec", P)], frozen=True)
    (tmp_path / "a.yaml").write_text("spec: [None, 1]")
    run = load_record(cls, tmp_path / "a.yaml", overrides=["dtype=bfloat16"])
    assert run == cls(jnp.bfloat16, P(None, "1"))
    overrides = ["dtype=bool", "spec=P(('a', 'b'), None)"]
    assert load_record(cls, tmp_path / "a.yaml", overrides=overrides).spec == P(("a", "b"), None)
    overrides = ["dtype=bool", "spec=data,null", "spec.1=model"]
    assert load_record(cls, tmp_path / "a.yaml", overrides=overrides).spec == P("data", "model")


@pytest.mark.parametrize("name", ["bfloat61", "bf16", "jnp.bfloat16", "BFloat16"])
def test_a_misspelt_dtype(holding, name):
    with pytest.raises(ValidationError, match='did you mean "bfloat16"'):
        read_record(holding(jnp.dtype), {"value": name})


@pytest.mark.parametrize(
    ("annotation", "value"),
    [
        *((DTypeLike, each) for each in (None, np.ones(1), ">f4", "U3", Path, np.floating, "nope")),
        *((P, each) for each in (("a",), P(P.UNCONSTRAINED), P(1), P(unreduced={"a"}))),
        (frozenset[jnp.dtype], frozenset({jnp.float32})),
    ],
    ids=str,
)
def test_what_would_not_read_back_equal_is_refused(holding, refusals, annotation, value):
    assert refusals(dump_record, holding(annotation)(value))[0][1][0] == "value"


@dataclass(frozen=True)
class Table:
    edges: Int[np.ndarray, "n+1"]
    weights: Float[Array, "*batch n d"]
    bias: JaxArray[Shape["d"], np.float32]
    mask: Bool[np.ndarray, "*batch #n"] | None = None
    key: PRNGKeyArray | None = None


TABLE = {"edges": [0, 1, 2], "weights": [[[1.0], [2.0]]], "bias": [1.0], "mask": [[True]]}


def test_jaxtyping_fields_read_back():
    table = read_record(Table, TABLE)
    assert isinstance(table.weights, jax.Array) and isinstance(table.edges, np.ndarray)
    jsonschema.validate(TABLE, record_schema(Table))
    for key in (jax.random.key(0), jax.random.PRNGKey(0)):
        assert_round_trips(Table(**vars(table) | {"key": key}))


@pytest.mark.parametrize(
    ("name", "value", "says"),
    [
        ("bias", [1.0, 2.0], '"d" is 1 in "weights"'),
        ("edges", [0, 1], r'"n\+1" is 3, and not 2 in "edges"'),
        ("mask", [[True] * 3], '"n" is 2 in "weights"'),
        ("mask", [[True], [True]], r'\*batch.* is 1 in "weights"'),
        ("mask", [True], r'\*batch.* is 1 in "weights"'),
        ("weights", [1.0], "Expected shape"),
        ("edges", [0.5, 1.0, 2.0], "dtype"),
    ],
)
def test_jaxtyping_names_are_checked_across_fields(name, value, says):
    with pytest.raises(ValidationError, match=says):
        read_record(Table, TABLE | {name: value})
    array = (jnp if name in ("bias", "weights") else np).asarray(value)
    with pytest.raises(ValidationError, match=says):
        dump_record(Table(**vars(read_record(Table, TABLE)) | {name: array}))


@dataclass(frozen=True)
class Open:
    __pydantic_config__ = {"extra": "allow"}
    layer: Layer

    def __post_init__(self):
        object.__setattr__(self, "made", object())

    @cached_property
    def cached(self):
        return {1}


def test_extras_are_kept(tmp_path):
    data = {"layer": {"width": 1, "name": "", "inner": 2}, "more": {"a": [1]}}
    record = pickle.loads(pickle.dumps(read_record(Open, data)))
    assert record.cached and record.more == {"a": [1]}
    save_record(record, tmp_path / "a.yaml")
    assert dump_record(load_record(Open, tmp_path / "a.yaml")) == data


def test_extras_that_slots_cannot_keep_are_refused():
    options = {"namespace": {"__pydantic_config__": {"extra": "allow"}}, "slots": True}
    cls = make_dataclass("Slotted", [("a", int)], frozen=True, **options)
    assert dump_record(read_record(cls, {"a": 1})) == {"a": 1}
    with pytest.raises(ValidationError, match="Remove slots=True"):
        read_record(cls, {"a": 1, "b": 2})


def test_the_runtime_refuses_the_fields_that_the_plugin_does():
    path = CASES / "record_field/jax_values.py"
    classes = runpy.run_path(str(path))
    assert record_schema(classes["Right"])["required"]
    with pytest.raises(UnsupportedAnnotationError) as caught:
        record_schema(classes["Wrong"])
    marked = re.findall(r"(\w+): .*# finds", path.read_text())
    assert sorted(re.findall(r'Record field "\w+\.(\w+)"', str(caught.value))) == sorted(marked)
