"""Starts mypy for `substrax check`, through interfaces that mypy does not promise to keep."""

import sys
from collections.abc import Sequence
from typing import Any

from mypy.options import Options
from mypy.plugin import Plugin


def read_command_line(arguments: Sequence[str]) -> tuple[list[Any], Options]:
    """The sources and options that mypy would use, with the project's own config applied."""
    from mypy.main import process_options

    sources, options = process_options(list(arguments), require_targets=False)
    if not sources:
        sources, options = process_options([*arguments, "."])
    return sources, options


def is_excluded(path: str, options: Options) -> bool:
    from mypy.fscache import FileSystemCache
    from mypy.modulefinder import matches_exclude

    parts = path.split("/")
    prefixes = ("/".join(parts[: end + 1]) for end in range(len(parts)))
    return any(
        matches_exclude(each, options.exclude, FileSystemCache(), False) for each in prefixes
    )


def run_mypy(sources: list[Any], options: Options, plugin: Plugin) -> tuple[list[str], bool]:
    """mypy's lines of output, and whether an error stopped it before it had checked all."""
    from mypy.build import build
    from mypy.errors import CompileError

    # As mypy's own command does, for deeply nested code.
    sys.setrecursionlimit(2**14)
    lines: list[str] = []
    try:
        build(sources, options, None, lambda _, new, __: lines.extend(new), extra_plugins=[plugin])
    except CompileError as error:
        return lines or error.messages, True
    return lines, False
