"""The editors, installed once outside the repository."""

import os
import shutil
import subprocess
from functools import cache
from pathlib import Path


def on_path(name):
    found = shutil.which(name)
    assert found, f"make editors needs {name} on PATH"
    return found


def _drop_telemetry(prefix):
    """Some built-in extensions send it in spite of --disable-telemetry."""
    for manifest in list(prefix.glob("share/code-server/lib/vscode/extensions/*/package.json")):
        if '"aiKey"' in manifest.read_text("utf-8"):
            shutil.rmtree(manifest.parent)


@cache
def folder():
    """Holds nvim, code-server and the node that it needs."""
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    prefix, names = home / "substrax/editors/programs", ["nvim", "code-server"]
    if not all((prefix / "bin" / each).exists() for each in names):
        create = [on_path("micromamba"), "create", "-q", "-y", "-p", prefix, "-c", "conda-forge"]
        subprocess.run([*create, *names], check=True)
    _drop_telemetry(prefix)
    return prefix / "bin"


def environment(home, *path):
    """A new user's, with no substrax on PATH but in the folders given."""
    home.mkdir(exist_ok=True)
    folders = [*map(str, path), str(folder()), os.defpath]
    return {"HOME": str(home), "LANG": "C.UTF-8", "PATH": os.pathsep.join(folders)}
