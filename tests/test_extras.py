"""Without an optional library, a module works or says what to install."""

import pytest

from tests.support import checkers

# `None` is how Python itself marks a module that cannot be imported.
START = """\
import sys
sys.modules.update(dict.fromkeys({missing!r}))
from dataclasses import make_dataclass
from pathlib import Path
from substrax.arrays import JaxArray, NDArray, Shape
from substrax.records import read_record
from substrax.testing import assert_resumes, assert_round_trips
from substrax.typing import Checkpointable
def read(annotation, data):
    return read_record(make_dataclass("R", [("a", annotation)], frozen=True), dict(a=data))
"""
ALL = ["jax", "flax", "orbax", "h5py", "zarr", "av", "dask"]
INLINE = "read(NDArray, dict(type={!r}, dtype='int8', value=[1]))"


def run(folder, line, missing=ALL):
    files = {"program.py": START.format(missing=missing) + line, "a.h5": "", "a.mp4": ""}
    checkers.write(folder, files)
    return checkers.run("program", cwd=folder)


def test_numpy_arrays_need_no_extra(tmp_path):
    line = "r = read(NDArray[Shape[2], 'float32'], [1, 2]); assert_round_trips(r); print(r.a)"
    assert run(tmp_path, line).stdout == "[1. 2.]\n"


@pytest.mark.parametrize(
    ("line", "packages", "extra"),
    [
        ("import substrax.nnx_typing", "jax flax", "jax"),
        ("assert_resumes(object, print)", "orbax-checkpoint", "jax"),
        ("read(JaxArray, [1])", "jax", "jax"),
        (INLINE.format("jax"), "jax", "jax"),
        (INLINE.format("dask"), '"dask[array]"', "dask"),
        (INLINE.format("zarr"), "zarr", "zarr"),
        ("NDArray(Path())", "zarr", "zarr"),
        ("read(NDArray, 'a.h5')", "h5py", "hdf5"),
        ("read(NDArray, 'a.mp4')", "av", "video"),
    ],
)
def test_the_error_names_the_library_and_the_extra(tmp_path, line, packages, extra):
    last = run(tmp_path, line).stderr.splitlines()[-1]
    assert last.startswith("ModuleNotFoundError") and "substrax[" not in last
    assert f"`pip install {packages}`" in last and f'"{extra}" extra' in last
