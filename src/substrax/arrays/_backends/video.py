"""The frames of video files, through PyAV."""

import os
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from substrax._extras import library
from substrax.arrays import _documents, _paths
from substrax.arrays._backends.video_frames import finder_for, first_frame, upright
from substrax.arrays._dtypes import DtypeSpec
from substrax.arrays._interface import Interface
from substrax.arrays._proxy import Proxy, Selection

SUFFIXES = (".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".mpg", ".mpeg", ".ogv", ".gif")

# FFmpeg goes by content, and would follow a playlist to other files or to the network.
_OPTIONS = {"format_whitelist": "mov,matroska,avi,mpeg,ogg,gif", "protocol_whitelist": "file"}


@contextmanager
def _stream(file: Path) -> Generator[Any]:
    with library("av", "A video").open(str(file), container_options=_OPTIONS) as container:
        if not container.streams.video:
            raise ValueError("it has no video stream")
        yield container.streams.video[0]


class VideoProxy(Proxy):
    """A video as a read-only uint8 array of (frames, height, width, RGB), as a player shows it.

    Args:
        file: The video. Opening lists its frames, and decodes them if their times are unsure.
    """

    def __init__(self, file: str | os.PathLike[str]) -> None:
        self.file, self.dtype = Path(file).resolve(), np.dtype(np.uint8)
        with _stream(self.file) as stream:
            first = first_frame(stream)
            self._size = stream.codec_context.height, stream.codec_context.width
        self._upright = upright(first)
        self._finder = finder_for(lambda: _stream(self.file), first)
        self.shape = (len(self._finder), *self._upright(np.empty((*self._size, 3), np.uint8)).shape)

    def _frames(self, wanted: Sequence[int]) -> Iterator[Any]:
        """`wanted` rises."""
        height, width = self._size
        found = self._finder.frames(lambda: _stream(self.file), wanted)
        for index, frame in zip(wanted, found, strict=True):
            if frame is None:
                raise OSError(f"Frame {index} of {self.file} cannot be decoded")
            yield self._upright(frame.to_ndarray(format="rgb24", height=height, width=width))

    def _read(self, selection: Selection) -> Any:
        wanted: list[int] = np.arange(len(self))[selection[0]].tolist()
        inner = selection[1:]
        frame_shape = np.broadcast_to(0, self.shape[1:])[inner].shape
        values = np.empty((len(wanted), *frame_shape), self.dtype)
        for position, frame in enumerate(self._frames(wanted)):
            values[position] = frame[inner]
        return values

    def __iter__(self) -> Iterator[Any]:
        return self._frames(range(len(self)))

    def __repr__(self) -> str:
        return f"VideoProxy({str(self.file)!r})"


def opened(file: Path, member: Sequence[str], _root: Path | None, _: DtypeSpec) -> VideoProxy:
    errors = (library("av", "A video").FFmpegError, OSError, ValueError)
    if member:
        raise _paths.bad_file(f"{file} is a video, which has no members. Give only its path")
    try:
        return VideoProxy(file)
    except errors as error:
        raise _paths.bad_file(f"Cannot read {file} as a video: {error}") from None


class VideoInterface(Interface):
    return_type = VideoProxy

    def deserialize(self, array: Any) -> Any:
        if array.__class__ is not dict:
            return array
        root = _paths.current_root()
        return opened(_paths.located(array.get("file"), root), (), root, self._dtype)

    def to_json(self, array: Any) -> dict[str, Any]:
        return _documents.head(self.name) | {"file": _paths.written(array.file)}
