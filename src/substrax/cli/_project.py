"""The project that the command was asked about: its settings, its files and their names."""

import json
import os
import sys
from collections.abc import Sequence

from substrax._analysis.project import modules
from substrax._analysis.project.files import Files
from substrax._analysis.project.modules import Module, Search
from substrax._analysis.project.settings import SettingsError, SettingsTree
from substrax.cli import _mypy_config
from substrax.cli._selection import Selection, shown

CACHE = ".substrax_cache"


class PathsError(Exception):
    """Each argument tells of one path."""


class Project:
    def __init__(self, paths: Sequence[str]) -> None:
        """Raises PathsError or SettingsError."""
        self.warnings: list[str] = []
        self.files, self.settings = Files(), SettingsTree()
        self.settings.of_folder(os.getcwd())
        self.config = _mypy_config.read(self.warnings)
        self.selection = Selection(self.files, self.settings, self.config)
        # The project may not be installed.
        has_src = os.path.isdir("src") and not os.path.exists("src/__init__.py")
        self._bases = [os.getcwd(), *self.config.mypy_path, *[os.path.abspath("src")] * has_src]
        self._installed = modules.installed_folders(_python_path(self.config.python_executable))
        self.named = [self._module(path) for path in self._files(paths or self._default_paths())]
        self.search = self._search()

    def _default_paths(self) -> Sequence[str]:
        finder = Search(self.files, self._bases, self._installed).finder(os.getcwd())
        found = {name: finder.locate(name) for name in self.config.modules}
        places = [
            name if each is None else each.inside[0].folder if each.inside else each.path
            for name, each in found.items()
        ]
        return [*self.config.files, *places] or ["."]

    def _files(self, paths: Sequence[str]) -> list[str]:
        if missing := [path for path in paths if not os.path.exists(path)]:
            raise PathsError(*(f"{path}: no such file or folder" for path in missing))
        found = {
            path: list(self.selection.files_in(path)) if os.path.isdir(path) else [path]
            for path in map(os.path.abspath, paths)
        }
        if empty := [shown(path) for path, files in found.items() if not files]:
            reason = "no .py, .pyi or .ipynb file is in this folder, or all are excluded"
            self.warnings += [f"{path}: {reason}" for path in empty]
            if len(empty) == len(found):
                raise PathsError(*self.warnings)
        return list(dict.fromkeys(file for files in found.values() for file in files))

    def _module(self, path: str) -> Module:
        bases = self._bases if self.config.explicit_package_bases else ()
        return modules.module_at(self.files, path, bases, namespaces=self.config.namespace_packages)

    def _search(self) -> Search:
        """Another folder of scripts is looked in last, since its names are often anybody's."""
        packages = (e.root for e in self.named if os.path.dirname(e.path) != e.root)
        project = dict.fromkeys([*self._bases, *packages])
        scripts = dict.fromkeys(each.root for each in self.named if each.root not in project)
        return Search(self.files, [*project], self._installed, [*scripts])


def _python_path(python: str | None) -> list[str]:
    if python is None:
        return sys.path
    import subprocess

    program = (
        "import sys; del sys.path[0]; import json, os; standard = os.path.dirname(os.__file__); "
        "print(json.dumps([each for each in sys.path if each != standard]))"
    )
    try:
        return list(json.loads(subprocess.check_output([python, "-c", program])))
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        raise SettingsError(
            f'python_executable "{python}" in the mypy config cannot be run ({error}). '
            "Mend the path, or remove the setting"
        ) from error
