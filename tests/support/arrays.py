"""Arrays and files of every backend, and small models and records to hold them."""

import dataclasses
from fractions import Fraction

import av
import dask.array as da
import h5py
import jax.numpy as jnp
import numpy as np
import pydantic
import zarr

from substrax.arrays import NDArray


def model_of(annotation, **others):
    fields = {name: (each, ...) for name, each in {"a": annotation, **others}.items()}
    return pydantic.create_model("Model", **fields)


def record_of(annotation, **others):
    fields = [("a", annotation), *others.items()]
    return dataclasses.make_dataclass("Record", fields, frozen=True, slots=True)


def frames(count):
    """Each is flat and has a colour of its own, which survives any codec."""
    colours = [(index % 16 * 16, index // 16 * 16, 200) for index in range(count)]
    return np.broadcast_to(np.array(colours, np.uint8)[:, None, None], (count, 16, 32, 3)).copy()


def write_video(path, values, codec="ffv1", pixels="bgr0", gaps=(40,), **options):
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate=25, options=options)
        coder = stream.codec_context
        coder.height, coder.width, coder.pix_fmt = *values.shape[1:3], pixels
        unit, time = (Fraction(1, 1000), 0) if len(gaps) > 1 else (Fraction(1, 25), 0)
        coder.time_base = unit
        for index, each in enumerate(values):
            frame = av.VideoFrame.from_ndarray(each, format="rgb24")
            frame.pts, frame.time_base = time, unit
            time += gaps[index % len(gaps)] if len(gaps) > 1 else 1
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def write_hdf5(path, values):
    with h5py.File(path, "w") as file:
        file["group/x"] = values
    return path, "/group/x"


def write_zarr(path, values, version):
    zarr.create_array(
        path, name="x", data=values, chunks=(2, *values.shape[1:]), zarr_format=version
    )
    return path, "x"


SOURCES = {
    "numpy": lambda _, values: values,
    "jax": lambda _, values: jnp.asarray(values),
    "dask": lambda _, values: da.from_array(values, chunks=2),
    "zarr_memory": lambda _, values: zarr.create_array({}, data=values),
    "zarr_2": lambda folder, values: write_zarr(folder / "two.zarr", values, 2),
    "zarr_3": lambda folder, values: write_zarr(folder / "three.zarr", values, 3),
    "hdf5": lambda folder, values: write_hdf5(folder / "data.h5", values),
    "video": lambda folder, values: write_video(folder / "clip.mkv", values),
}
IN_FILES = ["zarr_2", "zarr_3", "hdf5", "video"]


def opened(source):
    return model_of(NDArray)(a=source).a
