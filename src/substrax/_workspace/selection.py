"""Which files a folder stands for, and which of the imported ones are reported on."""

import contextlib
import os
from collections import deque
from collections.abc import Callable, Iterator
from functools import cache

from substrax._analysis.project.disk import read_text
from substrax._analysis.project.files import NOTEBOOK, SUFFIXES, Files
from substrax._analysis.project.settings import SettingsTree
from substrax._stubs.tree import MANIFEST
from substrax._workspace.mypy_config import MypyConfig

_NEVER = ("__pycache__", "site-packages", "node_modules")


class Selection:
    def __init__(self, top: str, files: Files, settings: SettingsTree, config: MypyConfig) -> None:
        self._top, self._files, self._settings, self._config = top, files, settings, config

    def files_in(self, top: str, unreadable: list[str]) -> Iterator[str]:
        """Each folder is entered once, and by a link only if no plain path leads to it."""
        pending, seen, inside = deque([top]), set[str](), os.path.realpath(top)
        while pending:
            folder = pending.popleft()
            real, entries = os.path.realpath(folder), self._files.entries(folder)
            # A link to a folder above would bring in the neighbours, or the whole disk.
            is_outside = inside.startswith(os.path.join(real, "")) or "pyvenv.cfg" in (
                entries or ()
            )
            if real in seen or (is_outside and folder != top):
                continue
            seen.add(real)
            if entries is None or not os.access(folder, os.X_OK):
                unreadable.append(folder)
                continue
            for path in (os.path.join(folder, name) for name in sorted(entries)):
                if not os.path.isdir(path):
                    yield from filter(self._is_chosen, [path])
                elif not self._is_skipped(path, is_folder=True):
                    (pending.append if os.path.islink(path) else pending.appendleft)(path)

    def _is_chosen(self, path: str) -> bool:
        return (
            path.endswith((*SUFFIXES, NOTEBOOK))
            and not self._is_skipped(path, is_folder=False)
            and self._settings.of_file(path).includes(path)
        )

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
            or (name.endswith("-stubs") and self._are_our_stubs(os.path.dirname(path)))
            or name.startswith(".")
            or self._settings.of_file(path).exclude.match(path)
            or (
                bool(self._config.exclude) and self._excluded_by_mypy(_posix(path, self._top) + end)
            )
            or (self._config.exclude_gitignore and _is_ignored_by_git(path, end))
        )

    def _are_our_stubs(self, folder: str) -> bool:
        """As `substrax stubs --out` writes them: the libraries' code, and not the project's."""
        return MANIFEST in (self._files.entries(folder) or ())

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
        lines = read_text(os.path.join(folder, name)).splitlines()
        with contextlib.suppress(ValueError):
            rules.append((folder, GitIgnoreSpec.from_lines(lines).match_file))
    return tuple(rules)
