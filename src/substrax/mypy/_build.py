"""The uses of mypy's build, which its plugin interface does not offer.

When a release of mypy breaks the plugin, the mend belongs here or in `_internals`.
"""

import gc
import sys
from collections.abc import Iterable, Sequence
from typing import Any

from mypy import nodes, types
from mypy.build import BuildManager
from mypy.errors import ErrorInfo
from mypy.options import Options
from mypy.plugin import Plugin

from substrax.mypy import _internals


class Build:
    """mypy has no hook for a whole module that can report, so this reports through the build."""

    def __init__(self, modules: dict[str, nodes.MypyFile]) -> None:
        # A plugin is handed only the table of modules, and the manager is the one that holds it.
        holders = gc.get_referrers(modules)
        self._manager = next(each for each in holders if isinstance(each, BuildManager))
        self.modules = modules

    @property
    def is_daemon(self) -> bool:
        return self._manager.options.fine_grained_incremental

    def content(self, tree: nodes.MypyFile) -> bytes:
        try:
            return self._manager.fscache.read(self._manager.maybe_swap_for_shadow_path(tree.path))
        except OSError:
            return b""  # `mypy -c` has no file, and a namespace package is a folder.

    def is_typeshed(self, tree: nodes.MypyFile) -> bool:
        return tree.is_typeshed_file(self._manager.options)

    def shows_errors(self, tree: nodes.MypyFile) -> bool:
        return tree.path not in self._manager.errors.ignored_files

    def imports_of(self, tree: nodes.MypyFile) -> list[str]:
        return sorted(self._manager.import_map.get(tree.fullname, ()))

    def builtin(self, name: str) -> types.Instance | None:
        """None until mypy has read `builtins`."""
        symbol = self.modules["builtins"].names.get(name) if "builtins" in self.modules else None
        info = symbol.node if symbol else None
        return types.Instance(info, []) if isinstance(info, nodes.TypeInfo) else None

    def report(
        self,
        at: tuple[int, int, int, int],
        lines: Iterable[int],
        message: str,
        code: str | None = None,
        parent: ErrorInfo | None = None,
    ) -> ErrorInfo:
        """An error, or with no code a note, in the module that is being checked."""
        return self._manager.errors.report(
            at[0],
            at[1],
            message,
            _internals.ERROR_CODES[code] if code else None,
            severity="error" if code else "note",
            origin_span=lines,
            end_line=at[2],
            end_column=at[3],
            parent_error=parent,
        )


# Running mypy for `substrax check`.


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
