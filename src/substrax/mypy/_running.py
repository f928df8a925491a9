"""Starts mypy for `substrax check`, through interfaces that mypy does not promise to keep."""

import sys
from collections.abc import Iterable, Sequence

from mypy.options import Options
from mypy.plugin import Plugin


def look_in(folders: Sequence[str]) -> None:
    """Has mypy take these for the installed packages. It would run an interpreter to ask."""
    from mypy import pyinfo

    pyinfo.getsearchdirs = lambda: ([*folders], [*folders])


def read_config(path: str) -> Options:
    """The project's own options."""
    from mypy.config_parser import parse_config_file

    options = Options()
    if path:
        parse_config_file(options, lambda: None, path, stdout=sys.stderr)
    return options


def run_mypy(
    modules: Iterable[tuple[str, str, str]], options: Options, plugin: Plugin
) -> tuple[list[str], bool]:
    """mypy's lines of output, and whether an error stopped it before it had checked all.

    A module is its name, its path and its root.
    """
    from mypy.build import build
    from mypy.errors import CompileError
    from mypy.modulefinder import BuildSource

    # As mypy's own command does, for deeply nested code.
    sys.setrecursionlimit(2**14)
    sources = [BuildSource(path, name, None, root) for name, path, root in modules]
    lines: list[str] = []
    try:
        build(sources, options, None, lambda _, new, __: lines.extend(new), extra_plugins=[plugin])
    except CompileError as error:
        return lines or error.messages, True
    return lines, False
