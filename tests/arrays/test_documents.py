"""The two JSON forms and their schemas."""

import datetime
import json
import random
import sys
from typing import Any

import dask.array as da
import jax
import jax.numpy as jnp
import jsonschema
import ml_dtypes
import numpy as np
import pytest
import zarr
from pydantic import ValidationError

from substrax._spec import dtypes
from substrax.arrays import Float, JaxArray, Key, NDArray, Shape
from substrax.records import dump_record, read_record, record_schema
from substrax.testing import assert_round_trips
from tests.support import arrays
from tests.support.arrays import model_of, record_of

Record = record_of(NDArray)
NESTED = np.dtype([("a", "u1"), ("b", [("c", ">f8", (2,))]), ("t", "M8[s]")], align=True)


def both_ways(array, annotation=NDArray):
    record, model = record_of(annotation), model_of(annotation)
    text = json.dumps(dump_record(record(array)), allow_nan=False)
    jsonschema.validate(json.loads(text), record_schema(record))
    yield read_record(record, json.loads(text)).a
    yield model.model_validate_json(model(a=array).model_dump_json(round_trip=True)).a


@pytest.mark.parametrize("dtype", [*dtypes.NUMBERS, ">i4", "M8[ns]", "m8[5s]", "S3", "V2", NESTED])
def test_any_bits_come_back(dtype):
    if str(dtype) in dtypes.NUMBERS and not hasattr(np, dtype) and not hasattr(ml_dtypes, dtype):
        pytest.skip("This ml_dtypes has no such dtype")
    dtype, rng = np.dtype(dtype), np.random.default_rng(0)
    for shape in [(), (0, 3), (2, 3), (20, 20)]:
        noise = rng.bytes(int(np.prod(shape)) * dtype.itemsize)
        for array in (np.frombuffer(noise, dtype).reshape(shape), np.zeros(shape, dtype)):
            for back in both_ways(array):
                assert (back.dtype, back.shape, back.tobytes()) == (dtype, shape, array.tobytes())
                assert back.flags.writeable


@pytest.mark.parametrize(
    "array",
    [
        np.array([np.nan, np.inf, -np.inf, -0.0]),
        np.arange(600).reshape(20, 30).T[::2],
        np.array([True, False]),
        np.array(["é", "NaN", "a.h5"]),
        np.array(["\ud800"]),
        np.array(["a", ""], "T"),
        np.array(["2024-01-02", "NaT"], "M8[D]"),
        np.array([None, 1, "a", {"k": [1.5]}], object),
        np.ma.array([1, 2], "u1", mask=[0, 1]),
        np.ma.array([1.0, 2.0], mask=[0, 1], fill_value=7),
        jnp.ones(300, jnp.bfloat16),
        jax.random.split(jax.random.key(3), 2),
        jax.random.key(3, impl="rbg"),
        da.arange(5, chunks=2),
    ],
    ids=lambda array: f"{type(array).__name__}-{array.dtype}",
)
def test_other_arrays_come_back(array):
    assert_round_trips(Record(array))
    for back in both_ways(array):
        assert type(back) is type(array)
        assert repr(back).partition(",")[2] == repr(array).partition(",")[2]


def test_small_arrays_are_readable():
    assert dump_record(Record(np.array([0.485, np.nan], "f4"))) == {
        "a": {
            "type": "numpy",
            "format": 1,
            "dtype": "float32",
            "shape": [2],
            "value": [0.485, "NaN"],
        }
    }


def test_declared_objects_and_keys_come_back():
    item = model_of(datetime.date)
    array = np.array([item(a="2024-01-02")])
    assert all(back[0] == array[0] for back in both_ways(array, NDArray[Shape[1], item]))
    key = jax.random.key(1)
    assert all(back == key for back in both_ways(key, JaxArray[Shape[""], Key]))


@pytest.mark.parametrize(
    "value",
    [[1], np.array([(1,), None], object), np.array([object()]), jax.ShapeDtypeStruct((), "f4")],
)
def test_what_would_not_come_back_is_refused(value):
    with pytest.raises(ValidationError, match=r"\na\n"):
        dump_record(Record(value))


@pytest.mark.parametrize(
    "array",
    [
        np.array([np.nan, np.inf, -np.inf]),
        np.array([2**64 - 1], "u8"),
        np.array([1 + 2j]),
        np.array([0.1], "f4"),
        np.array([5], "m8[s]"),
        np.zeros(2, NESTED),
    ],
    ids=lambda array: str(array.dtype),
)
def test_plain_lists_keep_their_values(array):
    for dtype in (array.dtype, *[Any] * (array.dtype.kind in "uc" or array.dtype == "f8")):
        model = model_of(NDArray[Shape["*"], dtype])
        text = model(a=array).model_dump_json()
        jsonschema.validate(json.loads(text), model.model_json_schema())
        np.testing.assert_array_equal(model.model_validate_json(text).a, array, strict=True)


GOOD = {"type": "numpy", "dtype": "int32", "shape": [2], "value": [1, 2]}


@pytest.mark.parametrize(
    "change",
    [
        *({"value": each} for each in ([1.9, 2], ["2", 1], [True, 1], [[1], [2]], None)),
        *({"shape": each} for each in ([5], [10**12], [-2], [2.0], "2", [2, 1])),
        *({"dtype": each} for each in ("os.system", "i4,i4", None, "(9999999,)i4")),
        {"dtype": "<U500000000", "value": ["a", "b"]},
        {"format": 2},
        {"type": "torch"},
        {"base64": "AAAAAAAAAAA="},
        {"type": "dask", "chunks": [[1]]},
        {"type": "jax", "dtype": "int64"},
        {"type": "jax", "key": "nope"},
    ],
    ids=str,
)
def test_a_wrong_document_is_refused(change):
    with pytest.raises(ValidationError, match=r"\na\n"):
        read_record(Record, {"a": GOOD | change})


@pytest.mark.parametrize(
    ("version", "fix"), [(2, "Upgrade substrax"), (1.0, "whole number 1"), ("1", "whole number 1")]
)
def test_only_a_newer_format_asks_for_an_upgrade(version, fix):
    with pytest.raises(ValidationError, match=fix):
        read_record(Record, {"a": GOOD | {"format": version}})


def test_a_class_in_a_document_is_not_imported():
    document = GOOD | {"dtype": "object", "object_cls": "this.s"}
    assert read_record(Record, {"a": document}).a.tolist() == [1, 2] and "this" not in sys.modules


def test_dask_documents_of_one_name_stay_apart():
    document = GOOD | {"type": "dask", "name": "same", "chunks": [[2]]}
    a, b = (read_record(Record, {"a": document | {"value": [n, n]}}).a for n in (1, 5))
    assert (a + b).compute().tolist() == [6, 6]


def test_numpydantic_documents_are_read(tmp_path, monkeypatch):
    import numpydantic

    monkeypatch.chdir(tmp_path)
    values = np.arange(6, dtype="f4").reshape(2, 3)
    stored = zarr.create_array(tmp_path / "a.zarr", data=values)
    sources = [values, np.array(2.5), np.zeros((0, 2)), np.array(["a"]), da.from_array(values)]
    sources += [zarr.array(values), stored, arrays.write_hdf5(tmp_path / "a.h5", values)]
    for source in sources:
        theirs = model_of(numpydantic.NDArray)(a=source)
        for context in ({}, {"mark_interface": True}):
            text = theirs.model_dump_json(round_trip=True, context=context)
            assert np.array_equal(model_of(NDArray).model_validate_json(text).a[...], theirs.a[...])


def test_the_schema_carries_the_limits():
    schema = record_schema(record_of(NDArray[Shape["1-2", 2], np.uint8]))
    jsonschema.Draft202012Validator.check_schema(schema)
    document = {"type": "numpy", "dtype": "uint8", "shape": [1, 2], "base64": "AAA="}
    wrong = [[], [[1]], [[1, 2]] * 3, [[1, 256]], [[1, 0.5]], [1, 2]]
    wrong += [document | {"shape": [3, 2]}, document | {"dtype": "int8"}]
    validator = jsonschema.Draft202012Validator(schema)
    assert [each for each in [[[1, 2]], document, *wrong] if validator.is_valid({"a": each})] == [
        [[1, 2]],
        document,
    ]


def test_fuzzed_documents_are_read_or_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng, read = random.Random(0), 0
    seeds = [np.zeros(2, NESTED), np.ma.array([1.0], mask=[1]), da.ones(3), jax.random.key(0)]
    seeds += [np.ones(300), np.array([1j]), np.array([5], "m8[s]"), np.array([{}]), np.array(["a"])]
    seeds += [arrays.opened(make(tmp_path, arrays.frames(2))) for make in arrays.SOURCES.values()]
    documents = [dump_record(Record(each))["a"] for each in seeds]
    junk = [
        None,
        True,
        -1,
        10**30,
        1e308,
        "",
        "\0",
        "\ud800",
        "..",
        [],
        {},
        [[]],
        [None],
        [0, 2**62],
    ]
    junk += [value for each in documents for value in each.values()]

    def mutated(value):
        if isinstance(value, dict | list) and value and rng.random() < 0.8:
            key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
            copy = value.copy()
            copy[key] = mutated(value[key])
            return copy
        return rng.choice(junk)

    records = [record_of(each) for each in (NDArray, JaxArray, NDArray[Shape["n", ...], Float])]
    for _ in range(4000):
        try:
            read_record(rng.choice(records), {"a": mutated(rng.choice(documents))})
            read += 1
        except ValidationError:
            pass
    assert 100 < read < 3000


@pytest.mark.parametrize("shape", [(), (0,), (300,)])
@pytest.mark.parametrize("scalar", [2, -0.0, 1j])
def test_a_weak_array_comes_back_weak(scalar, shape):
    cls, narrow = record_of(JaxArray), jnp.ones(shape, jnp.int8 if scalar == 2 else jnp.bfloat16)
    weak = jnp.full(shape, scalar)
    assert weak.weak_type
    for array in (weak, jnp.asarray(np.asarray(weak))):
        back = read_record(cls, json.loads(json.dumps(dump_record(cls(array))))).a
        assert (back.weak_type, (back * narrow).dtype) == (array.weak_type, (array * narrow).dtype)
        assert np.asarray(back).tobytes() == np.asarray(array).tobytes()
    with pytest.raises(ValidationError, match="true or false"):
        read_record(cls, {"a": dump_record(cls(weak))["a"] | {"weak": "no"}})
