import subprocess
import sys

import numpy as np

from tests.support.checkers import ROOT


def train(folder, *stop_after):
    command = [sys.executable, ROOT / "docs/examples/train.py", folder, *stop_after]
    summary = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    with np.load(folder / "weights.npz") as weights:
        return summary, [each.tobytes() for each in weights.values()]


def test_a_stopped_run_resumes_to_the_same_bits(tmp_path):
    straight = train(tmp_path / "straight")
    stopped = train(tmp_path / "resumed", "13")
    assert stopped[0].startswith("step 13,")
    assert stopped[1] != straight[1]
    summary, weights = train(tmp_path / "resumed")
    assert summary == "resuming from step 10\n" + straight[0]
    assert weights == straight[1]
