import subprocess
import sys

import pytest

from tests.support import checkers

# mypy gives a worker three seconds to start, which a busy machine exceeds. The limit is compiled
# in, so the clock that measures it is slowed.
PATIENT_MYPY = """
import time
from mypy.__main__ import console_entry
now, start = time.time, time.time()
time.time = lambda: start + (now() - start) / 50
console_entry()
"""


def in_parallel(folder):
    command = [sys.executable, "-c", PATIENT_MYPY, ".", "-n", "2", "--cache-dir", ".parallel"]
    result = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", check=False)
    return checkers.errors_in(result)


class Modes:
    """One project, checked warm, in parallel and by the daemon after each edit."""

    def __init__(self, folder):
        self.folder = folder

    def edit(self, name, old, new, marks=()):
        """Change one file. `marks` are (file, line, code) to be found, without editing those."""
        text = (self.folder / name).read_text()
        assert old in text
        checkers.write(self.folder, {name: text.replace(old, new)})
        return self.check(marks)

    def check(self, marks=()):
        found = {
            "warm": checkers.mypy(self.folder, "."),
            "parallel": in_parallel(self.folder),
            "daemon": checkers.errors_in(
                checkers.run("mypy.dmypy", "run", "--", ".", cwd=self.folder)
            ),
        }
        assert checkers.places(found["warm"]) == sorted(marks)
        assert found["parallel"] == found["warm"]
        assert found["daemon"] == found["warm"]
        return found["warm"]


@pytest.fixture
def modes(tmp_path):
    checkers.write(tmp_path, {"mypy.ini": checkers.PLUGIN_CONFIG})
    yield Modes(tmp_path)
    checkers.run("mypy.dmypy", "kill", cwd=tmp_path)
