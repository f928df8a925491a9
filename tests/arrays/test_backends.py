"""What every backend does, and what those in files do besides."""

import copy
import json
import pickle
import shutil
from pathlib import Path

import dask.array as da
import h5py
import jax.numpy as jnp
import jsonschema
import numpy as np
import pytest
import zarr
from pydantic import ValidationError

from substrax.arrays import Float, Integer, Interface, NDArray, Shape
from substrax.records import dump_record, load_record, read_record, record_schema, save_record
from substrax.testing import assert_round_trips
from tests.support import arrays, checkers
from tests.support.arrays import IN_FILES, SOURCES, model_of, opened, record_of

VALUES = np.random.default_rng(0).integers(0, 256, (5, 16, 32, 3), np.uint8)
Clip = NDArray[Shape["frames", "8-*", "...", 3], np.uint8]
in_files = pytest.mark.parametrize("source", IN_FILES, indirect=True)


@pytest.fixture(params=SOURCES)
def source(request, tmp_path):
    (tmp_path / "run").mkdir()
    return SOURCES[request.param](tmp_path / "run", VALUES)


def test_it_is_checked_and_kept(source):
    array = opened(source)
    assert model_of(Clip)(a=array).a is array
    assert isinstance(array, Clip) and isinstance(array, NDArray[Shape["..."], Integer])
    for wrong, kind in [(NDArray[Shape[5, 16]], "shape"), (NDArray[Shape[...], Float], "dtype")]:
        assert not isinstance(array, wrong)
        with pytest.raises(ValidationError, match=rf"(?s)\na\n.*Expected {kind} .* got"):
            model_of(wrong)(a=source)


def test_it_reads_back_in_its_backend_from_a_moved_folder(source, tmp_path):
    record = record_of(Clip)(opened(source))
    assert_round_trips(record)
    save_record(record, tmp_path / "run/record.json")
    moved = Path(shutil.move(tmp_path / "run", tmp_path / "é moved")) / "record.json"
    back = load_record(type(record), moved).a
    assert type(back) is type(record.a) and np.array_equal(back, VALUES)
    jsonschema.validate(json.loads(moved.read_text()), record_schema(type(record)))


def test_both_forms_of_a_model(source, tmp_path):
    model = model_of(Clip)(a=source)
    assert json.loads(model.model_dump_json()) == {"a": VALUES.tolist()}
    context = {"relative_to": tmp_path}
    text = model.model_dump_json(round_trip=True, context=context)
    assert str(tmp_path) not in text
    assert np.array_equal(model.model_validate_json(text, context=context).a, VALUES)
    for each in (text, model.model_dump_json()):
        jsonschema.validate(json.loads(each), model.model_json_schema())


KEYS = [
    *np.s_[0, -1, 1:4, ::-2, 4:1:-1, 9:, ..., None, (), True, np.int64(2), [3, 0, 3], []],
    *np.s_[(1, 2, 3, 0), (..., -1), (None, 1, ..., None), ([1, 0], ..., [2, 2]), (0, ..., [1, 0])],
    *[VALUES[:, 0, 0, 0] > 99, VALUES[..., 0] > 99, np.array([[0, 1], [-1, 2]])],
    np.s_[:, [3, 1], 2, ::-1],
    np.s_[[1, 2], :, [4, 0]],
]


@in_files
def test_a_proxy_indexes_like_numpy(source):
    proxy = opened(source)
    for key in KEYS:
        assert np.array_equal(proxy[key], VALUES[key]), key
    for key in (5, -6, (0, 0, 0, 0, 0), [7], 1.5):
        with pytest.raises(IndexError):
            proxy[key]
    assert len(proxy) == 5 and np.array_equal(list(proxy), VALUES)


@in_files
def test_a_proxy_converts_pickles_and_holds_no_file(source, tmp_path):
    proxy = opened(source)
    for each in (proxy, pickle.loads(pickle.dumps(proxy)), copy.deepcopy(proxy)):
        assert np.array_equal(jnp.asarray(each), VALUES)
    with pytest.raises((TypeError, ValueError)):
        proxy[0] = 0
    handles = [each.resolve() for each in Path("/dev/fd").iterdir()]
    assert not [each for each in handles if each.is_relative_to(tmp_path)]


def test_proxies_on_a_cluster(tmp_path):
    from dask.distributed import Client

    proxies = [opened(SOURCES[name](tmp_path, VALUES)) for name in IN_FILES]
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with Client(n_workers=1, processes=True, **options):
        for proxy in proxies:
            assert da.from_array(proxy, chunks=(2, -1, -1, -1)).sum().compute() == VALUES.sum()


@in_files
@pytest.mark.parametrize("way", ["absolute", "dots", "link", "bare"])
def test_a_document_stays_under_its_root(source, tmp_path, way):
    record = record_of(NDArray)(opened(source))
    document, inner = dump_record(record)["a"], tmp_path / "inner"
    target = Path(document["file"])
    inner.mkdir()
    (inner / target.name).symlink_to(target)
    name = {"absolute": str(target), "link": target.name}.get(way, f"../run/{target.name}")
    bare = [name, document["path"]] if "path" in document else name
    data = {"a": bare if way == "bare" else document | {"file": name}}
    (inner / "r.json").write_text(json.dumps(data))
    with pytest.raises(ValidationError, match="pass a wider root"):
        load_record(type(record), inner / "r.json")
    assert load_record(type(record), inner / "r.json", root=tmp_path).a.shape == VALUES.shape


def test_files_cannot_lead_outside_the_root(tmp_path, monkeypatch):
    secret, member = arrays.write_hdf5(tmp_path / "secret.h5", VALUES)
    (tmp_path / "inner").mkdir()
    monkeypatch.chdir(tmp_path / "inner")
    with h5py.File("a.h5", "w") as file:
        file["link"] = h5py.ExternalLink(secret, member)
        file.create_dataset("raw", (4,), "u1", external=[(secret, 0, 4)])
    arrays.write_video(tmp_path / "clip.mkv", VALUES)
    Path("list.mp4").write_text("ffconcat version 1.0\nfile 'clip.mkv'\n")
    Path("clip.mkv").symlink_to(tmp_path / "clip.mkv")
    for data in (["a.h5", "link"], ["a.h5", "raw"], "list.mp4", "s3://bucket/a.zarr"):
        with pytest.raises(ValidationError, match="array_file"):
            read_record(record_of(NDArray), {"a": data})

    zarr.create_array("z.zarr", data=np.ones(4, "u1"), compressors=None, zarr_format=2)
    Path("z.zarr/0").unlink()
    Path("z.zarr/0").symlink_to(secret)
    with pytest.raises(ValueError, match="leads outside"):
        read_record(record_of(NDArray), {"a": "z.zarr"}).a[...]
    metadata = json.loads(Path("z.zarr/.zarray").read_text()) | {
        "filters": [{"id": "zlib"}, {"id": "pickle"}]
    }
    Path("z.zarr/.zarray").write_text(json.dumps(metadata))
    with pytest.raises(ValidationError, match=r"runs code|not a Zarr array"):
        read_record(record_of(NDArray), {"a": "z.zarr"})


@pytest.mark.parametrize("name", ["a.zarr", "a.h5", "a.mp4", "a"])
def test_a_missing_path_is_an_error_and_creates_nothing(tmp_path, name, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for given in (tmp_path / name, str(tmp_path / name), (tmp_path / name, "x")):
        with pytest.raises(ValidationError, match="No such file"):
            opened(given)
    assert not list(tmp_path.iterdir())


def test_ten_gigabytes_are_not_read(tmp_path):
    shape = (50_000, 50_000)
    zarr.create_array(tmp_path / "a.zarr", shape=shape, chunks=(100, 100), dtype="f4")
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("x", shape, "f4", chunks=(100, 100))
    lazy = da.zeros(shape, dtype="f4").map_blocks(pytest.fail, meta=np.zeros((0, 0), "f4"))
    for each in (tmp_path / "a.zarr", tmp_path / "a.h5", lazy):
        assert model_of(NDArray[Shape["n", "n"], np.float32])(a=each).a.shape == shape


def test_text_times_and_fields_of_hdf5(tmp_path):
    path = tmp_path / "a.h5"
    with h5py.File(path, "w") as file:
        file["text"], file["times"] = ["é", "bb"], np.array([b"2024-01-02T03:04"], "S32")
        file["table"], file["scalar"] = np.array([(1, 2.5)], [("i", "i4"), ("f", "f8")]), 3
        assert_round_trips(record_of(NDArray)(file["table"]))
    assert model_of(NDArray[Shape[2], str])(a=(path, "text")).a[:].tolist() == ["é", "bb"]
    times = model_of(NDArray[Shape[1], np.datetime64])(a=(path, "times")).a
    assert times[0] == np.datetime64("2024-01-02T03:04")
    assert (opened((path, "table", "f")) * 2).tolist() == [5.0]
    assert opened((path, "scalar"))[()] == 3
    with pytest.raises(ValidationError, match="one of its datasets"):
        opened(path)


@pytest.mark.parametrize(
    ("name", "codec", "gaps"),
    [
        ("a.mp4", "libx264", (10, 90, 33, 250)),
        ("a.mkv", "libx264", (10, 90, 33, 250)),
        ("a.avi", "mpeg4", (40,)),
        ("a.mpg", "mpeg2video", (40,)),
    ],
)
def test_every_frame_of_a_video_is_the_right_one(tmp_path, name, codec, gaps):
    values = arrays.frames(150)
    options = {"g": "20", "bf": "2", "qmax": "2"}
    video = opened(arrays.write_video(tmp_path / name, values, codec, "yuv420p", gaps, **options))
    assert video.shape == values.shape
    for index in [*np.random.default_rng(0).permutation(150), -1, slice(None, None, 37)]:
        assert np.abs(video[index].astype(int) - values[index]).max() < 8, index


def test_no_backend_is_imported_for_numpy(tmp_path):
    program = """
        import sys
        from substrax.arrays import NDArray, Shape
        NDArray[Shape[2], float]([1, 2])
        print({"av", "dask", "h5py", "jax", "zarr", "mypy"} & sys.modules.keys())
    """
    checkers.write(tmp_path, {"program.py": program})
    assert checkers.run("program", cwd=tmp_path).stdout == "set()\n"


def test_a_custom_interface_runs_the_lifecycle_in_order():
    class Wrapped(np.ndarray): ...

    steps = ["deserialize", "before_validation", "get_dtype", "validate_dtype", "raise_for_dtype"]
    steps += ["after_validate_dtype", "get_shape", "validate_shape", "raise_for_shape"]
    steps += ["after_validation"]
    seen = []

    def noting(step):
        return lambda *arguments: (seen.append(step), getattr(Interface, step)(*arguments))[1]

    members = {step: noting(step) for step in steps} | {"return_type": Wrapped}
    custom = type("WrappedInterface", (Interface,), members)
    array = np.zeros(2).view(Wrapped)
    assert opened(array) is array and seen == steps
    assert Interface.match(array) is custom and Interface.interfaces()[-1].name == "numpy"
    custom.enabled = classmethod(lambda _: False)
    assert Interface.match(array).name == "numpy"
