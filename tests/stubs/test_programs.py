"""The programs that the stubs must accept are correct: they run."""

import runpy

import pytest

from tests.support.checkers import CASES


@pytest.mark.filterwarnings("ignore:Some donated buffers")
@pytest.mark.parametrize("name", ["mlp", "cnn", "transformer", "functional", "sharded", "idioms"])
def test_runs(name, capsys):
    runpy.run_path(str(CASES / f"training/{name}.py"), run_name="__main__")
    assert capsys.readouterr().out
