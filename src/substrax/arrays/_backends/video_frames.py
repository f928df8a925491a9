"""Finds the frames of a video by their numbers, and turns them as its tag says."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

type Opener = Callable[[], AbstractContextManager[Any]]
"""Gives the video stream, at its start."""
type Numbered = Iterator[tuple[int, Any]]

# Up to this many frames ahead, decoding on is cheaper than starting again.
_NEAR = 32
# These store one time for several frames. FFmpeg guesses the rest, and differently after a seek.
_GUESSED_TIMES = frozenset({"mpeg", "ogg"})
# Its packets include frames that are never shown.
_HIDDEN_FRAMES = frozenset({"vp8"})


class Finder:
    def __len__(self) -> int:
        raise NotImplementedError

    def _from(self, stream: Any, index: int) -> Numbered:
        """The frames from about this one on, of a stream that has not been read yet."""
        raise NotImplementedError

    def frames(self, opener: Opener, wanted: Sequence[int]) -> Iterator[Any]:
        """`wanted` rises. None stands for a frame that is not found."""
        with ExitStack() as files:
            frames: Numbered | None = None
            position = 0
            for index in wanted:
                if frames is None or self._is_far(position, index):
                    frames = self._before(opener, files, index)
                yield next((frame for number, frame in frames if number == index), None)
                position = index

    def _is_far(self, position: int, index: int) -> bool:
        return index - position > _NEAR

    def _before(self, opener: Opener, files: ExitStack, index: int) -> Numbered:
        """A seek may land after the frame, so it is tried again from further back."""
        start = index if self._is_far(0, index) else 0
        while True:
            files.close()
            frames = self._from(files.enter_context(opener()), start)
            first = next(frames, None)
            if not start or (first is not None and first[0] <= index):
                return chain([first] if first else [], frames)
            start = max(index - 2 * (index - start) - _NEAR, 0)


@dataclass
class _ByTime(Finder):
    times: list[int]

    def __len__(self) -> int:
        return len(self.times)

    def _from(self, stream: Any, index: int) -> Numbered:
        if index:
            stream.container.seek(self.times[index], stream=stream)
        return ((bisect_left(self.times, e.pts), e) for e in stream.container.decode(stream))


@dataclass
class _ByPacket(Finder):
    """Never seeks. It passes over packets without decoding them, as far as a key frame."""

    packets: list[int]
    """For each frame, the packet that it comes from."""
    starts: list[int]
    """The frames at which decoding can start."""

    def __len__(self) -> int:
        return len(self.packets)

    def _start_of(self, index: int) -> int:
        return self.starts[bisect_right(self.starts, index) - 1]

    def _is_far(self, position: int, index: int) -> bool:
        return self._start_of(index) - position > _NEAR

    def _from(self, stream: Any, index: int) -> Numbered:
        if not (start := self._start_of(index)):
            return enumerate(_decoded(stream, 0))
        numbers = {packet: number for number, packet in enumerate(self.packets)}
        frames = _decoded(stream, self.packets[start])
        return ((numbers[each.pts], each) for each in frames if each.pts in numbers)


def _decoded(stream: Any, first_packet: int) -> Iterator[Any]:
    """Each frame has the number of its packet as its time, which a decoder hands through."""
    for number, packet in enumerate(stream.container.demux(stream)):
        if number >= first_packet:
            packet.pts = packet.dts = number
            yield from packet.decode()


def _sure_times(stream: Any, first: Any) -> list[int] | None:
    """The time of each frame, if the packets tell it."""
    container, codec = stream.container.format.name, stream.codec_context
    # AVI numbers its packets in the order of decoding, which is not that of showing.
    is_reordered = container == "avi" and codec.has_b_frames
    if first is None or is_reordered or container in _GUESSED_TIMES or codec.name in _HIDDEN_FRAMES:
        return None
    times = [
        each.pts for each in stream.container.demux(stream) if each.size and not each.is_discard
    ]
    is_sure = None not in times and len({*times}) == len(times)
    # A clip that was cut from a longer one may start with packets that give no frame.
    return sorted(times) if is_sure and min(times, default=None) == first.pts else None


def first_frame(stream: Any) -> Any:
    return next(stream.container.decode(stream), None)


def finder_for(opener: Opener, first: Any) -> Finder:
    with opener() as stream:
        if (times := _sure_times(stream, first)) is not None:
            return _ByTime(times)
    with opener() as stream:
        frames = [(each.pts, each.key_frame) for each in _decoded(stream, 0)]
    packets = [packet for packet, _ in frames]
    are_apart = None not in packets and len({*packets}) == len(packets)
    return _ByPacket(
        packets, [0, *(n for n, (_, is_key) in enumerate(frames) if is_key and are_apart)]
    )


@dataclass(frozen=True)
class _Turn:
    transposes: bool = False
    row_step: int = 1
    column_step: int = 1

    def __call__(self, picture: Any) -> Any:
        turned = picture.swapaxes(0, 1) if self.transposes else picture
        return np.ascontiguousarray(turned[:: self.row_step, :: self.column_step])


def upright(frame: Any) -> Callable[[Any], Any]:
    """The quarter turns and the mirroring that are nearest to its display matrix."""
    matrix = None if frame is None else frame.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return _Turn()
    # The point (x, y) is shown at (a x + c y, b x + d y).
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    transposes = abs(b) > abs(a)
    rows, columns = (b, c) if transposes else (d, a)
    return _Turn(transposes, -1 if rows < 0 else 1, -1 if columns < 0 else 1)
