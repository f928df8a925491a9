"""Which files a folder stands for, and which of the imported ones are reported on."""

import os
from collections.abc import Callable, Iterator
from functools import cache

from substrax._analysis.project.files import NOTEBOOK, SUFFIXES, Files
from substrax._analysis.project.settings import SettingsTree
from substrax._workspace.mypy_config import MypyConfig

_NEVER = ("__pycache__", "site-packages", "node_modules")


class Selection:
    def __init__(self, top: str, files: Files, settings: SettingsTree, config: MypyConfig) -> None:
        self._top, self._files, self._settings, self._config = top, files, settings, config

    def files_in(self, folder: str, above: tuple[str, ...] = ()) -> Iterator[str]:
        real = os.path.realpath(folder)
        entries = self._files.entries(folder) or frozenset()
        if real in above or (above and "pyvenv.cfg" in entries):
            return
        for name in sorted(entries):
            path = os.path.join(folder, name)
            is_folder = os.path.isdir(path)
            # A stub stands for the module beside it.
            is_python = name.endswith((*SUFFIXES, NOTEBOOK)) and f"{name}i" not in entries
            if not (is_folder or is_python) or self._is_skipped(path, is_folder=is_folder):
                continue
            if is_folder:
                yield from self.files_in(path, (*above, real))
            elif self._settings.of_file(path).includes(path) and os.path.isfile(path):
                yield path

    def admits(self, path: str) -> bool:
        """For a file that was not named, but is imported."""
        settings = self._settings.of_file(path)
        parts = _posix(path, self._top).split("/") if self._config.exclude else []
        folders = ("/".join(parts[:end]) + "/" for end in range(1, len(parts)))
        by_mypy = any(map(self._excluded_by_mypy, [*folders, "/".join(parts)]))
        return settings.includes(path) and not settings.exclude.cover(path) and not by_mypy

    def _is_skipped(self, path: str, *, is_folder: bool) -> bool:
        name, end = os.path.basename(path), "/" * is_folder
        return (
            name in _NEVER
            or name.startswith(".")
            or self._settings.of_file(path).exclude.match(path)
            or (
                bool(self._config.exclude) and self._excluded_by_mypy(_posix(path, self._top) + end)
            )
            or (self._config.exclude_gitignore and _is_ignored_by_git(path, end))
        )

    def _excluded_by_mypy(self, path: str) -> bool:
        return any(each.search(path) for each in self._config.exclude)


def shown(path: str) -> str:
    """A path as the user sees it."""
    return os.path.relpath(path)


def _posix(path: str, start: str) -> str:
    return os.path.relpath(path, start).replace(os.sep, "/")


def _is_ignored_by_git(path: str, end: str) -> bool:
    rules = _git_rules(os.path.dirname(path))
    return any(ignores(_posix(path, folder) + end) for folder, ignores in rules)


@cache
def _git_rules(folder: str) -> tuple[tuple[str, Callable[[str], bool]], ...]:
    from pathspec import GitIgnoreSpec

    parent = os.path.dirname(folder)
    is_top = parent == folder or os.path.exists(os.path.join(folder, ".git"))
    rules = [] if is_top else list(_git_rules(parent))
    for name in (".git/info/exclude", ".gitignore"):
        try:
            with open(os.path.join(folder, name), encoding="utf-8", errors="replace") as lines:
                rules.append((folder, GitIgnoreSpec.from_lines(lines).match_file))
        except (OSError, ValueError):
            continue
    return tuple(rules)
