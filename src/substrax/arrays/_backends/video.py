"""The frames of video files, through PyAV."""

import os
from bisect import bisect_left
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from substrax.arrays import _documents, _paths
from substrax.arrays._backends import library
from substrax.arrays._dtypes import DtypeSpec
from substrax.arrays._interface import Interface
from substrax.arrays._proxy import Proxy, Selection

SUFFIXES = (".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".mpg", ".mpeg", ".ogv", ".gif")

# FFmpeg goes by content, and would follow a playlist to other files or to the network.
_OPTIONS = {"format_whitelist": "mov,matroska,avi,mpeg,ogg,gif", "protocol_whitelist": "file"}
# Up to this many frames ahead, decoding on is cheaper than seeking.
_NEAR = 32


@contextmanager
def _stream(file: Path) -> Generator[Any]:
    with library("av", "video").open(str(file), container_options=_OPTIONS) as container:
        if not container.streams.video:
            raise ValueError("it has no video stream")
        yield container.streams.video[0]


class VideoProxy(Proxy):
    """A video as a read-only uint8 array of (frames, height, width, RGB).

    Args:
        file: The video. Opening lists its frames, and decodes them only if they have no times.
    """

    def __init__(self, file: str | os.PathLike[str]) -> None:
        self.file, self.dtype = Path(file).resolve(), np.dtype(np.uint8)
        with _stream(self.file) as stream:
            packets = stream.container.demux(stream)
            times = [each.pts for each in packets if each.size and not each.is_discard]
            # AVI numbers its packets in the order of decoding, which is not that of showing.
            timed = None not in times and len({*times}) == len(times)
            timed &= stream.container.format.name != "avi" or not stream.codec_context.has_b_frames
            size = (stream.codec_context.height, stream.codec_context.width)
        self._times: list[int] | None = sorted(times) if timed else None
        self.shape = (len(times) if timed else self._count(), *size, 3)

    def _count(self) -> int:
        with _stream(self.file) as stream:
            return sum(1 for _ in stream.container.decode(stream))

    def _frames(self, wanted: Sequence[int]) -> Iterator[Any]:
        """`wanted` rises."""
        with _stream(self.file) as stream:
            frames, position = self._numbered(stream), 0
            for index in wanted:
                if self._times is not None and index - position > _NEAR:
                    frames = self._seek(stream, index, self._times)
                frame = next((frame for number, frame in frames if number == index), None)
                if frame is None:
                    raise OSError(f"Frame {index} of {self.file} cannot be decoded")
                position = index
                yield frame.to_ndarray(format="rgb24", height=self.shape[1], width=self.shape[2])

    def _numbered(self, stream: Any) -> Iterator[tuple[int, Any]]:
        for count, frame in enumerate(stream.container.decode(stream)):
            yield (count if self._times is None else bisect_left(self._times, frame.pts)), frame

    def _seek(self, stream: Any, index: int, times: list[int]) -> Iterator[tuple[int, Any]]:
        """A seek may land after the frame, so it is tried again from further back."""
        back = 0
        while True:
            stream.container.seek(times[max(index - back, 0)], stream=stream)
            frames = self._numbered(stream)
            first = next(frames, None)
            if back >= index or (first is not None and first[0] <= index):
                return chain([first] if first else [], frames)
            back = 2 * back + _NEAR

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
    errors = (library("av", "video").FFmpegError, OSError, ValueError)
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
