"""What `[tool.substrax]` and our own comments silence. mypy sees to its own comments.

A warm run asks nothing of it, so it imports what it needs when asked.
"""

import os
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from mypy.errors import CompileError

if TYPE_CHECKING:
    from substrax._analysis.project.ignores import Ignores
    from substrax._analysis.project.settings import SettingsTree


class _Run:
    def __init__(self, watch: Callable[[str], None] | None = None, is_daemon: bool = False) -> None:
        self._watch, self.is_daemon = watch, is_daemon
        self.configs: dict[str, str] = {}
        """The fingerprint of each config file and folder that a launch has read, by its query."""

    @cached_property
    def settings(self) -> "SettingsTree":
        from substrax._analysis.project.settings import SettingsTree

        return SettingsTree(self._watch)


_runs = [_Run()]


def start(watch: Callable[[str], None], *, is_daemon: bool) -> None:
    """The settings will be read anew, as one process may run mypy many times."""
    _runs[0] = _Run(watch, is_daemon)


def has_daemon_missed_a_change() -> bool:
    """In the settings or in a config, since mypy watches only modules."""
    return _runs[0].is_daemon and (_runs[0].settings.is_outdated() or _has_a_config_changed())


def note_configs(fingerprints: Mapping[str, str]) -> None:
    _runs[0].configs.update(fingerprints)


def _has_a_config_changed() -> bool:
    from substrax._analysis.project.files import Files
    from substrax._analysis.project.paths import Paths

    paths = Paths(Files(), ())
    return any(paths.fingerprint(query) != seen for query, seen in _runs[0].configs.items())


def ignored_in(path: str) -> frozenset[str]:
    from substrax._analysis.project.settings import SettingsError

    path = os.path.abspath(path)
    try:
        return _runs[0].settings.of_file(path).ignored_in(path)
    except SettingsError as error:
        raise CompileError([str(error)]) from error


def is_silenced(path: str, code: str, lines: Iterable[int], text: str | None = None) -> bool:
    from substrax._analysis.project.files import Files

    ignores = _ignores(Files().source("", path).text if text is None else text)
    return code in ignored_in(path) | ignores.disabled() or ignores.by_substrax(code, lines)


@lru_cache(maxsize=4)
def _ignores(text: str) -> "Ignores":
    from substrax._analysis.project.ignores import Ignores

    return Ignores(text)
