"""A video's frames are those that a player shows, in whatever order they are asked for."""

import pickle

import av
import numpy as np
import pytest

from substrax.arrays import NDArray, Shape, VideoProxy
from tests.support.arrays import frames


def write(path, values, codec, options=None, pixels="yuv420p", turn=None, skip=0):
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate=25, options=options)
        coder = stream.codec_context
        coder.height, coder.width, coder.pix_fmt = *values.shape[1:3], pixels
        if turn:
            stream.set_display_rotation(*turn)
        pictures = [av.VideoFrame.from_ndarray(each, format="rgb24") for each in values]
        container.mux(
            [packet for each in (*pictures, None) for packet in stream.encode(each)][skip:]
        )
    return path


def pictures(noisy_rows):
    """The noise decides how many frames share one of the container's packs."""
    values = frames(90).repeat(3, 1).repeat(2, 2)
    values[:, :noisy_rows] = np.random.default_rng(0).integers(0, 256, (90, noisy_rows, 64, 3))
    return values


def assert_agrees_with_playing(path):
    with av.open(str(path)) as container:
        played = np.array([each.to_ndarray(format="rgb24") for each in container.decode(video=0)])
    video = pickle.loads(pickle.dumps(VideoProxy(path)))
    assert video.shape == played.shape
    for key in [*range(0, len(played), 2), -1, [1, 50, 51, -2], slice(None, None, 40), ...]:
        assert np.array_equal(video[key], played[key]), key


@pytest.mark.parametrize("noisy_rows", [0, 12])
@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        ("a.mpg", "mpeg1video", {}),
        ("a.mpg", "mpeg2video", {}),
        ("a.mpg", "mpeg2video", {"bf": "2"}),
        ("a.mpg", "libx264", {"g": "20"}),
        ("a.avi", "mpeg4", {"bf": "2"}),
        ("a.mp4", "libx264", {"g": "20", "x264-params": "open-gop=1"}),
        ("a.ogv", "libvpx", {"g": "20"}),
    ],
)
def test_a_frame_is_the_one_that_playing_gives(tmp_path, name, codec, options, noisy_rows):
    assert_agrees_with_playing(write(tmp_path / name, pictures(noisy_rows), codec, options))


@pytest.mark.parametrize("name", ["a.mkv", "a.mp4"])
def test_a_clip_that_starts_between_key_frames(tmp_path, name):
    options = {"g": "20", "sc_threshold": "0"}
    assert_agrees_with_playing(write(tmp_path / name, pictures(0), "libx264", options, skip=5))


@pytest.mark.parametrize("name", ["a.mp4", "a.mov", "a.mkv"])
@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("quarters", range(4))
def test_the_rotation_tag_is_applied(tmp_path, name, quarters, mirrored):
    values = pictures(48)[:3]
    path = write(
        tmp_path / name, values, "libx264rgb", {"qp": "0"}, "rgb24", turn=(90 * quarters, mirrored)
    )
    shown = np.rot90(values, quarters, (1, 2))[:, :, :: -1 if mirrored else 1]
    video = NDArray[Shape[shown.shape]](path)
    assert np.array_equal(video, shown) and np.array_equal(list(video), shown)
    assert np.array_equal(video[1, 40:, [3, 47]], shown[1, 40:, [3, 47]])
