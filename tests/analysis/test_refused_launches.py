"""Launches that a library refuses, each beside one that it takes."""

import pytest

from substrax._analysis.domain.launches import Stopped
from tests.support.planned import followed

MESH = """
import jax, numpy as np
from jax.experimental import mesh_utils
mesh = jax.sharding.Mesh(mesh_utils.create_device_mesh((jax.device_count() // 8, 8)), ("a", "b"))
np.split(np.zeros((BATCH, 2)), len(mesh.local_devices))
"""


@pytest.mark.parametrize(
    ("devices", "batch", "problem"),
    [(8, 64, None), (4, 64, "needs 0 devices"), (12, 64, "has 12"), (8, 60, "8 equal parts")],
)
def test_a_mesh_and_a_batch_must_fit_the_devices(tmp_path, devices, batch, problem):
    _, findings = followed(tmp_path, MESH.replace("BATCH", str(batch)), devices)
    assert [problem in each.message for each in findings] == ([True] if problem else [])


def test_the_local_devices_of_one_process_among_several_are_not_counted(tmp_path):
    text = "import jax\njax.distributed.initialize()" + MESH.replace("BATCH", "60")
    assert not followed(tmp_path, text, 8)[1]


@pytest.mark.parametrize(
    "text",
    [
        "import argparse\np = argparse.ArgumentParser()\np.add_argument('name')\np.parse_args()",
        "from absl import app, flags\nflags.DEFINE_string('a', None, '', required=True)\n"
        "app.run(print)",
    ],
)
def test_a_refused_command_line_ends_the_launch(tmp_path, text):
    recording, findings = followed(tmp_path, f"{text}\nimport numpy\nnumpy.ones(2) + numpy.ones(3)")
    assert [each.code for each in findings] == ["config-value"]
    assert list(recording.of(Stopped))


REGISTRY = """
NAMES = ["CartPole-v1", "Pendulum-v1"]


def make(name):
    if name not in NAMES:
        raise ValueError("It is not registered")
    return name
"""


@pytest.mark.parametrize(
    ("call", "is_refused"),
    [
        ("gymnax.make('Cartpole-v1')", True),
        ("gymnax.make('CartPole-v1')", False),
        ("gymnax.make(input())", False),
        ("try:\n    gymnax.make('Other')\nexcept ValueError:\n    pass", False),
    ],
)
def test_a_guard_of_a_followed_library_is_reported_at_the_call(tmp_path, call, is_refused):
    (tmp_path / "gymnax.py").write_text(REGISTRY, "utf-8")
    _, findings = followed(tmp_path, f"import gymnax\n{call}")
    assert ['"make" refuses its argument' in each.message for each in findings] == (
        [True] if is_refused else []
    )


@pytest.mark.parametrize(
    ("library", "length", "count"), [("jax.numpy", 10, 1), ("jax.numpy", 12, 0), ("numpy", 10, 0)]
)
def test_only_an_array_of_jax_gives_itself_sorted(tmp_path, library, length, count):
    text = f"import {library} as xp\nx = xp.ones({length}).sort()\nxp.array(x).reshape(4, -1)"
    assert len(followed(tmp_path, text)[1]) == count
