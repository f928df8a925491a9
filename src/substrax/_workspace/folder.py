"""The folder in which a check runs: where its imports lead, and what its settings silence."""

import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Literal

from substrax._analysis.finding import Finding
from substrax._analysis.project import environments, modules
from substrax._analysis.project.files import Files
from substrax._analysis.project.modules import Module, Search
from substrax._analysis.project.settings import Choice, SettingsTree
from substrax._workspace import mypy_config
from substrax._workspace.selection import Selection

if TYPE_CHECKING:
    from substrax._analysis.project.ignores import Ignores

type Silencer = Literal["comments", "settings"]


class Folder:
    def __init__(
        self,
        path: str,
        files: Files,
        python: str | None = None,
        watch: Callable[[str], None] | None = None,
    ) -> None:
        """Raises SettingsError. `watch` is told of each file of settings before it is read."""
        self.warnings: list[str] = []
        self.path, self.files, self.settings = path, files, SettingsTree(watch)
        named = {"--python": python, 'the "python" setting': self.settings.of_folder(path).python}
        self.config = mypy_config.read(path, self.warnings, watch)
        self.selection = Selection(path, files, self.settings, self.config)
        # The project may not be installed.
        src = os.path.join(path, "src")
        has_src = os.path.isdir(src) and not os.path.exists(os.path.join(src, "__init__.py"))
        self.bases = [path, *self.config.mypy_path, *[src] * has_src]
        if not any(named.values()):
            named["python_executable"] = self._python_of_mypy()
        self.environment = environments.find(path, named)

    def _python_of_mypy(self) -> str | None:
        written = self.config.python_executable
        path = written and os.path.join(self.path, written)
        if path and not environments.is_environment(path):
            self.warnings.append(
                f'python_executable "{written}" in the mypy config is not the path of an '
                'interpreter, and is never run. Name the environment with the "python" setting'
            )
            return None
        return path

    def module(self, path: str) -> Module:
        bases = self.bases if self.config.explicit_package_bases else ()
        return modules.module_at(self.files, path, bases, namespaces=self.config.namespace_packages)

    def search_for(self, named: Sequence[Module]) -> Search:
        """Another folder of scripts is looked in last, since its names are often anybody's."""
        packages = (e.root for e in named if os.path.dirname(e.path) != e.root)
        project = dict.fromkeys([*self.bases, *packages])
        scripts = dict.fromkeys(each.root for each in named if each.root not in project)
        return Search(self.files, [*project], self.environment, [*scripts])

    def silencer(
        self, module: Module, finding: Finding, comments: "Ignores", asked: Choice | None = None
    ) -> Silencer | None:
        """What silences a finding, if anything does. `asked` is what the command line says."""
        code, lines = finding.code, finding.ignorable_lines or (finding.span.line,)
        configured = self.config.disabled(module.name)
        disabled = comments.disabled(configured)
        if (
            self.config.ignores_errors(module.name)
            or code in self.settings.of_file(module.path).ignored_in(module.path, asked)
            or code in disabled & configured
        ):
            return "settings"
        is_commented = comments.by_substrax(code, lines) or comments.by_type_ignore(code, lines)
        return "comments" if is_commented or code in disabled else None
