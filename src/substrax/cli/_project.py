"""The project that the command was asked about: its folder and the files that were named."""

import os
from collections.abc import Sequence

from substrax._analysis.project.files import Files
from substrax._analysis.project.modules import Search
from substrax._analysis.project.settings import Choice
from substrax._workspace.folder import Folder
from substrax._workspace.selection import shown

CACHE = ".substrax_cache"


class PathsError(Exception):
    """Each argument tells of one path."""


class Project(Folder):
    def __init__(
        self, paths: Sequence[str], python: str | None = None, asked: Choice | None = None
    ) -> None:
        """Raises PathsError or SettingsError."""
        super().__init__(os.getcwd(), Files(), python)
        self.asked = asked
        """The codes that the command line selects and ignores."""
        self.unreadable: list[str] = []
        """The folders that could not be looked into."""
        self.named = [self.module(path) for path in self._files(paths or self._default_paths())]
        self.search = self.search_for(self.named)

    def _default_paths(self) -> Sequence[str]:
        finder = Search(self.files, self.bases, self.environment).finder(os.getcwd())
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
            path: sorted(self.selection.files_in(path, self.unreadable))
            if os.path.isdir(path)
            else [path]
            for path in map(os.path.abspath, paths)
        }
        if empty := [
            shown(path) for path, files in found.items() if not files and not self.unreadable
        ]:
            reason = "no .py, .pyi or .ipynb file is in this folder, or all are excluded"
            self.warnings += [f"{path}: {reason}" for path in empty]
            if len(empty) == len(found):
                raise PathsError(*self.warnings)
        return list(dict.fromkeys(file for files in found.values() for file in files))
