"""An array in a file gives its own data: never another file's, and never zeros for what is gone."""

import io
import json
import os
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
import zarr
from pydantic import ValidationError, validate_call

from substrax.arrays import H5Proxy, NDArray, Shape
from substrax.records import dump_record, load_record, read_record, save_record
from substrax.testing import assert_round_trips
from tests.support.arrays import IN_FILES, SOURCES, frames, model_of, opened, record_of, write_hdf5

VALUES = frames(4)
Model, Record = model_of(NDArray), record_of(NDArray)


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch):
    """The test starts in `here`, beside `there`."""
    for name in ("here", "there"):
        (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path / "here")


def spelt(source):
    return [str(each) for each in source] if isinstance(source, tuple) else str(source)


@validate_call
def taking(a: NDArray):
    return a


READERS = {
    "python": lambda data: Model.model_validate({"a": data}).a,
    "json": lambda data: Model.model_validate_json(json.dumps({"a": data})).a,
    "call": taking,
    "annotation": NDArray,
    "record": lambda data: read_record(Record, {"a": data}).a,
}


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize("kind", IN_FILES)
def test_what_json_can_spell_is_confined(tmp_path, kind, reader):
    read, source = READERS[reader], SOURCES[kind](tmp_path / "there", VALUES)
    document = dump_record(Record(opened(source)))["a"]
    for folder, cause in [(tmp_path / "here", "leads outside"), ("/", "name any file")]:
        os.chdir(folder)
        for data in (spelt(source), document):
            with pytest.raises(ValueError, match=cause):
                read(data)
        assert np.array_equal(opened(source), VALUES)
    assert np.array_equal(read_record(Record, {"a": document}, root="/").a, VALUES)
    os.chdir(tmp_path)
    assert np.array_equal(read(spelt(source)), VALUES)


def write_virtual(file, name, source):
    layout = h5py.VirtualLayout(VALUES.shape, "u1")
    layout[...] = h5py.VirtualSource(source, "/group/x", VALUES.shape)
    file.create_virtual_dataset(name, layout)


def write_pointers(path, target, raw):
    with h5py.File(path, "w") as file:
        file["link"] = h5py.ExternalLink(target, "/group/x")
        file["top"] = h5py.ExternalLink(target, "/")
        file["deep/soft"] = h5py.SoftLink("/top/group/x")
        file["near"] = h5py.SoftLink("./deep/soft")
        file["again"] = h5py.ExternalLink(Path(path).name, "link")
        file.create_dataset("raw", VALUES.shape, "u1", external=[(raw, 0, VALUES.size)])
        write_virtual(file, "virtual", target)


LINKS = ["link", "top/group/x", "deep/soft", "near", "again"]


@pytest.mark.parametrize("member", [*LINKS, "raw", "virtual"])
def test_another_file_is_refused_before_it_is_opened(member):
    Path("../there/text").write_text("To open this as HDF5 would give another error")
    write_pointers("a.h5", "../there/text", "../there/text")
    for read in READERS.values():
        with pytest.raises(ValueError, match=r"leads outside|in other files"):
            read(["a.h5", member])


@pytest.mark.parametrize("member", LINKS)
def test_a_link_is_followed_while_it_stays_under_the_root(member):
    write_hdf5("b.h5", VALUES)
    write_pointers("a.h5", "b.h5", "none")
    proxy = opened(["a.h5", member])
    assert np.array_equal(proxy, VALUES)
    Path("b.h5").symlink_to(Path("b.h5").rename("../there/b.h5"))
    with pytest.raises(ValueError, match="leads outside"):
        proxy[0]


def test_links_to_a_pipe_or_in_a_circle_end():
    os.mkfifo("pipe")
    with h5py.File("a.h5", "w") as file:
        file["pipe"], file["circle"] = h5py.ExternalLink("pipe", "x"), h5py.SoftLink("circle")
    for member, cause in [("pipe", "not a regular file"), ("circle", "leads to nothing")]:
        with pytest.raises(ValidationError, match=cause):
            opened(["a.h5", member])


@pytest.mark.parametrize("holder", ["a.h5", "../a.h5", "../there/a.h5"])
@pytest.mark.parametrize("member", ["link", "raw", "virtual"])
def test_the_names_inside_a_file_do_not_follow_a_chdir(holder, member):
    write_hdf5("b.h5", VALUES)
    VALUES.tofile("raw")
    write_pointers(holder, "b.h5", "raw")
    proxy = opened((holder, member))
    Path("../other").mkdir()
    os.chdir("../other")
    write_hdf5("b.h5", ~VALUES)
    (~VALUES).tofile("raw")
    assert np.array_equal(proxy, VALUES)
    for name in ("b.h5", "raw"):
        Path("../here", name).unlink()
    with pytest.raises(OSError):
        proxy[0]


OPENED = {
    **{kind: (kind, opened) for kind in IN_FILES},
    "dataset": ("hdf5", lambda source: h5py.File(source[0])[source[1]]),
    "zarr.Array": ("zarr_3", lambda source: opened(zarr.open(source[0], path=source[1]))),
}


@pytest.mark.parametrize("name", OPENED)
def test_what_was_opened_before_a_chdir_is_what_is_saved(tmp_path, name):
    kind, open_it = OPENED[name]
    record = Record(open_it(SOURCES[kind](Path(), VALUES)))
    os.chdir("../there")
    SOURCES[kind](Path(), ~VALUES)
    save_record(record, tmp_path / "r.json")
    assert np.array_equal(load_record(Record, tmp_path / "r.json").a, VALUES)


def test_an_array_that_no_path_leads_to_is_not_saved():
    replaced = h5py.File(write_hdf5("a.h5", VALUES)[0])["group/x"]
    Path(write_hdf5("b.h5", ~VALUES)[0]).replace("a.h5")
    named = h5py.File("c.h5", "w")
    named["x"] = VALUES
    in_memory = [h5py.File(io.BytesIO(), "w"), h5py.File("a.h5", "w", "core", backing_store=False)]
    lost = [replaced, named.create_dataset(None, data=~VALUES), zarr.create_array("z", data=VALUES)]
    lost += [each.create_dataset("group/x", data=VALUES) for each in in_memory]
    zarr.create_array("z", data=VALUES[:1], overwrite=True)
    for each in lost:
        with pytest.raises(ValidationError, match="array_file"):
            dump_record(Record(each))


@pytest.mark.parametrize("kind", IN_FILES)
def test_what_is_deleted_is_an_error(tmp_path, kind):
    model = Model(a=SOURCES[kind](tmp_path / "there", VALUES))
    shutil.rmtree(tmp_path / "there")
    for use in (lambda: model.a[0], lambda: np.asarray(model.a), model.model_dump_json):
        with pytest.raises((OSError, ValueError), match="there"):
            use()
    with pytest.raises(ValidationError, match="array_file"):
        dump_record(Record(model.a))


@pytest.mark.parametrize("options", [{"zarr_format": 2}, {}, {"shards": (4,)}])
def test_an_unwritten_chunk_is_the_fill_value_while_its_array_is_there(options):
    layout = {"shape": (8,), "chunks": (2,), "dtype": "u1", "fill_value": 7}
    zarr.create_array("z", name="x", **layout, **options)[0] = 1
    proxy = opened((Path("z"), "x"))
    assert proxy[:].tolist() == [1, *[7] * 7]
    shutil.rmtree("z/x")
    for key in (0, 7, ...):
        with pytest.raises(FileNotFoundError, match="is gone"):
            proxy[key]


def test_a_dataset_keeps_the_shape_that_was_checked():
    with h5py.File("a.h5", "w") as file:
        file.create_dataset("x", data=[1, 2], maxshape=(None,))
    proxy = opened("a.h5")
    with h5py.File("a.h5", "a") as file:
        file["x"].resize((5,))
    assert proxy[...].tolist() == [1, 2]
    with h5py.File("a.h5", "a") as file:
        file["x"].resize((1,))
    with pytest.raises(OSError, match="has changed"):
        proxy[...]


@pytest.mark.parametrize("encoding", ["ascii", "utf-8"])
def test_text_is_decoded_only_where_it_is_declared(encoding):
    items, text = [b"\xff\xd8", "é".encode()], h5py.string_dtype(encoding)
    with h5py.File("a.h5", "w") as file:
        file.create_dataset("x", data=items, dtype=text)
        file.create_dataset("one", data=items[1], dtype=text)
        file["table"] = np.array([(each,) for each in items], [("f", text)])
        assert_round_trips(Record(file["x"]))
    for annotation in (NDArray, NDArray[Shape["..."], bytes], NDArray[Shape["..."], object]):
        assert annotation(("a.h5", "x"))[:].tolist() == items
        assert annotation(("a.h5", "table", "f"))[:].tolist() == items
        assert annotation(("a.h5", "one"))[()] == items[1]
    proxy = H5Proxy("a.h5", "x")
    decoded = NDArray[Shape[2], str](proxy)
    assert (decoded[1], proxy[1]) == ("é", items[1])
    with pytest.raises(ValidationError, match="read back as bytes"):
        dump_record(Record(decoded))
    with pytest.raises(ValueError, match="Expected dtype"):
        NDArray[Shape[2], bytes](decoded)
