"""The folder, outside the project, in which other people's code is kept."""

import contextlib
import os
import tempfile
from pathlib import Path


def home():
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("SUBSTRAX_REAL_CODE") or cache / "substrax/real-code").resolve()


@contextlib.contextmanager
def staged(folder):
    """A path to fill, renamed when whole: an interrupted download never passes for `folder`."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as temporary:
        target = Path(temporary) / folder.name
        yield target
        target.rename(folder)
