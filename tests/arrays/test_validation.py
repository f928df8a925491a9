"""Shapes, dtypes, lists and named dimensions."""

import datetime
import pickle
import random
from typing import Annotated, Any, Literal, TypedDict

import dask.array as da
import jax
import jax.numpy as jnp
import ml_dtypes
import numpy as np
import pydantic
import pytest
from pydantic import ValidationError

from substrax._spec import dtypes
from substrax.arrays import Float, Integer, JaxArray, Key, NDArray, NDArraySchema, Number, Shape
from substrax.records import UnsupportedAnnotationError, dump_record, read_record
from tests.support.arrays import model_of, record_of


@pytest.mark.parametrize(
    ("shape", "fits", "misfits"),
    [
        (Shape[1, "2-3", "*", "..."], [(1, 2, 0), (1, 3, 4, 5)], [(1, 2), (1, 4, 1), (2, 2, 2)]),
        (Shape[Literal[3], Literal["2-*"]], [(3, 2), (3, 99)], [(3, 1)]),
        (Shape["3 x, 4 y"], [(3, 4)], [(4, 3)]),
        (Shape(3, "*-2"), [(3, 0)], [(3, 3)]),
        (Shape[2, ..., 3], [(2, 3), (2, 9, 9, 3)], [(2,), (3, 2)]),
        (Shape[""], [()], [(1,)]),
        (Shape["n", "n"], [(2, 2)], [(2, 3)]),
        (Shape["N rows, [r, g, b]"], [(7, 3)], [(7, 4)]),
        (Literal["2, *"], [(2, 5)], [(2,)]),
        (Any, [(), (1, 2, 3)], []),
    ],
)
def test_shapes(shape, fits, misfits):
    found = [each for each in fits + misfits if isinstance(np.zeros(each), NDArray[shape])]
    assert found == fits


@pytest.mark.parametrize(
    "axes",
    [-1, 1.5, True, "3-2", "3x", "batch dim", "1,,2", ("...", "..."), ("", 1), Literal[1, 2]],
)
def test_a_malformed_shape_fails_where_it_is_written(axes):
    with pytest.raises(ValueError, match=r"shape|order"):
        Shape[axes]


@pytest.mark.parametrize("arguments", [(Any, "float33"), (Any, 3), np.float32, (Any, Any, Any)])
def test_other_malformed_annotations(arguments):
    with pytest.raises(ValueError, match="Write"):
        NDArray[arguments]


def test_fuzzed_shapes_parse_or_are_refused():
    rng, parsed = random.Random(0), 0
    for _ in range(5000):
        parts = rng.choices([*"12 ,,*-[]xN.\n٣²", "...", "9" * 30], k=rng.randrange(7))
        try:
            shape = Shape["".join(parts)]
        except ValueError as error:
            assert "shape" in str(error)
        else:
            assert eval(repr(shape)) == shape
            parsed += 1
    assert parsed > 300


POINT = np.dtype([("x", "f4"), ("n", "i2", (2,))])


@pytest.mark.parametrize(
    ("declared", "fits", "misfits"),
    [
        (jnp.float32, ["f4", ">f4"], ["f8"]),
        (Float, [jnp.bfloat16, jnp.float8_e4m3fn, "f2", "g"], ["i4", "c8"]),
        (np.floating, ["f4", jnp.bfloat16], ["i4"]),
        (int, ["i1", "u8", jnp.int4], ["?", "m8[s]"]),
        (np.uint8 | jnp.bfloat16, ["u1", jnp.bfloat16], ["f2"]),
        ((bool, complex), ["?", "c8"], ["u1"]),
        (Number, ["c16", "i2"], ["?"]),
        (np.intp, ["i8"], ["i4"]),
        ("uint8", ["u1"], ["i1"]),
        (str, ["U3", "T"], ["S3"]),
        (datetime.datetime, ["M8[ns]"], ["m8[s]"]),
        (np.dtype("M8[s]"), ["M8[s]"], ["M8[ms]"]),
        (POINT, [POINT], [[("x", "f4")]]),
        (object, ["O"], ["f4"]),
    ],
)
def test_dtypes(declared, fits, misfits):
    annotation = NDArray[Any, declared]
    assert [each for each in fits + misfits if isinstance(np.zeros(1, each), annotation)] == fits


def test_the_tables_have_every_dtype_of_jax():
    classes = [each for each in vars(ml_dtypes).values() if isinstance(each, type)]
    assert {each.__name__ for each in classes if issubclass(each, np.generic)} <= dtypes.ALL


@pytest.mark.parametrize(
    ("declared", "given", "dtype"),
    [
        (np.float32, [0.485, 0.456, 1], "float32"),
        (float, [1, 2], "float64"),
        (Integer, [2.0], "int64"),
        (Any, [2**63], "uint64"),
        (Any, [1, 2.5, "NaN"], "float64"),
        (Any, ["a", 1, None], "object"),
        (jnp.bfloat16, 0.1, "bfloat16"),
        (np.uint8, [np.array([1, 2]), range(2)], "uint8"),
        (str, ["a.h5", "b"], "<U4"),
        (np.datetime64, [datetime.date(2024, 1, 2), "2024-01-03"], "datetime64[D]"),
        (POINT, [(1.5, [1, 2])], str(POINT)),
    ],
)
def test_lists_become_arrays(declared, given, dtype):
    assert str(model_of(NDArray[Any, declared])(a=given).a.dtype) == dtype


@pytest.mark.parametrize(
    ("declared", "given"),
    [
        *((np.int32, [1, each]) for each in (1.9, "2", True, None, 2**31, float("nan"))),
        *((np.float32, [1, each]) for each in (1e39, 1e-60, 2**24 + 1, 10**400, 1j, "1")),
        (np.uint8, [0, -1]),
        (bool, [0, 2]),
        (np.dtype("U1"), ["a", "bb"]),
        (np.dtype("M8[D]"), ["2024-01-01", "2024-01-01T12"]),
        (np.datetime64, ["2024-01-01", "2024-01-01T12:00+01:00"]),
        (str, np.array(["a", 1, None], object)),
        (Any, [[1], [2, 3]]),
    ],
)
def test_no_value_is_lost(declared, given):
    with pytest.raises(ValidationError, match=r"at \[1\]"):
        model_of(NDArray[Any, declared])(a=given)


def test_lists_that_hold_themselves_are_refused():
    loop = []
    loop += [loop, loop]
    with pytest.raises(ValidationError, match="nested more than"):
        model_of(NDArray)(a=loop)


def test_models_are_built_from_dictionaries():
    item = model_of(int)
    holder = model_of(NDArray[Shape[1, 2], item])
    for given in ([[{"a": 1}, item(a=2)]], np.array([[{"a": 1}, {"a": 2}]])):
        assert holder(a=given).a.tolist() == [[item(a=1), item(a=2)]]
    with pytest.raises(ValidationError, match=r"at \[0, 1\]"):
        holder(a=[[{"a": 1}, {"b": 2}]])


def test_jax_values_are_kept_as_they_are():
    mesh = jax.sharding.Mesh(jax.devices(), "d")
    sharded = jax.device_put(jnp.ones((4, 2)), jax.NamedSharding(mesh, jax.P("d")))
    assert len(sharded.devices()) == 4
    for kind in (NDArray, JaxArray):
        model = model_of(kind[Shape[4, 2], Float])
        for each in (sharded, jax.ShapeDtypeStruct((4, 2), jnp.bfloat16)):
            assert model(a=each).a is each
        assert jax.jit(jax.grad(lambda x, m=model: m(a=x).a.sum()))(sharded).shape == (4, 2)
        with pytest.raises(ValidationError, match="Expected shape"):
            jax.vmap(lambda x, m=model: m(a=x).a)(sharded)
        assert isinstance(jax.random.key(0), kind[Shape[""], Key])
        assert not isinstance(jax.random.key(0), kind[Any, Number])


def test_a_jax_array_is_made_only_without_loss():
    model = model_of(JaxArray)
    assert not isinstance(np.ones(2, "f4"), JaxArray) and not isinstance([1], NDArray)
    for given in ([1, 2], [0.5], np.ones(2, "f4"), 3):
        assert isinstance(model(a=given).a, jax.Array)
    for given in (np.array([2**40 + 5]), [2**40 + 5], ["a"], da.ones(2, dtype="f4")):
        with pytest.raises(ValidationError):
            model(a=given)
    with jax.enable_x64():
        assert model(a=np.array([2**40 + 5])).a[0] == 2**40 + 5


@pytest.mark.parametrize("cls", [np.ndarray, jax.Array, da.Array])
def test_a_pinned_class(cls):
    annotation = Annotated[cls, NDArraySchema(Shape(2), np.float32)]
    assert isinstance(model_of(annotation)(a=[1, 2]).a, cls)
    record = read_record(record_of(annotation), {"a": [1, 2]})
    assert isinstance(read_record(type(record), dump_record(record)).a, cls)
    other = jnp.ones(2) if cls is da.Array else da.ones(2, dtype="f4")
    with pytest.raises(ValidationError, match="array_type"):
        model_of(annotation)(a=other)


def test_a_bare_array_in_a_record_points_here():
    with pytest.raises(UnsupportedAnnotationError, match=r"JaxArray\[Shape"):
        read_record(record_of(jax.Array), {})


Rows = NDArray[Shape["batch", "..."]]


@pytest.mark.parametrize("second", [Rows, Rows | None, list[Rows], dict[str, Rows]])
def test_named_dimensions_agree(second):
    def given(size):
        rows = np.zeros(size)
        return {
            "a": np.zeros(2),
            "b": {list[Rows]: [rows], dict[str, Rows]: {"k": rows}}.get(second, rows),
        }

    model, record = model_of(Rows, b=second), record_of(Rows, b=second)
    ways = [
        lambda d: model(**d),
        lambda d: read_record(record, d),
        lambda d: dump_record(record(**d)),
    ]
    for way in ways:
        way(given(2))
        with pytest.raises(ValidationError, match='"batch" is 2 in "a"'):
            way(given(3))


def test_each_model_record_and_call_has_its_own_sizes():
    class Inner(TypedDict):
        a: Rows

    data = {"a": [1], "b": [{"a": [1, 2]}, {"a": [1, 2, 3]}], "c": [1]}
    for inner in (record_of(Rows), Inner):
        dump_record(read_record(record_of(Rows, b=list[inner], c=Rows), data))
    model_of(Rows, b=list[model_of(Rows)], c=Rows)(**data)
    with pytest.raises(ValidationError, match="batch"):
        model_of(list[Rows])(a=[[1], [1, 2]])

    @pydantic.validate_call(validate_return=True)
    def first(a: Rows, b: Rows) -> Rows:
        return a

    assert [len(first(each, each)) for each in ([1], [1, 2])] == [1, 2]
    with pytest.raises(ValidationError, match="batch"):
        first([1], [1, 2])


def test_an_assignment_agrees_with_the_other_fields():
    class Model(pydantic.BaseModel, validate_assignment=True):
        a: Rows
        b: Rows | None

    model = Model(a=[1], b=[2])
    model.a = [3]
    with pytest.raises(ValidationError, match='"batch" is 1 in "b"'):
        model.a = [1, 2]


def test_unions():
    annotation = NDArray[Shape[2]] | NDArray[Shape[3]] | float | str | None
    record = record_of(annotation)
    for given in (1.5, "text", None):
        assert dump_record(read_record(record, {"a": given})) == {"a": given}
    assert dump_record(read_record(record, {"a": [1, 2, 3]}))["a"]["shape"] == [3]
    assert model_of(Rows | int)(a=3).model_dump_json() == '{"a":3}'


def test_annotations_pickle():
    assert (
        pickle.loads(pickle.dumps(Rows)) is Rows and pickle.loads(pickle.dumps(NDArray)) is NDArray
    )
