import pytest

from tests.support import checkers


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
            "parallel": checkers.mypy(self.folder, ".", "-n", "2", "--cache-dir", ".parallel"),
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
