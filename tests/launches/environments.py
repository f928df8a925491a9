"""The environments that the projects run in, each with a jax and a flax of their time."""

import shutil
from pathlib import Path

from tests.real_code.home import home
from tests.support.environments import environment_on

_PINS = Path(__file__).with_name("pins")
_PYTHONS = {"old": "3.12", "middle": "3.13", "new": "3.13"}


def workplace():
    return home() / "launches"


def python_of(name):
    """The environment is made if it is missing, or if its pins have changed."""
    folder, pins = workplace() / "environments" / name, _PINS / f"{name}.txt"
    installed = folder / pins.name
    if not installed.exists() or installed.read_text() != pins.read_text():
        shutil.rmtree(folder, ignore_errors=True)
        # The pins are complete, and one is older than its dependant asks for: D4RL needs that gym.
        environment_on(_PYTHONS[name], folder, "--no-deps", "--requirements", pins)
        shutil.copy(pins, installed)
    return str(folder / "bin/python")
