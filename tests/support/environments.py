"""A throwaway environment that sees this one's packages, so that stubs can be built in it."""

import os
import site
import subprocess
import sys
import venv
from pathlib import Path

from tests.support.checkers import ROOT


def overlay(folder, *, with_substrax=True):
    """The new environment's Python and its site-packages."""
    venv.create(folder, symlinks=True)
    packages = folder / f"lib/python{sys.version_info[0]}.{sys.version_info[1]}/site-packages"
    # Sorts after the stubs' own .pth file, as the packages would come after it anyway.
    paths = [*[ROOT / "src"] * with_substrax, *map(Path, site.getsitepackages())]
    (packages / "zz-outer.pth").write_text("".join(f"{path}\n" for path in paths))
    return str(folder / "bin/python"), packages


def install(python, *arguments):
    command = [sys.executable, "-m", "uv", "pip", "install", "--quiet", "--python", python]
    subprocess.run([*command, *map(str, arguments)], check=True)


def environment_on(version, folder, *requirements):
    """The Python of a new environment. That version must be on PATH, or be one of pyenv's."""
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    base = next(pyenv.glob(f"versions/{version}.*/bin/python"), version)
    command = [sys.executable, "-m", "uv", "venv", "--quiet", "--no-python-downloads"]
    subprocess.run([*command, "--python", base, folder], check=True)
    install(folder / "bin/python", *requirements)
    return str(folder / "bin/python")
