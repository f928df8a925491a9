"""What `[tool.substrax]` and our own comments silence. mypy sees to its own comments."""

import os
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from mypy.errors import CompileError

from substrax._analysis.project.files import Files
from substrax._analysis.project.settings import SettingsError, SettingsTree

if TYPE_CHECKING:
    from substrax._analysis.project.ignores import Ignores

_settings = cache(SettingsTree)


def start() -> None:
    """Reads the settings anew, and stops mypy at once if they are wrong."""
    _settings.cache_clear()
    ignored_in("pyproject.toml")


def ignored_in(path: str) -> frozenset[str]:
    path = os.path.abspath(path)
    try:
        return _settings().of_file(path).ignored_in(path)
    except SettingsError as error:
        raise CompileError([str(error)]) from error


def is_silenced(path: str, code: str, lines: Iterable[int], text: str | None = None) -> bool:
    ignores = _ignores(Files().source("", path).text if text is None else text)
    return code in ignored_in(path) | ignores.disabled() or ignores.by_substrax(code, lines)


@lru_cache(maxsize=4)
def _ignores(text: str) -> "Ignores":
    from substrax._analysis.project.ignores import Ignores

    return Ignores(text)
