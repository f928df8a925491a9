"""The folder in which a check runs: where its imports lead, and what its settings silence."""

import json
import os
import sys
from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING

from substrax._analysis.finding import Finding
from substrax._analysis.project import modules
from substrax._analysis.project.files import Files
from substrax._analysis.project.modules import Module, Search
from substrax._analysis.project.settings import SettingsError, SettingsTree
from substrax._workspace import mypy_config
from substrax._workspace.selection import Selection

if TYPE_CHECKING:
    from substrax._analysis.project.ignores import Ignores


class Folder:
    def __init__(self, path: str, files: Files, watch: Callable[[str], None] | None = None) -> None:
        """Raises SettingsError. `watch` is told of each file of settings before it is read."""
        self.warnings: list[str] = []
        self.path, self.files, self.settings = path, files, SettingsTree(watch)
        self.settings.of_folder(path)
        self.config = mypy_config.read(path, self.warnings, watch)
        self.selection = Selection(path, files, self.settings, self.config)
        # The project may not be installed.
        src = os.path.join(path, "src")
        has_src = os.path.isdir(src) and not os.path.exists(os.path.join(src, "__init__.py"))
        self.bases = [path, *self.config.mypy_path, *[src] * has_src]
        self.installed = modules.installed_folders(_python_path(self.config.python_executable))

    def module(self, path: str) -> Module:
        bases = self.bases if self.config.explicit_package_bases else ()
        return modules.module_at(self.files, path, bases, namespaces=self.config.namespace_packages)

    def search_for(self, named: Sequence[Module]) -> Search:
        """Another folder of scripts is looked in last, since its names are often anybody's."""
        packages = (e.root for e in named if os.path.dirname(e.path) != e.root)
        project = dict.fromkeys([*self.bases, *packages])
        scripts = dict.fromkeys(each.root for each in named if each.root not in project)
        return Search(self.files, [*project], self.installed, [*scripts])

    def silences(self, module: Module, finding: Finding, comments: "Ignores") -> bool:
        code, lines = finding.code, finding.ignorable_lines or (finding.span.line,)
        return (
            self.config.ignores_errors(module.name)
            or code in self.settings.of_file(module.path).ignored_in(module.path)
            or code in comments.disabled(self.config.disabled(module.name))
            or comments.by_substrax(code, lines)
            or comments.by_type_ignore(code, lines)
        )


@cache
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
